"""Updating a whole site: each scan to its part, and the parts' findings into one report."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from wayfix.core.parallel import spread
from wayfix.core.progress import Progress, share
from wayfix.core.scans import Scans
from wayfix.drift.changes import HEADINGS, Changes
from wayfix.drift.findings import Finding
from wayfix.drift.knowledge import Knowledge
from wayfix.drift.review import NO_NEWS, Review
from wayfix.drift.staleness import stale_areas
from wayfix.drift.stays import without_repeats
from wayfix.model.adapting import Update, adapt_part
from wayfix.model.fitting import Plan, fit_parts, usable_survey
from wayfix.model.gate import UNKNOWN
from wayfix.model.homes import homes
from wayfix.model.margins import with_margin
from wayfix.model.part import Part
from wayfix.model.site import Site, rows_by_part


class Job(NamedTuple):
    """One part, and its share of the new scans."""

    part: Part
    knowledge: Knowledge
    labelled: Scans
    margin: Scans
    unlabelled: Scans


def update_site(
    site: Site, knowledge: Callable[[int], Knowledge], scans: Scans, plan: Plan, progress: Progress
) -> tuple[list[Update], Changes]:
    heard = scans[scans.n_heard > 0]
    labelled = usable_survey(heard[heard.is_labelled]) if heard.is_labelled.any() else heard[:0]
    unlabelled = without_repeats(heard[~heard.is_labelled])
    home, unlabelled_parts = homes(site, labelled), site.route(unlabelled)
    in_margins = rows_by_part(home.margins[:, 1], site.n_parts)
    recent = rows_by_part(unlabelled_parts, site.n_parts)
    jobs = [
        Job(
            site.part(i),
            knowledge(i),
            labelled[own],
            labelled[home.margins[in_margins[i], 0]],
            unlabelled[recent[i]],
        )
        for i, own in enumerate(rows_by_part(home.own, site.n_parts))
    ]
    newcomers = labelled[home.own == UNKNOWN]
    new_share = bool(len(newcomers)) / (site.n_parts + 1)
    outcomes = spread(partial(_adapt_job, plan), jobs, share(progress, 1 - new_share))
    updates = [
        found if isinstance(found, Update) else Update(job.part, job.knowledge, found)
        for job, found in zip(jobs, outcomes, strict=True)
    ]
    if len(newcomers):
        added = fit_parts(newcomers, plan, share(progress, new_share))
        updates += [Update(part, known, NO_NEWS) for part, known in added]
    n_inside = sum(int(update.review.inside.sum()) for update in updates)
    return updates, Changes(
        **_merged(updates),
        resurvey=[area for u in updates for area in stale_areas(u.knowledge, u.part.places)],
        scans=len(scans),
        scans_used=n_inside + len(labelled),
        scans_labelled=len(labelled),
        scans_elsewhere=int(np.count_nonzero(unlabelled_parts == UNKNOWN)),
        parts_refitted=sum(
            i >= site.n_parts or u.part is not site.part(i) for i, u in enumerate(updates)
        ),
    )


def _adapt_job(plan: Plan, job: Job, progress: Progress) -> Update | Review:
    """Only the review, if the part stays as it is: a cluster need not send that back."""
    labelled = Scans.concat([job.labelled, job.margin]) if len(job.margin) else job.labelled
    update = adapt_part(job.part, job.knowledge, labelled, job.unlabelled, plan, progress)
    if update.part is job.part:
        return update.review
    known, n_margin = update.knowledge, len(job.margin)
    is_margin = known.surveyed & (known.surveyed.cumsum() > known.surveyed.sum() - n_margin)
    return update._replace(knowledge=replace(known, scans=with_margin(known.scans, is_margin)))


def _merged(updates: list[Update]) -> dict[str, Any]:
    """One verdict per access point, although several parts may hear it."""
    verdicts: dict[str, dict[str, Finding]] = defaultdict(dict)
    for update in updates:
        for ap, action, finding in update.review.decisions:
            if action.heading:
                verdicts[ap].setdefault(action.heading, finding)
    present = set().union(*(update.review.present for update in updates))
    old_names = {found["renamed"].resembles for found in verdicts.values() if "renamed" in found}
    lists: dict[str, Any] = defaultdict(list, evidence={})
    for ap, found in sorted(verdicts.items()):
        if found.keys() >= {"gone", "new"}:  # From one building to another.
            found = {"moved": found["new"]}
        heading = max(found, key=list(HEADINGS).index)
        if ap not in old_names and not (ap in present and heading in ("gone", "new")):
            lists[heading].append((found[heading].resembles, ap) if heading == "renamed" else ap)
            lists["evidence"][ap] = found[heading].evidence
    return lists
