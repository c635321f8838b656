"""How often the truth lies within geolocate's accuracy, on the official splits."""

from peers import data_set, print_header, print_row

import wayfix
from wayfix.server.http.compat.geolocate import RADIUS_90_TO_95


def main() -> None:
    print_header("Data", "In radius", "In accuracy")
    for name in ("ujiindoorloc", "tampere", "tuji1"):
        survey, test = (wayfix.read(data_set(name), part=part) for part in ("train", "test"))
        evaluation = wayfix.evaluate(wayfix.fit(survey), test)
        radii = (evaluation.errors_m / evaluation.fixes.radius)[evaluation.fixes.known]
        print_row(name, *(f"{(radii <= most).mean():.1%}" for most in (1, RADIUS_90_TO_95)))


if __name__ == "__main__":
    main()
