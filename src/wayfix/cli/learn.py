import click

from wayfix.cli import options
from wayfix.cli.terminal import progress_bar, say


@click.command()
@click.argument("room")
@click.option(
    "--scans",
    "count",
    type=click.IntRange(1, 1000),
    metavar="N",
    default=8,
    show_default=True,
    help="How many scans to take.",
)
@options.from_option
@options.home_option
def learn(room: str, count: int, sources: tuple[str, ...], model: str | None) -> None:
    """Teach this computer the room that it is in.

    Walk slowly around the room while it scans. Learning a room again adds to it.

    \b
    Example:
      wayfix learn kitchen
    """
    from wayfix.presence.home import Home, checked_room
    from wayfix.presence.learning import advice, distinct_scans
    from wayfix.presence.sources import as_scans, saved

    home, room = Home(model), checked_room(room)
    with progress_bar("Scanning") as progress:
        heard = list(saved(sources)) if sources else distinct_scans(count, progress)
    room, n_added = home.learn(room, as_scans(heard))
    repeats = f", leaving out {len(heard) - n_added} repeated or empty" * (n_added < len(heard))
    say(
        f"Learned {room} from {n_added} scan{'s' * (n_added != 1)}{repeats}. "
        f"Rooms: {', '.join(home.rooms())}."
    )
    for line in advice(home.model().survey, room):
        say(line)
