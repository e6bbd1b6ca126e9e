"""`stlsmith check`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from stlsmith.cli.arguments import DbcOption, JsonOption, TimeFormatOption, TimeOption, TimeUnitOption
from stlsmith.cli.endings import FAULTS, message_of
from stlsmith.cli.output import diagnostic_json, diagnostic_text, inert, print_json, print_message
from stlsmith.errors import InputError

if TYPE_CHECKING:
    from stlsmith.checking.outcomes import Outcome
    from stlsmith.checking.verdicts import Report
    from stlsmith.workspace.job import Listener

_SPEC_SUFFIXES = (".req", ".stl")
_MEASURES = (
    *("first_violation", "violations", "violation_time", "worst_at"),
    *("open_from", "checked_from", "duration", "time_unit"),
)
_COLOURS = {"pass": "green", "fail": "red", "error": "red", "inconclusive": "yellow", "untriggered": "yellow"}


class Parser(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """A mistake on the command line must not leave an earlier run's green report."""
        try:
            return super().parse_args(ctx, list(args))
        except Exception as mistake:
            if hasattr(mistake, "format_message"):  # not the exit after --help
                from stlsmith.cli.report_files import ReportFiles

                ReportFiles.named_in(args).refuse(mistake.format_message())
            raise


def check(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="FILE... [TRACE...]", help="Requirement files, then logs to use instead of theirs."),
    ],
    time: TimeOption = None,
    time_unit: TimeUnitOption = None,
    time_format: TimeFormatOption = None,
    dbc: DbcOption = None,
    as_json: JsonOption = False,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write an HTML report with plots.")] = None,
    show_all: Annotated[bool, typer.Option("--all", help="List every trace, however many there are.")] = False,
    ids: Annotated[
        list[str] | None, typer.Option("--id", metavar="ID", help="Check only this requirement; repeat for several.")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 3 if a requirement lacks a formula or a current review.")
    ] = False,
    baseline: Annotated[
        Path | None, typer.Option(metavar="OLD.json", help="List the verdicts that differ from this --json output.")
    ] = None,
    no_analysis: Annotated[
        bool, typer.Option("--no-analysis", help="Do not search for conflicts and other faults in the specification.")
    ] = False,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Check the logs on the workers of this Dask scheduler.")
    ] = None,
) -> None:
    """Check requirement files, and then their logs."""
    from stlsmith.checking.cluster import on_cluster
    from stlsmith.checking.executors import on_all_cores
    from stlsmith.checking.planning import StatedTime, check_files, expanded
    from stlsmith.checking.verdicts import CheckOptions, Report
    from stlsmith.cli.report_files import ReportFiles
    from stlsmith.report.baseline import changes_since, read_baseline
    from stlsmith.workspace.job import Job

    report_files = ReportFiles(junit, html)
    try:
        report_files.begin()
        specs, logs = _sort_out(expanded(paths))
        stated = StatedTime(time, time_unit, time_format)
        options = CheckOptions(tuple(dict.fromkeys(ids or ())), strict, not no_analysis)
        earlier = None if baseline is None else read_baseline(baseline)
        with nullcontext(on_all_cores) if cluster is None else on_cluster(cluster) as executor, _progress() as listener:
            report = check_files(specs, logs, stated, executor, Job(listener), dbc or (), options)
        if earlier is not None:
            report.changes = changes_since(earlier, report, options.ids)
    except FAULTS as fault:
        report = Report([], [message_of(fault)])
    report_files.write(report)  # first, since whoever reads the output may have gone
    if as_json:
        print_json(_document(report))
    elif report.files:
        _print_text(report, show_all)
    _note_open_ends(report)
    for message in report.errors:
        print_message(f"error: {message}")
    for message in report.shortfalls():
        print_message(message)
    raise typer.Exit(report.exit_status)


def _sort_out(paths: list[Path]) -> tuple[list[Path], list[Path]]:
    """Requirement files and logs."""
    specs = [path for path in paths if path.suffix.lower() in _SPEC_SUFFIXES] or paths[:1]
    if specs[0].suffix.lower() in (".csv", ".tsv", ".parquet", ".trace"):
        raise InputError(f"{specs[0]} is a log. Name a requirement file first: stlsmith check FILE.req {specs[0]}")
    return specs, [path for path in paths if path not in specs]


def _note_open_ends(report: "Report") -> None:
    from stlsmith.traces.formats.text.text_log import lacks_line_end
    from stlsmith.traces.log_files import display_name

    names = []
    for path in dict.fromkeys(path for file in report.files for source in file.sources for path in source.paths):
        with suppress(InputError):
            names += [display_name(path)] if lacks_line_end(path) else []
    if names:
        where = names[0] + (f" and {len(names) - 1} more" if names[1:] else "")
        print_message(f"note: The last line of {where} has no line end, so its last cell may be cut short.")


@contextmanager
def _progress() -> Iterator["Listener"]:
    if not sys.stderr.isatty():
        yield lambda message, fraction: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("Checking", total=None)
        yield lambda _, fraction: progress.update(task, completed=fraction, total=1 if fraction else None)


def _print_text(report: "Report", show_all: bool) -> None:
    from stlsmith.report.baseline import change_text
    from stlsmith.report.result_rows import table_lines

    def paint(cell: str, verdict: str) -> str:
        return typer.style(cell, fg=_COLOURS.get(verdict))

    for file in report.files:
        lines = [diagnostic_text(file.spec, diagnostic) for diagnostic in file.diagnostics]
        table = list(table_lines(file, inert, paint, show_all))
        if table and len(report.files) > 1:
            lines.append(inert(file.name))
        if lines or table:
            typer.echo("\n".join([*lines, *table, ""]))
    if report.changes is not None:
        changes = [inert(f"  {change_text(each, len(report.files) > 1)}") for each in report.changes]
        title = "Changed since the baseline:" if changes else "No verdict has changed since the baseline."
        typer.echo("\n".join([title, *changes, ""]))
    typer.echo(report.summary())


def _document(report: "Report") -> dict[str, object]:
    from stlsmith.checking.reviews import state_of

    results = [
        {"id": checked.requirement.id, **_result_fields(outcome), "file": file.name}
        for file, checked, outcome in report.results()
    ]
    diagnostics = [
        diagnostic_json(file.spec, diagnostic) | {"file": file.name}
        for file in report.files
        for diagnostic in file.diagnostics
    ]
    summary = {
        "requirements": sum(len(file.requirements) for file in report.files),
        "without_formula": sum(len(file.without_formula) for file in report.files),
        "text": report.summary(),
    }
    reviews = [
        {"id": each.id, "review": state_of(file.document, each), "verify": each.verify, "file": file.name}
        for file in report.files
        for each in file.requirements
    ]
    document = {"diagnostics": diagnostics, "results": results, "errors": report.errors, "summary": summary}
    changes = {} if report.changes is None else {"changes": [each._asdict() for each in report.changes]}
    return {**document, "requirements": reviews, **changes}


def _result_fields(outcome: "Outcome") -> dict[str, object]:
    fields = {
        "trace": outcome.trace,
        "label": outcome.label,
        "verdict": outcome.verdict,
        "robustness": outcome.robustness,
        "explanation": outcome.explanation,
    }
    measures = {name: getattr(outcome.result, name) if outcome.result is not None else None for name in _MEASURES}
    in_log = {name: outcome.start.text(measures[name]) for name in ("first_violation", "worst_at")}
    return fields | measures | {"log_time": in_log if any(in_log.values()) else None}
