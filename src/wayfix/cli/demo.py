import click

import wayfix
from wayfix.cli import options
from wayfix.cli.terminal import print_table, progress_bar, say


@click.command()
@click.option(
    "--report",
    type=options.OutputPath(),
    metavar="HTML",
    default="wayfix-demo.html",
    show_default=True,
    help="The report to write.",
)
@options.seed_option
def demo(report: str, seed: int) -> None:
    """Watch a simulated building lose its routers, and wayfix recover.

    Needs no files, and takes about half a minute.

    \b
    Example:
      wayfix demo
    """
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
