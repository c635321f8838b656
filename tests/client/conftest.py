import json
import os
import subprocess

import pytest
from support.serving import WAYFIX


class Computer:
    """Runs `wayfix scan` with a data folder of its own."""

    def __init__(self, home):
        self.home = home
        self.env = os.environ | {"HOME": str(home), "XDG_DATA_HOME": str(home), "WAYFIX_TOKEN": ""}

    def start(self, url, token, *words):
        return subprocess.Popen(
            [*WAYFIX, "scan", "--send", url, *map(str, words)],
            env=self.env | {"WAYFIX_TOKEN": token},
            text=True,
            **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
        )

    def send(self, url, token, scans, *words, status=0):
        """The printed answers and the messages. A scan is a dict, or its one level."""
        scans = [s if isinstance(s, dict) else {"wifi": {"hall-ap": s}} for s in scans]
        process = self.start(url, token, "--from", "-", "--json", *words)
        output, messages = process.communicate("".join(json.dumps(s) + "\n" for s in scans), 60)
        assert process.returncode == status, messages
        assert "Traceback" not in messages
        assert not token or token not in output + messages
        return [json.loads(line) for line in output.splitlines()], messages


@pytest.fixture
def computer(tmp_path):
    return Computer(tmp_path / "home")
