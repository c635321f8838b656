import threading
import webbrowser

import click

import wayfix
from wayfix.cli import options
from wayfix.cli.terminal import print_table, progress_bar, say
from wayfix.server.settings import Settings


@click.command()
@click.option(
    "--report",
    type=options.OutputPath(),
    metavar="HTML",
    default="wayfix-demo.html",
    show_default=True,
    help="The report to write.",
)
@click.option("--serve", is_flag=True, help="Show it live, on the server's floor-plan page.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    default=Settings.port,
    show_default=True,
    help="For --serve; 0 takes any free one.",
)
@click.option("--no-browser", is_flag=True, help="With --serve, only print the link.")
@options.seed_option
def demo(report: str, serve: bool, port: int, no_browser: bool, seed: int) -> None:
    """Watch a simulated building lose its routers, and wayfix recover.

    Needs no files, and takes about half a minute.

    \b
    Examples:
      wayfix demo
      wayfix demo --serve
    """
    if serve:
        _serve(port, seed, opens_browser=not no_browser)
    else:
        _replay(report, seed)


def _serve(port: int, seed: int, *, opens_browser: bool) -> None:
    from wayfix.server.demo import running

    def on_ready(link: str) -> None:
        say("Ready: simulated people are walking. Ctrl-C ends the demo and deletes its data.")
        if opens_browser:  # Some browsers' commands return only when they are closed.
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

    say("Surveying a simulated office and learning its map, which takes some seconds.")
    running.serve(port, seed, on_ready)


def _replay(report: str, seed: int) -> None:
    from wayfix.analysis.replay import ADAPTED, PLAIN_KNN
    from wayfix.reports.tables import replay_table
    from wayfix.reports.timeline import write_report
    from wayfix.simulate.story import STORY, story

    say(STORY)
    with progress_bar("Surveying, then adapting month by month") as progress:
        result = wayfix.replay(story(seed), seed=seed, progress=progress)
    click.echo()
    print_table(replay_table(result))
    ours_m, knn_m = result.series(ADAPTED), result.series(PLAIN_KNN)
    click.echo(f"Simulated error at first: wayfix {ours_m[0]:.2f} m, plain kNN {knn_m[0]:.2f} m.")
    click.echo(f"And with the new routers: wayfix {ours_m[-1]:.2f} m, plain kNN {knn_m[-1]:.2f} m.")
    write_report(result, report, STORY)
    say(f"Wrote {report}; open it in a browser.")
