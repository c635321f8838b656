"""The demo's months in a simulated office."""

from wayfix.core.history import History, Period
from wayfix.simulate import people
from wayfix.simulate.building import Building

STORY = (
    "A simulated office of two floors is surveyed once. In each of months 3 to 5, a quarter of "
    "its 24 routers is replaced. From then on wayfix sees only scans without labels."
)
N_MONTHS, REPLACING_MONTHS = 5, (3, 4, 5)
SPACING_M = 4


def story(seed: int = 0) -> History:
    building = Building.office(rooms_per_side=6, seed=seed)
    survey, periods = people.survey(building, SPACING_M, seed=seed), []
    for month in range(1, N_MONTHS + 1):
        seeds = [1000 * seed + 10 * month + use for use in range(4)]
        if month in REPLACING_MONTHS:
            building = building.with_replaced(
                list(range(month % 4, len(building.routers), 4)), seeds[0]
            )
        traffic = people.traffic(building, n_stays=600, seed=seeds[1])
        test = people.traffic(building, n_stays=800, scans_per_stay=1, seed=seeds[2])
        periods.append(
            Period(
                f"month {month}", traffic, people.survey(building, SPACING_M, seed=seeds[3]), test
            )
        )
    return History(survey, periods)
