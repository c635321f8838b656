import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wayfix import Scans
from wayfix.core.decoding import Decoder
from wayfix.core.places import MAX_PLACES, Places


def places_of(xy_m, **labels):
    return Places.of(Scans.from_array(np.full((len(xy_m), 1), -50), xy_m=xy_m, **labels))


def decode(places, probabilities, **options):
    return Decoder(places, 1.0).decode(np.array([probabilities], np.float32), **options)


def test_a_far_outlier_moves_the_mean_but_hardly_the_median():
    places = places_of([(0, 0), (1, 0), (100, 0)])
    assert decode(places, [0.45, 0.45, 0.1], takes_mean=True).xy_m[0, 0] == pytest.approx(10.45)
    assert decode(places, [0.45, 0.45, 0.1]).xy_m[0, 0] < 1.2


def test_sharpness_draws_the_position_to_the_likelier_place_and_changes_no_label():
    places = places_of([(0, 0), (2, 0), (50, 0)], floor=[1, 1, 2])
    soft, usual, sharp = (
        Decoder(places, 1.0, sharpness).decode(np.array([[0.25, 0.35, 0.4]], np.float32))
        for sharpness in (0.7, 1, 1.45)
    )
    assert 1 < soft.xy_m[0, 0] < usual.xy_m[0, 0] < sharp.xy_m[0, 0] < 2
    assert (soft.place, soft.confidence) == (sharp.place, sharp.confidence)


def test_the_floor_with_the_most_probability_wins_and_alone_sets_the_position():
    places = places_of([(0, 0), (2, 0), (50, 0)], floor=[1, 1, 2])
    estimates = decode(places, [0.3, 0.3, 0.4])
    assert places.floor[estimates.place[0]] == "1"
    assert estimates.xy_m[0] == pytest.approx([1, 0], abs=1e-3)
    assert estimates.confidence[0] == pytest.approx(0.6)


@given(st.lists(st.floats(0.01, 1), min_size=4, max_size=4))
def test_map_coordinates_lose_no_precision(weights):
    square, origin = np.array([(0, 0), (0, 3), (3, 0), (3, 3)]), np.array([-7_500.25, 4_864_889.66])
    probabilities = np.divide(weights, sum(weights))
    near, far = (
        decode(places_of(xy_m), probabilities).xy_m[0] for xy_m in (square, square + origin)
    )
    assert far - origin == pytest.approx(near, abs=1e-3)
    assert ((near >= 0) & (near <= 3)).all()


def test_thinning_is_even_and_spares_every_room():
    xy_m = np.random.default_rng(0).uniform(0, 50, (5000, 2))
    places = places_of(xy_m, room=["hall"] * 4999 + ["cupboard"])
    assert len(places) == MAX_PLACES
    assert "cupboard" in places.room
    assert np.linalg.norm(xy_m[:, None] - places.xy_m, axis=2).min(axis=1).max() < 1.6


def test_a_regular_grid_is_thinned_alike_at_both_ends():
    places = places_of([(x, y) for x in range(60) for y in range(30)])
    per_third = np.bincount(places.xy_m[:, 0].astype(int) // 20)
    assert per_third.max() < 1.15 * per_third.min()
