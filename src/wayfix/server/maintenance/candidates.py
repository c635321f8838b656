"""Making a site's next model, from its survey or from its traffic."""

from typing import NamedTuple

from wayfix.core.names import ap_key
from wayfix.model.model import Model, fit
from wayfix.server.maintenance import traffic
from wayfix.server.maintenance.judging import Verdict, judge
from wayfix.server.storage.database import Database
from wayfix.server.storage.scans import read_survey
from wayfix.server.storage.sites import AnyRow
from wayfix.server.storage.tables import models, survey
from wayfix.server.storage.versions import Cause, model_file, reports

JUDGED_SCANS = 2000


class Candidate(NamedTuple):
    """The last three fields are those of the `models` table."""

    model: Model
    cause: Cause
    summary: str
    verdict: Verdict
    survey_number: int
    sequence: int
    is_plain_fit: bool


class NoSurveyLeft(Exception):
    pass


def from_survey(database: Database, site: AnyRow) -> Candidate | None:
    """None if the active model already holds the survey and the ignore list as they are.

    A model that knows more than the stored survey is added to, so that what it learned is kept.
    If it holds scans that were removed, the last version without them takes its place.
    """
    usable = models.c.promoted, ~models.c.is_stale, models.c.file.is_not(None)
    earlier = models.c.version <= (site.model_version or 0)
    base = next(iter(database.read(lambda c: reports(c, site.id, earlier, *usable))), None)
    model = _load(database, site, base.version) if base else None
    is_active = base is not None and base.version == site.model_version
    keeps_list = model is not None and _keys(model.ignored) == _keys(site.ignored)
    numbers = survey.c.number.between((base.survey_number if base else 0) + 1, site.survey_number)
    added = database.read(lambda connection: read_survey(connection, site.id, numbers))
    added = added[added.n_heard > 0]
    if is_active and keeps_list and not len(added):
        return None

    news = [f"{len(added):,} new survey scan{'s' * (len(added) != 1)}"] if len(added) else []
    news += ["survey scans removed"] if site.model_version and not is_active else []
    news += ["a new ignore list"] if model and not keeps_list else []
    if base and model and not base.is_plain_fit:
        unignore = [ap for ap in model.ignored if ap_key(ap) not in _keys(site.ignored)]
        new, sequence = model.adapt(added, ignore=site.ignored, unignore=unignore), base.sequence
    else:
        so_far = survey.c.number <= site.survey_number
        whole = database.read(lambda c: read_survey(c, site.id, so_far)) if base else added
        if not whole.n_heard.any():
            raise NoSurveyLeft
        new, sequence = fit(whole, ignore=site.ignored), 0
        news = news if base else [f"fitted to {len(whole):,} survey scan{'s' * (len(whole) != 1)}"]

    reason = "Asked for by an operator." if site.model_version else "There was no earlier version."
    verdict = Verdict(True, reason)
    if model and is_active and keeps_list:
        after = max(site.sequence - JUDGED_SCANS, 0)
        recent = database.read(lambda connection: traffic.sample(connection, site, after))
        verdict = judge(model, new, recent, is_surveyed=True)
    summary, is_plain_fit = ", ".join(news).capitalize(), not base or base.is_plain_fit
    return Candidate(
        new, Cause.SURVEY, summary, verdict, site.survey_number, sequence, is_plain_fit
    )


def from_traffic(database: Database, site: AnyRow) -> Candidate | None:
    """None if the traffic shows nothing new."""
    active = models.c.version == (site.model_version or 0)
    base = next(iter(database.read(lambda c: reports(c, site.id, active))), None)
    if base is None:
        return None
    after, model = traffic.window_start(site, base.sequence), _load(database, site, base.version)
    recent = database.read(lambda connection: traffic.sample(connection, site, after))
    lessons, held_out = traffic.split(traffic.since_upheaval(recent, model.ap_ids))
    new = model.adapt(lessons)
    if not new.changes.parts_refitted:
        return None
    summary = new.changes.summary or "Learned more about the new access points"
    verdict = judge(model, new, held_out, is_surveyed=False)
    return Candidate(new, Cause.TRAFFIC, summary, verdict, base.survey_number, site.sequence, False)


def _load(database: Database, site: AnyRow, version: int) -> Model:
    return Model.from_bytes(database.read(lambda c: model_file(c, site.id, version)) or b"")


def _keys(aps: list[str] | tuple[str, ...]) -> set[str]:
    return set(map(ap_key, aps))
