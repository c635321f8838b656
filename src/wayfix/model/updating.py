"""Updating a whole site: each scan to its part, and the parts' findings into one report."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from wayfix.core.arrays import Ints
from wayfix.core.parallel import run_all
from wayfix.core.progress import Progress, share
from wayfix.core.scans import Scans
from wayfix.drift.changes import HEADINGS, Changes
from wayfix.drift.findings import Finding
from wayfix.drift.knowledge import Knowledge
from wayfix.drift.review import NO_NEWS
from wayfix.drift.staleness import stale_areas
from wayfix.drift.stays import without_repeats
from wayfix.model.adapting import Update, adapt_part
from wayfix.model.fitting import Plan, fit_parts, usable_survey
from wayfix.model.gate import UNKNOWN
from wayfix.model.site import Site


def update_site(
    site: Site, knowledge: Callable[[int], Knowledge], scans: Scans, plan: Plan, progress: Progress
) -> tuple[list[Update], Changes]:
    heard = scans[scans.n_heard > 0]
    labelled = usable_survey(heard[heard.is_labelled]) if heard.is_labelled.any() else heard[:0]
    unlabelled = without_repeats(heard[~heard.is_labelled])
    labelled_parts, unlabelled_parts = _homes(site, labelled), site.route(unlabelled)
    step = share(progress, 1 / (site.n_parts + (labelled_parts == UNKNOWN).any()))

    def update(index: int) -> Update:
        ours = labelled[labelled_parts == index], unlabelled[unlabelled_parts == index]
        return adapt_part(site.part(index), knowledge(index), *ours, plan, step)

    updates = run_all(update, range(site.n_parts))
    if (labelled_parts == UNKNOWN).any():
        added = fit_parts(labelled[labelled_parts == UNKNOWN], plan, step)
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


def _homes(site: Site, labelled: Scans) -> Ints:
    """The part of each labelled scan: by its building if it names one, else by the vote."""
    parts = site.route(labelled) if site.n_parts > 1 else np.zeros(len(labelled), np.intp)
    part_of = {
        b: index for index in range(site.n_parts) for b in set(site.part(index).places.building)
    }
    if set(part_of) != {None}:
        named = labelled.building.astype(bool)
        parts[named] = [part_of.get(building, UNKNOWN) for building in labelled.building[named]]
    return parts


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
