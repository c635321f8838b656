"""How well recent scans agree with the map, access point by access point."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from wayfix.core.arrays import Bools, Floats, Ints, first_rows
from wayfix.core.signal_map import SignalMap
from wayfix.drift.traffic import Overlay, Traffic

IN_RANGE = 0.1  # The least chance of being heard at which a scan should count.
ENOUGH_DUE = 6.0  # Weighted scans that should have heard it, before silence means anything.
SILENT_SHARE, PRESENT_SHARE = 0.1, 0.35  # Of those, the share that did hear it.
ENOUGH_HEARD, ENOUGH_PLACES = 8.0, 2  # Before its levels are judged.
ODD_MISFIT = 2.6
USUAL_MISFIT = 0.8  # In real buildings.
LEAST_NOISE = 0.4
WILD_SD = 5.0  # A residual counts as this at most: one wild stay proves nothing.
LEAST_SHIFT_DB, MAX_SHIFT_DB, SHIFT_STANDARD_ERRORS = 5.5, 15.0, 3.5
SUSPECT_ODDNESS = 0.65
ROUNDS = 5


@dataclass(frozen=True, eq=False)
class Agreement:
    """One number per known access point. Scans are counted by the weights of their stays.

    Attributes
    ----------
    due, answered : the scans that should have heard it, and those of them that did.
    heard, n_places : the scans that heard it, due or not, and at how many places.
    shift_db, shift_error_db : how much stronger it is than mapped, and the standard error.
    misfit : the root mean square of what remains, over that of a typical access point.
    typical_misfit : the latter, in the standard deviations that the map expects.
    """

    due: Floats
    answered: Floats
    heard: Floats
    n_places: Ints
    shift_db: Floats
    shift_error_db: Floats
    misfit: Floats
    typical_misfit: float

    @classmethod
    def of(cls, traffic: Traffic, overlay: Overlay) -> Agreement:
        n_aps, weight = overlay.share.shape[1], (overlay.weight * overlay.is_mapped)[:, None]
        heard = traffic.heard[:, :n_aps]
        hearings, n_heard = weight * heard, (weight * heard).sum(axis=0)
        margin_db = overlay.level_dbm - traffic.floor_dbm[:, None]
        # Missing a level at the device's floor says nothing, and missing a loud one says twice.
        telling = np.clip((margin_db + 2) / 12, 0, 2)
        due = weight * overlay.share * (overlay.share > IN_RANGE) * telling

        residuals_db = traffic.level_dbm[:, :n_aps] - overlay.level_dbm
        # Near the floor only the stronger readings survive, which would hide a shift.
        clear = hearings * (overlay.share > 0.5) * (margin_db > 10) / overlay.variance_db2
        precision = clear.sum(axis=0) + 1e-9
        shift_db = ((clear * residuals_db).sum(axis=0) / precision).clip(
            -MAX_SHIFT_DB, MAX_SHIFT_DB
        )
        shifted, unshifted = (
            (hearings * np.minimum(off_db**2 / overlay.variance_db2, WILD_SD**2)).sum(axis=0)
            for off_db in (residuals_db - shift_db, residuals_db)
        )
        misfit = np.sqrt(np.minimum(shifted, unshifted) / (n_heard + 1e-9))

        judged = n_heard >= ENOUGH_HEARD
        median = float(np.median(misfit[judged])) if judged.any() else 1
        typical = max(median, USUAL_MISFIT)
        # If all seem a little off, the map or the places are: a shift must stand out from that.
        scatter_db = 1.48 * np.median(abs(shift_db[judged])) if judged.any() else 0
        return cls(
            due.sum(axis=0),
            (due * heard).sum(axis=0),
            n_heard,
            places_hearing(hearings, overlay.place),
            # Of a faint one, the few clear readings are the lucky ones: all must bear a shift out.
            shift_db * (shifted < unshifted),
            np.maximum(typical / np.sqrt(precision), scatter_db),
            misfit / typical,
            median,
        )

    @property
    def silent(self) -> Bools:
        is_missed = (self.answered <= SILENT_SHARE * self.due) & (self.heard <= self.due / 4)
        return (self.due >= ENOUGH_DUE) & is_missed

    @property
    def present(self) -> Bools:
        return self.answered >= PRESENT_SHARE * np.maximum(self.due, ENOUGH_DUE)

    @property
    def oddness(self) -> Floats:
        """1 or more where the levels show a move or a shift."""
        judged = (self.heard >= ENOUGH_HEARD) & (self.n_places >= ENOUGH_PLACES)
        shift = abs(self.shift_db) / np.maximum(
            LEAST_SHIFT_DB, SHIFT_STANDARD_ERRORS * self.shift_error_db
        )
        oddness: Floats = judged * np.maximum(self.misfit / ODD_MISFIT, shift)
        return oddness


def places_hearing(hearings: Floats, places: Ints) -> Ints:
    order = np.argsort(places, kind="stable")
    counts: Ints = (np.add.reduceat(hearings[order], first_rows(places[order])) > 0.5).sum(axis=0)
    return counts


def settle(
    traffic: Traffic, signals: SignalMap, active: Bools, routers: Ints
) -> tuple[Overlay, Agreement]:
    """Locate the stays by the access points that agree with the map, so as to judge the rest."""
    trusted = audible = active & traffic.ever_heard[: len(active)]
    n_routers = int(routers.max()) + 1
    most_suspects = max(len(np.unique(routers[audible])) // 3, 1)
    noise = 1.0
    for round_ in range(ROUNDS):
        overlay = Overlay.of(traffic, signals, trusted, noise)
        agreement = Agreement.of(traffic, overlay)
        # On a quiet site, assuming the usual noise would blur the places and hide every change.
        noise = float(np.clip(noise * agreement.typical_misfit / USUAL_MISFIT, LEAST_NOISE, 1))
        # An odd one pulls the stays its way and so hides its oddness: suspect it early. But it
        # also makes others look odd, so start with the worst few.
        oddness = np.zeros(n_routers)
        np.maximum.at(oddness, routers, agreement.oddness * audible)
        worst = np.argsort(-oddness)[: min(2**round_ * max(n_routers // 20, 1), most_suspects)]
        suspects = worst[oddness[worst] > SUSPECT_ODDNESS]
        trusted = audible & ~agreement.silent & ~np.isin(routers, suspects)
    return overlay, agreement
