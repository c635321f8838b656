"""Margins: where one part borders another, each also learns the other's nearest scans.

So a scan near the seam has places all around it, whichever part it goes to. The mark is in the
visit's number, which stays with a scan through every update and in the model file.
"""

from dataclasses import replace

import numpy as np

from wayfix.core.arrays import Bools
from wayfix.core.scans import Scans

MARK = " in the margin"


def with_margin(scans: Scans, is_margin: Bools) -> Scans:
    visit = scans.visit.copy()
    visit[is_margin] += MARK
    return replace(scans, visit=visit)


def without_margin(scans: Scans) -> Scans:
    """The scans that are this part's own. Each scan of a site is that in just one part."""
    is_own = np.array([not (visit and visit.endswith(MARK)) for visit in scans.visit], bool)
    return scans if is_own.all() else scans[is_own]
