import hashlib
import io
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wayfix
from wayfix import InputError
from wayfix.model.file import FORMAT_VERSION, HEADER, MAGIC


@pytest.fixture(scope="module")
def saved(office_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "office.wayfix"
    office_model.save(path)
    return path


@pytest.mark.parametrize("method", ["wayfix", "knn", "powed-knn"])
def test_a_loaded_model_is_the_saved_one(office_survey, tmp_path, method):
    model = wayfix.fit(office_survey[:100], method=method, ignore=["Hotspot"])
    model.save(tmp_path / "site")
    loaded = wayfix.load(tmp_path / "site")
    assert list(loaded.locate(office_survey)) == list(model.locate(office_survey))
    assert loaded.survey.to_polars().equals(model.survey.to_polars())
    assert (loaded.method, loaded.ignored, len(loaded.survey)) == (method, ("Hotspot",), 100)


@given(st.floats(0, 0.9999), st.booleans())
def test_any_cut_or_flipped_byte_is_noticed(saved, fraction, cut):
    data = bytearray(saved.read_bytes())
    position = int(fraction**4 * len(data))  # Most often in the header.
    data[position] ^= 0x01
    saved.with_name("broken").write_bytes(data[:position] if cut else data)
    with pytest.raises(InputError, match=r"damaged|not a wayfix model|newer"):
        wayfix.load(saved.with_name("broken"))


def test_a_newer_version_says_to_upgrade(tmp_path):
    (tmp_path / "future").write_bytes(HEADER.pack(MAGIC, FORMAT_VERSION + 1, b""))
    with pytest.raises(InputError, match=r"newer wayfix .* upgrade"):
        wayfix.load(tmp_path / "future")


def test_pickled_objects_are_never_unpacked(tmp_path):
    body = io.BytesIO()
    np.savez(body, about=np.array([print], object))
    checksum = hashlib.sha256(body.getvalue()).digest()
    (tmp_path / "crafted").write_bytes(HEADER.pack(MAGIC, 1, checksum) + body.getvalue())
    with pytest.raises(InputError, match="not written by wayfix"):
        wayfix.load(tmp_path / "crafted")


def test_a_failed_save_leaves_the_old_file(office_model, tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "site").write_text("old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="site"):
        office_model.save(tmp_path / "site")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("site", "old")]


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_released_format_opens_whole(version):
    """Each file is a small simulated site, adapted once, beside what it answered when saved."""
    path = Path(__file__).with_name("released") / f"format-{version}.wayfix"
    model, expected = wayfix.load(path), json.loads(path.with_suffix(".json").read_text())
    assert model.locate_one(expected["wifi"])._asdict() == pytest.approx(expected["fix"], abs=1e-2)
    assert (len(model.survey), model.changes.gone) == (expected["survey_scans"], expected["gone"])
    assert "Hotspot" not in model.adapt(unignore=model.ignored).ignored
