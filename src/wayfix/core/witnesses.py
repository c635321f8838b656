"""Which access points are one router under several names, and so only one witness."""

from collections.abc import Sequence

import numpy as np

from wayfix.core.arrays import Ints, group_ids
from wayfix.core.names import as_mac
from wayfix.core.scans import Scans

SIMILAR_FIELD = 0.98  # Correlation of two access points' levels over the spots.
SIMILAR_FIELD_IF_KIN = 0.88  # Enough when the addresses are neighbours: bands differ in reach.
ENOUGH_SPOTS, MAX_SPOTS = 10, 2000  # Over fewer, strangers correlate by chance.


def router_ids(scans: Scans) -> Ints:
    """The router of each access point: those that rise and fall together share one."""
    spots = scans.spot_ids()
    every = int(spots.max()) // MAX_SPOTS + 1
    sample, spots = scans[spots % every == 0], spots[spots % every == 0] // every
    # Squared, so that the peak counts and not the wide faint skirt that all access points share.
    fields = np.zeros((spots.max() + 1, len(scans.ap_ids)), np.float32)
    np.add.at(
        fields,
        (spots[sample.scan_index], sample.ap_index),
        np.maximum(sample.rss_dbm + 100, 0) ** 2,
    )
    fields /= np.bincount(spots)[:, None]
    similar = SIMILAR_FIELD if len(fields) >= ENOUGH_SPOTS else np.inf
    deviations = fields - fields.mean(axis=0)
    deviations /= np.linalg.norm(deviations, axis=0) + 1e-9
    norms = (fields * deviations).sum(axis=0) + 1e-9
    stems = stem_ids(scans.ap_ids)
    routers = np.full(len(stems), -1)
    for ap in range(len(stems)):
        if routers[ap] < 0:
            heard = np.flatnonzero(fields[:, ap])
            correlations = fields[heard, ap] @ deviations[heard] / norms[ap]
            needed = np.where(stems == stems[ap], SIMILAR_FIELD_IF_KIN, similar)
            routers[(routers < 0) & (correlations >= needed)] = ap
            routers[ap] = ap
    return np.unique(routers, return_inverse=True)[1]


def stem_ids(ap_ids: Sequence[str]) -> Ints:
    """Number the addresses, less the ends that vendors vary between the bands of one box."""
    stems = [mac[3:16] if (mac := as_mac(ap)) else ap for ap in ap_ids]
    return group_ids(np.array(stems, object))
