"""A bounded sample of a site's recent scans, to learn from and to judge on."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection, bindparam, select

from wayfix.core.arrays import group_ids
from wayfix.core.readings import loudness
from wayfix.core.scans import Scans
from wayfix.server.storage.scans import scans_of
from wayfix.server.storage.sites import AnyRow
from wayfix.server.storage.tables import history

MAX_SCANS = 20_000
RUN_SCANS = 10  # A sample keeps a device's scans in runs, since stays place them better.
HELD_OUT_ONE_IN = 6
SPELL_S = 60
UPHEAVAL_SHARE = 0.1  # Of a scan's signal.
LEAST_SINCE_UPHEAVAL = 400

_COLUMNS = history.c.sequence, history.c.device_key, history.c.time_s, history.c.wifi


def window_start(site: AnyRow, learned_sequence: int) -> int:
    """Every second look reaches twice as far back, every fourth four times, and so on.

    Short windows show a sudden change undiluted; long ones gather evidence where traffic is thin.
    """
    look = site.looks + 1
    span: int = (site.sequence - site.looked_sequence) * (look & -look)
    is_asked_for = not site.looked_s
    return learned_sequence if is_asked_for else max(site.sequence - span, learned_sequence)


def sample(connection: Connection, site: AnyRow, after: int, max_scans: int = MAX_SCANS) -> Scans:
    ours = history.c.site_id == site.id, history.c.sequence.between(after + 1, site.sequence)
    query = select(*_COLUMNS).where(*ours)
    if site.sequence - after <= max_scans:
        rows = list(connection.execute(query))
    else:
        picks = np.linspace(after + 1, site.sequence, max_scans // RUN_SCANS).astype(int).tolist()
        run = select(*_COLUMNS).where(
            ours[0],
            history.c.device_key == bindparam("key"),
            history.c.time_s >= bindparam("start_s"),
        )
        run = run.order_by(history.c.time_s).limit(RUN_SCANS)
        firsts = connection.execute(select(*_COLUMNS).where(ours[0], history.c.sequence.in_(picks)))
        runs = (
            connection.execute(run, {"key": first.device_key, "start_s": first.time_s}).all()
            for first in firsts.all()
        )
        rows = list({row.sequence: row for run in runs for row in run}.values())
    rows.sort(key=lambda row: row.sequence)
    return scans_of(
        [row.wifi for row in rows],
        device=[row.device_key for row in rows],
        time_s=[row.time_s for row in rows],
    )


def since_upheaval(scans: Scans, known_aps: Sequence[str]) -> Scans:
    """Without the scans from before a jump in unknown access points: they hear what is gone.

    None are left if too few have come since.
    """
    scans = scans[scans.n_heard > 0]
    if len(scans) < 2:
        return scans
    weight, is_strange = loudness(scans.rss_dbm), (scans.columns_in(known_aps) < 0)[scans.ap_index]
    strange = np.bincount(scans.scan_index, weight * is_strange) / np.bincount(
        scans.scan_index, weight
    )
    cut = int(np.cumsum(strange - strange.mean())[:-1].argmin()) + 1
    if strange[cut:].mean() - strange[:cut].mean() < UPHEAVAL_SHARE:
        return scans
    return scans[cut:] if len(scans) - cut >= LEAST_SINCE_UPHEAVAL else scans[:0]


def split(scans: Scans) -> tuple[Scans, Scans]:
    """Scans to learn from, and others to judge on: whole minutes of a device, so no near copies."""
    if not len(scans):
        return scans, scans
    spells = group_ids(scans.device, scans.time_s // SPELL_S)
    is_held = np.random.default_rng(0).permutation(spells.max() + 1) % HELD_OUT_ONE_IN == 1
    held = is_held[spells]
    return (scans[~held], scans[held]) if 0 < held.mean() < 0.5 else (scans, scans)
