import json
from pathlib import Path

import click

from wayfix.cli import options


@click.command()
@click.option(
    "--from", "source", metavar="FILE", help="Read a scanner's saved output; - is standard input."
)
@options.json_option
def scan(source: str | None, as_json: bool) -> None:
    """Show what this computer's radio hears.

    \b
    Examples:
      wayfix scan
      sudo iw dev wlan0 scan | wayfix scan --from - --json
    """
    from wayfix.formats.files import read_bytes
    from wayfix.radio import output, scanners

    found = (
        output.parse(read_bytes(None if source == "-" else Path(source)))
        if source
        else scanners.scan()
    )
    readings = sorted(found, key=lambda reading: -reading.rss_dbm)
    if as_json:
        ages_s = {r.bssid: r.age_s for r in readings if r.age_s is not None}
        click.echo(
            json.dumps(
                {"wifi": {r.bssid: r.rss_dbm for r in readings}}
                | ({"age_s": ages_s} if ages_s else {})
            )
        )
    else:
        for reading in readings:
            age = "" if reading.age_s is None else f"  {reading.age_s:5.1f} s old"
            click.echo(f"{reading.bssid}  {reading.rss_dbm:6.1f} dBm{age}")
