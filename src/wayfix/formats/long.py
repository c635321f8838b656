"""Long tables: a row per reading."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wayfix.core.arrays import Ints, encode, first_rows
from wayfix.core.errors import InputError
from wayfix.core.scans import Scans
from wayfix.formats.blocks import Column, Table
from wayfix.formats.cells import WORD, is_missing
from wayfix.formats.fields import Gatherer, joined, read_fields
from wayfix.formats.header import Kind
from wayfix.formats.levels import UNIT_CURE, Numbers, Scale, to_dbm
from wayfix.formats.messages import counted, note, quoted
from wayfix.formats.wide import NOT_A_LEVEL, note_ignored

MAX_SCAN_S = 30  # Numbers of one scan may each carry their own time.


def long_scans(table: Table, scale: Scale) -> Scans:
    """Read the blocks of a long table. Scans come in the order of their first rows."""
    pairs, fields, run_of_row, n_runs = _gather(table)
    ap, rss = pairs["ap"], pairs["rss"]
    scan_of_run = _number_scans(fields.get("scan"), n_runs)
    n_scans = int(scan_of_run.max(initial=-1)) + 1
    blanks = {text for text in rss.texts if is_missing(text)}
    labels = {
        name: _per_scan(name, values, scan_of_run, fields)
        for name, values in read_fields(fields, blanks).items()
    }
    values = np.array([scale.parse(text) for text in rss.texts])
    in_percent = np.array([text.endswith("%") for text in rss.texts]) & (values == WORD)
    rss.refuse(in_percent[rss.codes], f"is not in dBm. {UNIT_CURE}")
    rss.refuse((values == WORD)[rss.codes], NOT_A_LEVEL)
    heard = ~scale.is_silence(values)[rss.codes]
    is_named = np.array([not is_missing(text) for text in ap.texts])
    ap.refuse(heard & ~is_named[ap.codes], "names no access point. Give one for each level.")
    aps = (np.cumsum(is_named, dtype=np.int32) - 1)[ap.codes]
    names = [text for text, named in zip(ap.texts, is_named, strict=True) if named]
    readings = to_dbm(
        table.source,
        Numbers(scan_of_run[run_of_row], aps, values[rss.codes]).where(heard),
        scale,
        n_cells=n_scans * len(names),
        place=lambda at: table.place(rss.lines[heard][at], rss.index),
    )
    scans = Scans.from_readings(n_scans, names, *readings, **labels)
    _report_repeats(table, len(readings.values) - len(scans.rss_dbm))
    note_ignored(table, np.isin(table.header.kinds, [Kind.UNCERTAIN, Kind.OTHER]))
    return scans


def _gather(table: Table) -> tuple[dict[str, Column], dict[str, Column], Ints, int]:
    """Collect ap and rss for each row, but the other fields once for a run of equal rows."""
    others = {name: at for name, at in table.header.fields.items() if name not in ("ap", "rss")}
    pairs, runs = Gatherer(table, ["ap", "rss"]), Gatherer(table, others)
    run_of_row = []
    for block in table.blocks:
        starts_run = np.arange(len(block.lines)) == 0
        for column in others.values():
            starts_run[1:] |= np.diff(block.column(column)) != 0
        run_of_row.append(np.cumsum(starts_run, dtype=np.int32) + (runs.n_rows - 1))
        pairs.add(block)
        runs.add(block, starts_run)
    return pairs.finish()[1], runs.finish()[1], joined(run_of_row), runs.n_rows


def _number_scans(scan: Column | None, n_runs: int) -> Ints:
    if scan is None:
        return np.zeros(n_runs, np.int32)
    scan.refuse(scan.codes == 0, "names no scan. Repeat the scan's name in each of its rows.")
    _, firsts, ids = np.unique(scan.codes, return_index=True, return_inverse=True)
    return firsts.argsort().argsort().astype(np.int32)[ids]


def _per_scan(
    name: str, values: NDArray[Any], scan_of_run: Ints, fields: Mapping[str, Column]
) -> NDArray[Any]:
    """Each scan's first value. Its other rows must agree or be empty."""
    if values.dtype == object:
        folded = [label and label.lower() for label in values.tolist()]
        codes = encode(np.array(folded, object))[0]
        numbers = np.where(codes < 0, np.nan, codes)[:, None]
    else:
        numbers = values[:, None] if values.ndim == 1 else values
    known_first = np.argsort(np.isnan(numbers[:, 0]), kind="stable")
    chosen = known_first[first_rows(scan_of_run[known_first])]
    differs = np.abs(numbers - numbers[chosen][scan_of_run]) > (MAX_SCAN_S * (name == "time_s"))
    if differs.any():
        run, axis = np.argwhere(differs)[0]
        options = {"xy_m": [("x", "longitude"), ("y", "latitude")], "time_s": [("time", "date")]}
        column = next(fields[f] for f in options.get(name, [(name,)])[axis] if f in fields)
        first = chosen[scan_of_run[run]]
        column.refuse(
            differs[:, axis] & (np.arange(len(values)) == run),
            f"differs from {quoted(column.text(first))} in {column.table.row_word} "
            f"{column.lines[first]} of the same scan. Correct it, or give each scan a name of its "
            "own in the column 'scan'.",
        )
    return np.asarray(values[chosen])


def _report_repeats(table: Table, n_repeats: int) -> None:
    if n_repeats and "scan" not in table.header.fields:
        raise InputError(
            f"{table.source} lists an access point more than once, but not which rows make up one "
            "scan. Add a column 'scan' that does."
        )
    if n_repeats:
        repeats = counted(n_repeats, "reading")
        note(table.source, f"{repeats} repeated an access point within a scan; kept the strongest.")
