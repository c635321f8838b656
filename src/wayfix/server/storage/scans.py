"""Stored scans as `Scans`."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import orjson
from sqlalchemy import ColumnElement, Connection, select

from wayfix.core.readings import WEAKEST_DBM
from wayfix.core.scans import LABELS, Scans
from wayfix.server.storage.sites import AnyRow
from wayfix.server.storage.tables import survey

ROWS_AT_ONCE = 20_000


def scans_of(wifi_json: Sequence[str], **labels: object) -> Scans:
    """Readings are stored as they were sent, so those that mean "not heard" are left out here."""
    wifis = list(map(orjson.loads, wifi_json))
    column_of = {ap: column for column, ap in enumerate(dict.fromkeys(chain(*wifis)))}
    rows = np.arange(len(wifis)).repeat(np.array(list(map(len, wifis)), int))
    columns = np.array(list(map(column_of.__getitem__, chain(*wifis))), int)
    levels_dbm = np.array([level for wifi in wifis for level in wifi.values()], float)
    heard = (levels_dbm >= WEAKEST_DBM) & (levels_dbm < 0)
    return Scans.from_readings(
        len(wifis), list(column_of), rows[heard], columns[heard], levels_dbm[heard], **labels
    )


def read_survey(connection: Connection, site_id: int, *conditions: ColumnElement[bool]) -> Scans:
    """A site's stored survey, in the order in which it came."""
    query = select(survey).where(survey.c.site_id == site_id, *conditions).order_by(survey.c.number)
    blocks = connection.execute(query.execution_options(yield_per=ROWS_AT_ONCE)).partitions()
    return Scans.concat([_survey_of(rows) for rows in blocks] or [scans_of([])])


def _survey_of(rows: Sequence[AnyRow]) -> Scans:
    columns = dict(zip(rows[0]._fields, zip(*rows, strict=True), strict=True))
    return scans_of(
        columns["wifi"],
        xy_m=np.array([columns["x"], columns["y"]], float).T,
        **{name: columns[name] for name in ("time_s", *LABELS)},
    )
