"""A report in FIND3's words."""

from typing import Any

from wayfix.server.service.reports import Report

NOWHERE = "?"


def guess(sighting: dict[str, Any]) -> dict[str, Any]:
    room, confidence = sighting.get("room"), sighting.get("confidence")
    is_weighed = room and confidence is not None
    return {"location": room or NOWHERE, "probability": confidence if is_weighed else 1}


def gps(sighting: dict[str, Any]) -> dict[str, float]:
    if sighting.get("latitude") is None:
        return {}
    return {"lat": sighting["latitude"], "lon": sighting["longitude"]}


def analysis(sighting: dict[str, Any]) -> dict[str, Any]:
    best = guess(sighting)
    return {
        "guesses": [best],
        "location_names": {"0": best["location"]},
        "predictions": [
            {"name": "wayfix", "locations": ["0"], "probabilities": [best["probability"]]}
        ],
    } | ({} if sighting["known"] else {"is_unknown": True})


def sensors(site: str, report: Report) -> dict[str, Any]:
    """The app crashes without an integer `t` and both kinds of readings, which it only counts."""
    sighting, wifi, taught = report
    stand_ins = dict.fromkeys(map(str, range(sighting["heard"])), 0)
    return {
        "t": round(sighting["time"] * 1000),
        "f": site,
        "d": sighting["device"],
        **({"l": taught} if taught else {}),
        "s": {"wifi": stand_ins if wifi is None else wifi, "bluetooth": {}},
        "gps": gps(sighting),
    }


def frame(site: str, report: Report) -> dict[str, Any]:
    echo, best = sensors(site, report), guess(report.sighting)
    return {"sensors": echo, "guesses": [best], "location": best["location"], "time": echo["t"]}
