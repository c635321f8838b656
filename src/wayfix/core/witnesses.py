"""Which access points are one router under several names, and so only one witness."""

import numpy as np

from wayfix.core.arrays import Ints
from wayfix.core.names import as_mac
from wayfix.core.scans import Scans

SIMILAR_FIELD = 0.97  # Cosine between two access points' levels over the scans.
SIMILAR_FIELD_IF_KIN = 0.82  # Enough when the addresses are neighbours: bands differ in reach.
MAX_SCANS = 2000


def router_ids(scans: Scans) -> Ints:
    """The router of each access point: those that rise and fall together share one."""
    sample = scans.readings_of(np.arange(0, len(scans), len(scans) // MAX_SCANS + 1))
    # Squared, so that the peak counts and not the wide faint skirt that all access points share.
    fields = sample.dense(np.maximum(sample.rss_dbm + 100, 0) ** 2)
    fields /= np.linalg.norm(fields, axis=0) + 1e-9
    # Vendors vary the first and last octets between the networks and bands of one box.
    stems = np.array([mac[3:16] if (mac := as_mac(ap)) else ap for ap in scans.ap_ids])
    routers = np.full(len(stems), -1)
    for ap in range(len(stems)):
        if routers[ap] < 0:
            heard = np.flatnonzero(fields[:, ap])
            needed = np.where(stems == stems[ap], SIMILAR_FIELD_IF_KIN, SIMILAR_FIELD)
            routers[(routers < 0) & (fields[heard, ap] @ fields[heard] >= needed)] = ap
            routers[ap] = ap
    return np.unique(routers, return_inverse=True)[1]
