import numpy as np

from wayfix.core.readings import Readings
from wayfix.model.votes import Votes


def test_the_referee_decides_close_calls_and_no_others():
    votes = Votes.of(3, [(np.array([ap]), np.ones(1)) for ap in range(3)])  # One in each part.
    levels_dbm = np.array([[-60, -62, -90], [-50, -80, -90], [-90, -61, -60]], np.float32)
    readings = Readings((4, 3), *np.nonzero(levels_dbm), levels_dbm.ravel())  # The last is empty.

    def for_the_middle_part(part, scans):
        return np.full(scans.shape[0], 100.0 * (part == 1))

    def undecided(part, scans):
        return np.zeros(scans.shape[0])

    assert list(votes.elect(readings)) == list(votes.elect(readings, undecided)) == [0, 0, 2, 0]
    assert list(votes.elect(readings, for_the_middle_part)) == [1, 0, 1, 0]
