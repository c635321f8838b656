import os
import sys

import pytest


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Makes shell scripts that play scanners, on a PATH with no real one. Each call is logged."""
    if sys.platform == "win32":
        pytest.skip("the stand-in scanners are shell scripts")
    folder, usual_path = tmp_path / "bin", os.environ["PATH"]
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setattr("wayfix.radio.scanners.SYSTEM_FOLDERS", "")

    def make(program, script):
        (folder / program).write_text(
            f"#!/bin/sh\nPATH='{usual_path}'\necho \"$*\" >> {tmp_path}/calls\n{script}\n"
        )
        (folder / program).chmod(0o755)
        return tmp_path / "calls"

    return make
