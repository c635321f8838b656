"""What recent scans say about each access point."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import Bools, Floats, Ints, first_rows
from wayfix.core.places import Places
from wayfix.core.signal_map import SignalMap
from wayfix.drift.traffic import Overlay, Traffic
from wayfix.drift.travelling import travels

ENOUGH_DUE = 6.0  # Weighted scans that should have heard it, before silence means anything.
IN_RANGE = 0.1  # The least chance of being heard at which a scan should count.
SILENT_SHARE, PRESENT_SHARE = 0.1, 0.35  # Of those, the share that did hear it.
ENOUGH_HEARD, ENOUGH_PLACES = 8.0, 2  # Before its levels are judged.
MOVED_MISFIT = 2.6  # Root mean square residual, in standard deviations.
LEAST_SHIFT_DB, MAX_SHIFT_DB = 5.5, 15.0
NEW_SCANS, NEW_LEVEL_DBM = 5, -85.0  # Fainter ones may have been there all along.
SUSPECT_ODDNESS = 0.65
ROUNDS = 4


class Sign(Enum):
    """What was seen of an access point."""

    NOTHING = auto()  # Too few scans came near it to tell.
    SILENT = auto()  # Not heard where it should be.
    AS_MAPPED = auto()
    AS_SURVEYED = auto()  # It had moved, and has its first pattern again.
    OFF_LEVEL = auto()  # The mapped pattern, stronger or weaker throughout.
    ELSEWHERE = auto()  # A steady pattern that the map does not have.
    OVERLOOKED = auto()  # Labelled scans heard it, but faintly or only beyond the old survey.
    SUCCESSOR = auto()  # An unknown one with the very pattern of a silent one.
    LOOKALIKE = auto()  # An unknown one with much the pattern of a surveyed one.
    ROAMING = auto()  # No steady pattern: it follows a person.


class Finding(NamedTuple):
    sign: Sign
    evidence: str
    shift_db: float = 0.0
    resembles: str = ""


@dataclass(frozen=True, eq=False)
class Agreement:
    """How the traffic agrees with the map, as one number per known access point."""

    due: Floats
    answered: Floats
    heard: Floats
    n_places: Ints
    shift_db: Floats
    shift_error_db: Floats
    misfit: Floats  # What remains after the shift, in the standard deviations of a typical one.
    typical_misfit: float

    @classmethod
    def of(cls, traffic: Traffic, overlay: Overlay) -> Agreement:
        n_aps, weight = overlay.share.shape[1], (overlay.weight * overlay.is_mapped)[:, None]
        heard = traffic.heard[:, :n_aps]
        margin_db = overlay.level_dbm - traffic.floor_dbm[:, None]
        due = (
            weight
            * overlay.share
            * (overlay.share > IN_RANGE)
            * np.clip((margin_db + 2) / 12, 0, 2)
        )
        residuals_db = traffic.level_dbm[:, :n_aps] - overlay.level_dbm

        # Near the floor only the stronger readings survive, which would hide a shift.
        clear = weight * heard * (overlay.share > 0.5) * (margin_db > 10) / overlay.variance_db2
        precision = clear.sum(axis=0) + 1e-9
        shift_db = np.clip(
            (clear * residuals_db).sum(axis=0) / precision, -MAX_SHIFT_DB, MAX_SHIFT_DB
        )
        misses_db = np.where(heard > 0, residuals_db - shift_db, 0)
        hearings = weight * heard
        squares = np.minimum(
            misses_db**2 / overlay.variance_db2, 25
        )  # One wild stay proves nothing.
        misfit = np.sqrt((hearings * squares).sum(axis=0) / (hearings.sum(axis=0) + 1e-9))
        judged = hearings.sum(axis=0) >= ENOUGH_HEARD
        median = float(np.median(misfit[judged])) if judged.any() else 1
        typical = max(median, 0.8)
        # If all seem a little off, the map or the places are: a shift must stand out from that.
        scatter_db = 1.48 * np.median(abs(shift_db[judged])) if judged.any() else 0
        return cls(
            due.sum(axis=0),
            (due * heard).sum(axis=0),
            hearings.sum(axis=0),
            places_hearing(hearings, overlay.place),
            shift_db,
            np.maximum(typical / np.sqrt(precision), scatter_db),
            misfit / typical,
            median,
        )

    @property
    def silent(self) -> Bools:
        return (
            (self.due >= ENOUGH_DUE)
            & (self.answered <= SILENT_SHARE * self.due)
            & (self.heard <= self.due / 4)
        )

    @property
    def present(self) -> Bools:
        return self.answered >= PRESENT_SHARE * np.maximum(self.due, ENOUGH_DUE)

    @property
    def oddness(self) -> Floats:
        """1 or more where the levels show a move or a shift."""
        judged = (self.heard >= ENOUGH_HEARD) & (self.n_places >= ENOUGH_PLACES)
        shift = abs(self.shift_db) / np.maximum(LEAST_SHIFT_DB, 3.5 * self.shift_error_db)
        oddness: Floats = judged * np.maximum(self.misfit / MOVED_MISFIT, shift)
        return oddness


def places_hearing(hearings: Floats, places: Ints) -> Ints:
    order = np.argsort(places, kind="stable")
    counts: Ints = (np.add.reduceat(hearings[order], first_rows(places[order])) > 0.5).sum(axis=0)
    return counts


def settle(
    traffic: Traffic, signals: SignalMap, active: Bools, routers: Ints
) -> tuple[Overlay, Agreement]:
    """Locate the stays by the access points that agree with the map, so as to judge the rest."""
    trusted = present = active & (traffic.heard[:, : len(active)].sum(axis=0) > 0)
    for round_ in range(ROUNDS):
        overlay = Overlay.of(traffic, signals, trusted)
        agreement = Agreement.of(traffic, overlay)
        # An odd one pulls the stays its way and so hides its oddness: suspect it early.
        oddness = np.zeros(routers.max() + 1)
        np.maximum.at(oddness, routers, agreement.oddness * present)
        worst = np.argsort(-oddness)[
            : min(
                2**round_ * max(len(oddness) // 20, 1),
                max(len(np.unique(routers[present])) // 3, 1),
            )
        ]
        trusted = (
            present & ~agreement.silent & ~np.isin(routers, worst[oddness[worst] > SUSPECT_ODDNESS])
        )
    return overlay, agreement


def known_findings(
    traffic: Traffic, overlay: Overlay, agreement: Agreement, places: Places, routers: Ints
) -> list[Finding]:
    silent, present, oddness = agreement.silent, agreement.present, agreement.oddness
    half_heard = silent & np.isin(routers, routers[present])
    # One device that misses one band of router after router cannot hear that band.
    lacks_band = (
        traffic.device.max() == 0
        and 2 <= len(set(routers[half_heard])) > len(set(routers[silent])) * 0.75
    )
    findings = []
    for ap in range(len(silent)):
        where = f"at {agreement.n_places[ap]} places"
        if silent[ap] and not (lacks_band and half_heard[ap]):
            due = (overlay.share[:, ap] > IN_RANGE) & (overlay.weight > 0)
            n_heard = round(float(traffic.n_scans[due] @ traffic.heard[due, ap]))
            finding = Finding(
                Sign.SILENT,
                f"heard in {n_heard:,} of {traffic.n_scans[due].sum():,} scans within its range",
            )
        elif oddness[ap] >= 1 and (reason := travels(traffic, overlay, places, ap)):
            finding = Finding(Sign.ROAMING, reason)
        elif oddness[ap] >= 1 and agreement.misfit[ap] >= MOVED_MISFIT:
            finding = Finding(
                Sign.ELSEWHERE,
                f"{agreement.misfit[ap]:.1f} times the usual misfit to the map, {where}",
            )
        elif oddness[ap] >= 1:
            shift_db = float(agreement.shift_db[ap])
            way = "stronger" if shift_db > 0 else "weaker"
            finding = Finding(
                Sign.OFF_LEVEL,
                f"{abs(shift_db):.0f} dB {way} {where}, in the same pattern",
                shift_db,
            )
        elif present[ap]:
            finding = Finding(Sign.AS_MAPPED, f"heard as mapped {where}")
        else:
            finding = Finding(Sign.NOTHING, "")
        findings.append(finding)
    return findings


def unmapped_finding(traffic: Traffic, overlay: Overlay, places: Places, ap: int) -> Finding:
    """For an access point of which the map says nothing."""
    heard = traffic.heard[:, ap] * (overlay.weight > 0)
    n_scans = round(float(heard @ traffic.n_scans))
    is_surveyed = heard[traffic.place >= 0].any()
    if n_scans < NEW_SCANS and not is_surveyed:
        return Finding(Sign.NOTHING, "")
    if reason := travels(traffic, overlay, places, ap):
        return Finding(Sign.ROAMING, reason)
    top_dbm = np.percentile(traffic.level_dbm[heard > 0, ap], 90)
    n_places = len(np.unique(overlay.place[heard > 0]))
    evidence = f"heard in {n_scans:,} scans at {n_places} places, at up to {top_dbm:.0f} dBm"
    near = np.isin(overlay.place, overlay.place[heard > 0]) & (overlay.weight > 0)
    steady = heard[near] @ overlay.weight[near] >= max(
        0.3 * overlay.weight[near].sum(), ENOUGH_HEARD / 2
    )
    if steady and top_dbm >= NEW_LEVEL_DBM and overlay.is_mapped[heard > 0].any():
        return Finding(Sign.ELSEWHERE, evidence)
    return Finding(Sign.OVERLOOKED if is_surveyed else Sign.NOTHING, evidence)
