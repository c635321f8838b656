"""From recent scans to a finding on every access point, with the evidence in words."""

import numpy as np

from wayfix.core.arrays import Bools, Ints, group_ids
from wayfix.core.locator import Training
from wayfix.core.places import Places
from wayfix.core.signal_map import SignalMap
from wayfix.core.witnesses import router_ids, stem_ids
from wayfix.drift.agreement import ENOUGH_HEARD, IN_RANGE, Agreement, settle
from wayfix.drift.coverage import covered
from wayfix.drift.findings import NOTHING, Finding, Sign
from wayfix.drift.homecoming import came_home
from wayfix.drift.knowledge import Knowledge
from wayfix.drift.lookalikes import TEMPLATE_MISFIT, matches, successors
from wayfix.drift.traffic import Overlay, Traffic
from wayfix.drift.travelling import travels

SMOOTHING = 0.7  # Less than for locating: smoothing across walls would look like a shift.
NEW_SCANS, NEW_LEVEL_DBM = 5, -85.0  # Fainter ones may have been there all along.
# The misfit at which an odd one has moved: the less of its range was seen, the more it takes.
MOVE_IF_GLIMPSED, MOVE_IF_SEEN, MOVE_IF_SEEN_WHOLE = 3.3, 2.8, 2.2
# Room by room, any two routers near each other sound alike, so a rename takes a closer likeness.
ROOMS_ONLY_CORRELATION = 0.85
STEADY_SHARE = 0.3  # Of the scans at the places where a new one is heard.


class Examination:
    """Holds traffic against `mapped`, the completed knowledge, and gives findings."""

    def __init__(
        self, knowledge: Knowledge, mapped: Training, traffic: Traffic, active: Bools
    ) -> None:
        survey = mapped.select(knowledge.surveyed)
        signals, routers = SignalMap.of(survey, SMOOTHING), router_ids(survey.scans)
        overlay, agreement = settle(traffic, signals, active, routers)
        self.overlay, self._agreement, self._oddness = overlay, agreement, agreement.oddness
        self._traffic, self._signals, self._places = traffic, signals, mapped.places
        self._surveyed = knowledge.knows[0]
        self._home = came_home(knowledge, mapped, signals, traffic, active, overlay.noise)

        # By address too: a dead router may merely have sounded like a live one beside it.
        boxes = group_ids(routers, stem_ids(survey.scans.ap_ids))
        self._silent = agreement.silent & ~_on_a_missing_band(traffic, agreement, boxes)

        # Without a suspect's say, stays in one corner smear out and seem to cover its whole range.
        everyone = active & ~agreement.silent & traffic.ever_heard[: len(active)]
        trusting = Overlay.of(traffic, signals, everyone, overlay.noise)
        seen = covered(overlay, signals, mapped.places)
        self._seen_whole = seen & covered(trusting, signals, mapped.places)
        self._move_misfit = np.select(
            [self._seen_whole, seen], [MOVE_IF_SEEN_WHOLE, MOVE_IF_SEEN], MOVE_IF_GLIMPSED
        )

    def findings(self, names: tuple[str, ...]) -> list[Finding]:
        """One for each of the traffic's columns."""
        traffic, overlay, n_known = self._traffic, self.overlay, len(self._silent)
        strangers = range(n_known, len(names))
        own = [*map(self._on_known, range(n_known))]
        own += [_on_stranger(traffic, overlay, self._places, ap) for ap in strangers]

        found, known = own.copy(), np.flatnonzero(self._seen_whole)
        steady = np.array([ap for ap in strangers if own[ap].sign is Sign.ELSEWHERE], int)
        alike = sorted(matches(traffic, overlay, known, steady, self._agreement.typical_misfit))
        for _, old, new, shift_db, _, misfit in reversed(alike):  # The best match comes last.
            if self._surveyed[old] and misfit <= TEMPLATE_MISFIT:
                evidence = f"{own[new].evidence}, much like {names[old]}"
                found[new] = Finding(Sign.LOOKALIKE, evidence, shift_db, names[old])
        if not self._places.measured.any():
            alike = [match for match in alike if match.correlation >= ROOMS_ONLY_CORRELATION]
        renamed = successors(alike, self._silent, traffic, self._signals, overlay)
        for _, old, new, shift_db, correlation, _ in renamed:
            evidence = f"heard where the old name fell silent, correlation {correlation:.2f}"
            found[new] = Finding(Sign.SUCCESSOR, evidence, shift_db, names[old])
            found[old] = NOTHING
        return found

    def _on_known(self, ap: int) -> Finding:
        agreement = self._agreement
        where, shift_db = f"at {agreement.n_places[ap]} places", float(agreement.shift_db[ap])
        if self._home[ap]:
            return Finding(Sign.AS_SURVEYED, "heard as in the survey again")
        if self._silent[ap]:
            return Finding(Sign.SILENT, _silence(self._traffic, self.overlay, ap))
        if self._oddness[ap] < 1:
            is_present = agreement.present[ap]
            return Finding(Sign.AS_MAPPED, f"heard as mapped {where}") if is_present else NOTHING
        if reason := travels(self._traffic, self.overlay, self._places, ap):
            return Finding(Sign.ROAMING, reason)
        if (misfit := agreement.misfit[ap]) >= self._move_misfit[ap]:
            return Finding(Sign.ELSEWHERE, f"off the map by {misfit:.1f} times the usual, {where}")
        way = "stronger" if shift_db > 0 else "weaker"
        evidence = f"{abs(shift_db):.0f} dB {way} {where}, in the same pattern"
        return Finding(Sign.OFF_LEVEL, evidence, shift_db) if self._seen_whole[ap] else NOTHING


def _on_a_missing_band(traffic: Traffic, agreement: Agreement, routers: Ints) -> Bools:
    """A lone device that misses one band of router after router cannot hear that band."""
    half_heard = agreement.silent & np.isin(routers, routers[agreement.present])
    n_half_heard, n_silent = len(set(routers[half_heard])), len(set(routers[agreement.silent]))
    return half_heard & (not traffic.device.any() and 2 <= n_half_heard > 0.75 * n_silent)


def _silence(traffic: Traffic, overlay: Overlay, ap: int) -> str:
    due = (overlay.share[:, ap] > IN_RANGE) & (overlay.weight > 0)
    n_heard = round(float(traffic.n_scans[due] @ traffic.heard[due, ap]))
    return f"heard in {n_heard:,} of {traffic.n_scans[due].sum():,} scans within its range"


def _on_stranger(traffic: Traffic, overlay: Overlay, places: Places, ap: int) -> Finding:
    heard = traffic.heard[:, ap] * (overlay.weight > 0)
    n_scans, is_surveyed = round(float(heard @ traffic.n_scans)), heard[traffic.place >= 0].any()
    if n_scans < NEW_SCANS and not is_surveyed:
        return NOTHING
    if reason := travels(traffic, overlay, places, ap):
        return Finding(Sign.ROAMING, reason)
    top_dbm, own = np.percentile(traffic.level_dbm[heard > 0, ap], 90), overlay.place[heard > 0]
    evidence = f"heard in {n_scans:,} scans at {len(set(own))} places, at up to {top_dbm:.0f} dBm"
    near = overlay.weight * np.isin(overlay.place, own)
    is_steady = heard @ near >= max(STEADY_SHARE * near.sum(), ENOUGH_HEARD / 2)
    if is_steady and top_dbm >= NEW_LEVEL_DBM and overlay.is_mapped[heard > 0].any():
        return Finding(Sign.ELSEWHERE, evidence)
    return Finding(Sign.OVERLOOKED, evidence) if is_surveyed else NOTHING
