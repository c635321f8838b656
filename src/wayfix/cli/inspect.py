import re
import textwrap
from typing import Any

import click

import wayfix
from wayfix.cli import options
from wayfix.cli.terminal import print_json, print_table, say
from wayfix.core.names import printable


@click.command()
@click.argument("survey")
@click.option("--against", metavar="SCANS", help="Later scans to compare with; no labels needed.")
@options.json_option
@options.report_option
@options.reading_options
def inspect(
    survey: str, against: str | None, as_json: bool, report: str | None, **reading: Any
) -> None:
    """Diagnose a survey, and say what to do.

    It looks for dead access points, duplicates, thin coverage, mislabelled points, look-alike
    rooms and, against later scans, shifted signals. The report adds statistics, signal maps and
    the best spot for one more access point.

    \b
    Examples:
      wayfix inspect survey.csv --report survey.html
      wayfix inspect survey.csv --against last-month.csv --json
    """
    from wayfix.analysis import diagnostics
    from wayfix.reports.inspection import tables

    sources = [survey] if against is None else [survey, against]
    options.refuse_overwriting(report, sources)
    inspection = diagnostics.inspect(*(wayfix.read(source, **reading) for source in sources))
    if as_json:
        print_json(inspection.to_dict())
    else:
        for finding in inspection.findings:
            click.secho(finding.heading, bold=True)
            _print_wrapped(finding.meaning)
            for line in finding.examples():
                click.echo(f"    {printable(line)}")
            _print_wrapped(f"What to do: {finding.cure}")
            click.echo()
        if not inspection.findings:
            click.echo(f"{tables.NOTHING_FOUND}\n")
        for table in (tables.survey_table(inspection), tables.bound_table(inspection)):
            if table.rows:
                print_table(table)
    if report:
        from wayfix.reports.inspection.sections import write_report

        # Without folders; a part, such as 01/trn, stays whole.
        names = (re.sub(r"^[^:]*/(?=.)", "", source) for source in sources)
        write_report(inspection, report, " against ".join(names))
        say(f"Wrote {report}.")


def _print_wrapped(text: str) -> None:
    click.echo(textwrap.fill(text, 96, initial_indent="  ", subsequent_indent="  "))
