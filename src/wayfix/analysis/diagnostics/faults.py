"""Dead access points, duplicates and thin coverage."""

from collections.abc import Iterator

import numpy as np

from wayfix.analysis.diagnostics.findings import Finding, Item, room_name, spot_name
from wayfix.analysis.diagnostics.pooling import Pooled
from wayfix.core.arrays import Ints, first_rows, group_ids, offsets_of, ranges, split_rows
from wayfix.core.places import APART_M, nearest, stack
from wayfix.core.scans import Scans
from wayfix.core.visits import copy_ids
from wayfix.core.witnesses import router_ids
from wayfix.formats.messages import counted

CLEAR_DBM = -75.0  # An access point this loud is not missed by a whole visit.
SILENT_VISITS, SILENT_SPOTS = 6, 3
ENOUGH_READINGS, ENOUGH_SPOTS = 20, 5  # For equal levels to be no accident.
DISTINCTIVE_READINGS = 5  # Scans with fewer may be equal by chance.
REPEATED_SHARE = 0.02
FEWEST_ROUTERS = 2.5  # A fix in the plane takes three, and any one is missed now and then.
FEWEST_ROOM_SCANS = 5
LONELY_SPACINGS, LONELY_M = 4, 10.0


def dead_access_points(
    survey: Scans, unheard: list[str], visit_of_scan: Ints, visits: Pooled
) -> Iterator[Finding]:
    yield Finding(
        "dead",
        "Access points that fell silent during the survey",
        "Each was heard clearly, and then never again on later visits to the same spots.",
        "Switch them on again, or leave them out with `wayfix fit --ignore`.",
        list(_fallen_silent(survey[first_rows(visit_of_scan)], visits)),
    )
    yield Finding(
        "dead",
        "Access points stuck at one level",
        "Each reads the same everywhere, so its level is not a measurement.",
        "Check the scanner and the export, and leave them out with `wayfix fit --ignore`.",
        list(_stuck(survey)),
    )
    yield Finding(
        "dead",
        "Access points never heard",
        "The file names them, but no survey scan heard them. Fitting leaves them out.",
        "Nothing, unless one of them should be on the air here: then check it and survey again.",
        [Item(ap) for ap in unheard],
    )


def duplicates(survey: Scans) -> Iterator[Finding]:
    scans = survey[survey.n_heard >= DISTINCTIVE_READINGS]
    copies, spots = copy_ids(scans), scans.spot_ids()
    distinct = first_rows(group_ids(copies, spots))
    yield Finding(
        "duplicates",
        "Identical scans at different spots",
        "The phone returned a cached scan after it had moved, or rows were pasted twice.",
        "Delete all but the first of each, and wait for a fresh scan after every move.",
        [
            Item(spot_name(scans, rows[0]), f"also {spot_name(scans, rows[1])}{_others(rows)}")
            for group in split_rows(copies[distinct])
            if len(rows := distinct[group]) > 1
        ],
    )
    totals = np.bincount(spots)
    repeats, firsts = totals - np.bincount(spots[distinct]), first_rows(spots)
    worst = np.argsort(-repeats, kind="stable")[: np.count_nonzero(repeats)]
    if repeats.sum() >= REPEATED_SHARE * len(survey):
        yield Finding(
            "duplicates",
            "Spots with repeated scans",
            f"{repeats.sum() / len(survey):.0%} of the scans copy another at their spot, so the "
            "survey holds less than it seems to.",
            "Delete the repeats. Scan less often, or turn off the phone's scan throttling.",
            [
                Item(spot_name(scans, firsts[s]), f"{repeats[s]:,} of {totals[s]:,} scans")
                for s in worst
            ],
        )
    yield Finding(
        "duplicates",
        "Access points listed under two names",
        "They have the same level in every scan, so one signal counts twice.",
        "Keep one name of each, and leave out the others with `wayfix fit --ignore`.",
        list(_copied_columns(survey)),
    )


def thin_coverage(survey: Scans) -> Iterator[Finding]:
    spots, routers = survey.spot_ids(), router_ids(survey)
    firsts = first_rows(spots)
    hearings = first_rows(group_ids(survey.scan_index, routers[survey.ap_index]))
    n_routers = np.bincount(spots[survey.scan_index[hearings]]) / np.bincount(spots)
    yield Finding(
        "thin",
        "Spots that hear too few routers",
        "With fewer than three routers, different places sound the same.",
        "Add an access point near them.",
        [
            Item(spot_name(survey, firsts[spot]), f"{n_routers[spot]:.1f} per scan")
            for spot in np.argsort(n_routers, kind="stable")
            if n_routers[spot] < FEWEST_ROUTERS
        ],
    )
    yield Finding(
        "thin",
        "Spots far from any other",
        "Nothing was surveyed around them, or a coordinate was mistyped.",
        "Check their coordinates, and survey the space between them and the rest.",
        list(_lonely(survey[firsts])),
    )
    yield Finding(
        "thin",
        "Rooms with too few scans",
        f"Fewer than {FEWEST_ROOM_SCANS} scans cannot show how a room's levels vary.",
        "Take more scans there, in different corners.",
        [
            Item(room_name(survey, rows[0]), counted(len(rows), "scan"))
            for rows in split_rows(group_ids(survey.building, survey.floor, survey.room))
            if len(rows) < FEWEST_ROOM_SCANS and not survey.has_position[rows].any()
        ],
    )
    if len(firsts) == 1:
        yield Finding(
            "thin",
            "Only one spot was surveyed",
            "Every fix would be that spot.",
            "Survey at least one other spot or room.",
            [Item(spot_name(survey, 0), counted(len(survey), "scan"))],
        )


def _fallen_silent(starts: Scans, visits: Pooled) -> Iterator[Item]:
    """`starts` holds the first scan of each visit."""
    spots, devices = starts.spot_ids(), group_ids(starts.device)
    by_spot, counts = np.argsort(spots), np.bincount(spots)
    offsets = offsets_of(counts)
    for ap, cells in enumerate(visits.by_ap()):
        heard = visits.group[cells]
        clear = heard[(visits.mean_dbm[cells] >= CLEAR_DBM) & (visits.share[cells] >= 0.5)]
        clear_spots = np.unique(spots[clear])
        there = by_spot[ranges(offsets[clear_spots], counts[clear_spots])]
        later = there[starts.time_s[there] > starts.time_s[heard].max()]
        later = later[np.isin(devices[later], devices[heard])]  # Another may lack its band.
        if len(later) >= SILENT_VISITS and len(set(spots[later])) >= SILENT_SPOTS:
            yield Item(starts.ap_ids[ap], f"missing from {len(later):,} later visits")


def _stuck(survey: Scans) -> Iterator[Item]:
    spots = survey.spot_ids()[survey.scan_index]
    for ap, readings in zip(survey.ap_ids, split_rows(survey.ap_index), strict=True):
        levels_dbm, n_spots = survey.rss_dbm[readings], len(np.unique(spots[readings]))
        # A faint one may be heard at a phone's very limit and nowhere above.
        loud = levels_dbm[0] >= CLEAR_DBM and len(readings) >= ENOUGH_READINGS
        if loud and n_spots >= ENOUGH_SPOTS and not np.ptp(levels_dbm):
            yield Item(ap, f"{levels_dbm[0]:.0f} dBm at all of {n_spots:,} spots")


def _copied_columns(survey: Scans) -> Iterator[Item]:
    originals: dict[tuple[bytes, bytes], str] = {}
    scan_index = survey.scan_index
    for ap, readings in zip(survey.ap_ids, split_rows(survey.ap_index), strict=True):
        column = scan_index[readings].tobytes(), survey.rss_dbm[readings].tobytes()
        if len(readings) >= ENOUGH_READINGS and originals.setdefault(column, ap) != ap:
            yield Item(ap, f"the same as {originals[column]} in all {len(readings):,} scans")


def _lonely(spots: Scans) -> Iterator[Item]:
    spots = spots[spots.has_position]
    if len(spots) < ENOUGH_SPOTS:
        return
    points = stack(spots.xy_m, group_ids(spots.building, spots.floor))
    gaps_m = nearest(points, points, 2)[0][:, 1]
    limit_m = min(max(LONELY_SPACINGS * float(np.median(gaps_m)), LONELY_M), APART_M / 2)
    for spot in np.argsort(-gaps_m, kind="stable")[: np.count_nonzero(gaps_m > limit_m)]:
        alone = gaps_m[spot] >= APART_M
        evidence = "the only one on its floor" if alone else f"{gaps_m[spot]:.0f} m from the next"
        yield Item(spot_name(spots, spot), evidence)


def _others(rows: Ints) -> str:
    return f" and {len(rows) - 2:,} more" * (len(rows) > 2)
