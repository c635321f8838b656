"""An uploaded table as survey scans, under the limits that hold for JSON."""

import numpy as np

from wayfix.core.errors import collected_notes
from wayfix.core.scans import LABELS
from wayfix.formats.reading import read_table
from wayfix.model.fitting import usable_survey
from wayfix.server.refusals import Refusal, TooLarge
from wayfix.server.service.messages import SURVEY_SCAN, SurveyScan, checked
from wayfix.server.settings import MAX_FILE_LINES, MAX_SURVEYED_AT_ONCE

TOO_MANY = (
    f"may hold {MAX_SURVEYED_AT_ONCE:,} scans in {MAX_FILE_LINES:,} lines. Split it, or run "
    "`wayfix fit` on it and import the model."
)


def read_survey_file(name: str, data: bytes) -> tuple[list[SurveyScan], list[str]]:
    """Its labelled scans, and the reader's notes."""
    if data.count(b"\n") > MAX_FILE_LINES:
        raise TooLarge(f"{name} {TOO_MANY}")
    with collected_notes() as remarks:
        if len(scans := read_table(name, data)) > MAX_SURVEYED_AT_ONCE:
            raise TooLarge(f"{name} {TOO_MANY}")
        scans = usable_survey(scans)
    numbers = np.column_stack([scans.xy_m, scans.time_s])
    x, y, time_s = np.where(np.isnan(numbers), np.array(None), numbers).T.tolist()
    columns = {"x": x, "y": y, "time": time_s, **{key: getattr(scans, key) for key in LABELS}}
    found = []
    for row, values in enumerate(zip(*columns.values(), strict=True)):
        try:
            fields = dict(zip(columns, values, strict=True), wifi=scans.as_dict(row))
            found.append(checked(SURVEY_SCAN, fields))
        except Refusal as error:
            raise Refusal(f"{name}, labelled scan {row + 1:,}, {error}") from None
    return found, remarks
