from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from wayfix.cli import options
from wayfix.cli.options import Command
from wayfix.server.settings import Settings

_PORT = click.IntRange(0, 65535)
_POSITIVE = click.FloatRange(0, 1e9, min_open=True)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _setting(
    flag: str, name: str, kind: Any, metavar: str, text: str
) -> Callable[[Command], Command]:
    default = getattr(Settings, name)
    return click.option(
        flag, name, type=kind, metavar=metavar, default=default, show_default=True, help=text
    )


@click.command()
@click.argument("model", required=False)
@options.database_options
@_setting("--host", "host", str, "HOST", "0.0.0.0 lets other machines in.")
@_setting("--port", "port", _PORT, "N", "For HTTP; 0 takes any free one.")
@_setting("--udp-port", "udp_port", _PORT, "N", "Also take scans over UDP.")
@_setting("--workers", "workers", click.IntRange(1), "N", "Processes.")
@_setting("--tls-cert", "tls_cert", _FILE, "FILE", "Serve HTTPS with this PEM certificate.")
@_setting("--tls-key", "tls_key", _FILE, "FILE", "Its private key.")
@_setting("--adapt-every", "adapt_every_s", _POSITIVE, "SECONDS", "Look at the traffic this often.")
@_setting("--max-devices", "max_devices", click.IntRange(1), "N", "Per site.")
@_setting(
    "--device-rate", "device_rate", _POSITIVE, "N", "Requests a second for one device's token."
)
@_setting("--gateway-rate", "gateway_rate", _POSITIVE, "N", "The same for any other token.")
@click.option(
    "--mqtt",
    "mqtt_url",
    metavar="URL",
    envvar="WAYFIX_MQTT",
    help="Join your broker: mqtt[s]://USER:PASSWORD@HOST. As WAYFIX_MQTT, it is hidden from ps.",
)
@_setting("--mqtt-ca", "mqtt_ca", _FILE, "FILE", "Trust only this PEM authority for mqtts://.")
@_setting("--mqtt-prefix", "mqtt_prefix", str, "NAME", "The first level of this server's topics.")
@_setting("--mqtt-discovery", "mqtt_discovery", str, "PREFIX", "Home Assistant's; '' for none.")
@_setting(
    "--mqtt-away", "mqtt_away_s", _POSITIVE, "SECONDS", "Silence before a device is not_home."
)
def serve(model: str | None, **settings: Any) -> None:
    """Run the positioning server and its page. MODEL becomes the site "default".

    The first start prints a link to sign in with.

    \b
    Examples:
      wayfix serve
      wayfix serve site.wayfix --host 0.0.0.0 --udp-port 8071
    """
    from wayfix.server import running

    running.serve(Settings(**settings), model)
