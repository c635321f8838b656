"""One build, as a process: it reads its orders on standard input and prints how it ended."""

import logging
import os
import signal
import sys
import threading
import time

import orjson
from sqlalchemy import Connection

from wayfix.core.errors import InputError, notes
from wayfix.server.maintenance.candidates import Candidate, NoSurveyLeft, from_survey, from_traffic
from wayfix.server.monitoring import log, start_logging
from wayfix.server.refusals import NotFound, Unavailable
from wayfix.server.storage.database import Database
from wayfix.server.storage.sites import GATHER_S, AnyRow, count_rows, lock_site, update_site
from wayfix.server.storage.tables import models, survey
from wayfix.server.storage.versions import add_version, reports

NICENESS = 10  # Locating comes first.
SMALL_SURVEY_SCANS = 1000
REST_SHARE = 0.5  # Of a build's time, before the next: a survey in progress must not hog the cores.


def build(database: Database, site_id: int, lease_holder: int) -> str:
    """Build and store the site's next model, give up the lease, and say how it went."""
    site, started_s = database.write(lambda c: lock_site(c, site_id)), time.time()
    if hasattr(os, "nice") and not _is_awaited(database, site):
        os.nice(NICENESS)
    is_for_survey = site.build_at_s is not None
    candidate, problem, is_emptied = None, None, False
    try:
        candidate = (from_survey if is_for_survey else from_traffic)(database, site)
    except NoSurveyLeft:
        is_emptied = True
    except Unavailable:
        raise
    except InputError as error:
        problem = str(error)
    file = candidate.model.to_bytes() if candidate else b""

    def finish(connection: Connection) -> str:
        now, now_s = lock_site(connection, site_id), time.time()
        if now.lease_holder != lease_holder:
            return "overtaken"
        done: dict[str, object] = {"lease_holder": None, "lease_until_s": 0, "problem": problem}
        if is_for_survey:
            rest_s = max(REST_SHARE * (now_s - started_s), GATHER_S if now.model_version else 0)
            done["build_at_s"] = None if now.builds_asked == site.builds_asked else now_s + rest_s
        else:
            done |= {"looked_sequence": site.sequence, "looks": site.looks + 1}
            done["looked_s"] = now_s if now.looked_s == site.looked_s else now.looked_s
        if is_emptied and now.model_version == site.model_version and not now.paused:
            done["model_version"] = None
        update_site(connection, site_id, **done)
        if candidate:
            return _store(connection, site, now, candidate, file)
        return "failed" if problem else "unchanged"

    return database.write(finish)


def _is_awaited(database: Database, site: AnyRow) -> bool:
    """Scans wait for a first model, and a small one is ready in time unless it is starved."""
    n_scans = database.read(lambda c: count_rows(c, survey, site.id))
    return site.model_version is None and n_scans <= SMALL_SURVEY_SCANS


def _store(connection: Connection, site: AnyRow, now: AnyRow, new: Candidate, file: bytes) -> str:
    passes, verdict = new.verdict
    if now.model_version != site.model_version:
        passes, verdict = False, "Held back, since another version was chosen meanwhile."
    elif now.paused and now.model_version:
        passes, verdict = False, f"Held back, since promotion is paused. {verdict}"
    # What grew from a stale version is stale too, unless this build is the cure.
    stale = models.c.is_stale, models.c.version == (site.model_version or 0)
    inherits = site.build_at_s is None and bool(reports(connection, site.id, *stale))
    add_version(
        connection,
        now,
        promoted=passes,
        cause=new.cause,
        verdict=verdict,
        summary=new.summary,
        changes=new.model.changes.to_dict(),
        survey_number=new.survey_number,
        sequence=new.sequence,
        is_plain_fit=new.is_plain_fit,
        is_stale=inherits or now.survey_removals != site.survey_removals,
        file=file,
    )
    return "promoted" if passes else "held"


def _exit_with_server() -> None:
    os.read(sys.stdin.fileno(), 1)  # The server holds the other end, even if it is killed.
    os._exit(1)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then ends this.
    url, *orders = orjson.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_exit_with_server, daemon=True).start()
    start_logging()
    notes.setLevel(logging.ERROR)
    try:
        print(build(Database(url), *orders))
    except (Unavailable, NotFound):
        print("interrupted")
    except Exception:
        log.exception("build crashed")
