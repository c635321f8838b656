"""Schemathesis against a running server."""

import subprocess
import sys

CONFIG = """
[parameters]
"path.site" = "default"

[checks.positive_data_acceptance]
# JSON Schema cannot say that bytes must be an image or a table, or levels mostly below zero.
expected-statuses = ["2xx", "401", "403", "404", "409", "413", "422"]

[checks.negative_data_rejection]
expected-statuses = ["400", "401", "403", "404", "405", "409", "413", "415", "422"]
"""


def test_the_server_does_what_its_description_says(serve, office_file, tmp_path):
    server = serve(office_file)
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    words = [
        *("run", f"{server.url}/openapi.json", "--checks", "all", "--seed", "0"),
        *("--header", f"Authorization: Bearer {server.token('default', 'admin')}"),
        *("--max-examples", "5", "--phases", "examples,coverage,fuzzing"),
        *("--exclude-operation-id-regex", "^revoke"),  # It could revoke the token in use.
    ]
    done = subprocess.run(
        [sys.executable, "-m", "schemathesis.cli", *words],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-20_000:] + done.stderr
    assert "traceback" not in server.log()
