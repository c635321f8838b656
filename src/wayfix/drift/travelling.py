"""Telling an access point that follows a person from one that is fixed to a wall."""

import numpy as np

from wayfix.core.places import Places
from wayfix.drift.traffic import Overlay, Traffic

LOUD_DBM = -62.0  # So loud that any phone at the same place hears it too.
ENOUGH_LOUD_PLACES = 3
MISSED_SHARE = 0.6
FAR_M = 25.0  # No fixed access point is equally loud at places this far apart,
EVEN_SD_DB = 5.0  # or, without coordinates, in every one of several rooms.
SEVERAL_ROOMS = 4


def travels(traffic: Traffic, overlay: Overlay, places: Places, ap: int) -> str:
    """The evidence that it travels; empty if there is none."""
    heard = (traffic.heard[:, ap] > 0) & (overlay.weight > 0)
    loud = heard & (traffic.level_dbm[:, ap] - overlay.offset_db >= LOUD_DBM)
    loud_places = np.unique(overlay.place[loud])
    if len(loud_places) < ENOUGH_LOUD_PLACES:
        return ""
    # Those who came before it was switched on, or after it was switched off, are no witnesses.
    times_s = traffic.time_s[heard]
    outside = (traffic.time_s < times_s.min()) | (traffic.time_s > times_s.max())
    others = np.isin(overlay.place, loud_places) & ~loud & ~outside & (overlay.weight > 0)
    missed, total = overlay.weight[others & ~heard].sum(), overlay.weight[others].sum()
    usual_skirt = overlay.weight[heard & ~loud].sum() >= overlay.weight[loud].sum()
    if missed >= max(MISSED_SHARE * total, 4) and not usual_skirt:
        return f"loud at {len(loud_places)} places where other scans did not hear it at all"
    xy_m = places.xy_m[overlay.place[loud]]
    extent_m = np.hypot(*np.ptp(np.percentile(xy_m, [10, 90], axis=0), axis=0))
    widespread = len(loud_places) >= SEVERAL_ROOMS if np.isnan(extent_m) else extent_m >= FAR_M
    if (
        widespread
        and np.std(traffic.level_dbm[heard, ap]) < EVEN_SD_DB
        and loud.sum() > 0.9 * heard.sum()
    ):
        return f"equally loud at {len(loud_places)} places far apart"
    return ""
