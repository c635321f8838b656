"""A simulated hall unlike the office: no walls, little noise, every access point heard everywhere,
addresses in sequence, and scans without devices or times."""

import numpy as np
import pytest

import wayfix
from wayfix import Scans
from wayfix.drift.changes import HEADINGS

SIZE_M = np.array([40, 20])
ROUTERS_M = np.array([(x, y) for y in (2, 10, 18) for x in (3, 14, 26, 37)])
APS = [f"02:00:00:00:00:{n + 1:02x}" for n in range(12)]
CARRIED_M = np.vstack([(33, 15), ROUTERS_M[1:]])


def scans_at(xy_m, routers_m=ROUTERS_M, aps=APS, extra_db=0):
    range_m = np.linalg.norm(xy_m[:, None] - routers_m, axis=2) + 1
    levels = np.random.default_rng(len(xy_m)).normal(-35 - 28 * np.log10(range_m) + extra_db, 2.5)
    return Scans.from_array(levels.round(), aps)


@pytest.fixture(scope="module")
def model():
    grid_m = np.repeat(np.mgrid[0:41:2.5, 0:21:2.5].reshape(2, -1).T, 4, axis=0)
    return wayfix.fit(scans_at(grid_m).with_labels(xy_m=grid_m), method="knn")


@pytest.mark.parametrize(
    ("share_of_hall", "world", "expected"),
    [
        (1, {"extra_db": -8}, {}),
        (0.25, {}, {}),
        (1, {"routers_m": ROUTERS_M[::2], "aps": APS[::2]}, {"gone": APS[1::2]}),
        (1, {"routers_m": CARRIED_M}, {"moved": APS[:1]}),
        (1, {"extra_db": -8 * np.eye(12)[0]}, {"shifted": APS[:1]}),
        (1, {"aps": ["fresh", *APS[1:]]}, {"renamed": [(APS[0], "fresh")]}),
        (
            1,
            {"routers_m": CARRIED_M, "aps": ["fresh", *APS[1:]]},
            {"gone": APS[:1], "new": ["fresh"]},
        ),
    ],
    ids=["weak phone", "one corner", "half off", "moved", "shifted", "renamed", "replaced"],
)
def test_just_what_changed_is_reported(model, share_of_hall, world, expected):
    xy_m = np.random.default_rng(1).uniform(0, share_of_hall * SIZE_M, (500, 2))
    changes = model.adapt(scans_at(xy_m, **world)).changes
    assert {name: items for name in HEADINGS if (items := getattr(changes, name))} == expected
