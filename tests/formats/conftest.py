import math

import pytest

from wayfix.formats import read


@pytest.fixture
def read_text(tmp_path):
    """Read a table that is given as text or bytes."""

    def run(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(path, **options)

    return run


@pytest.fixture(scope="session")
def rows():
    """Turn scans into plain dicts that hold only what is known, for comparing."""

    def row(scans, i):
        numbers = {"x": scans.xy_m[i, 0], "y": scans.xy_m[i, 1], "time": scans.time_s[i]}
        names = ("floor", "building", "room", "device", "visit")
        labels = {name: getattr(scans, name)[i] for name in names}
        return (
            {name: float(value) for name, value in numbers.items() if not math.isnan(value)}
            | {name: value for name, value in labels.items() if value is not None}
            | {"wifi": scans.as_dict(i)}
        )

    return lambda scans: [row(scans, i) for i in range(len(scans))]
