"""`stlsmith check`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stlsmith.cli.arguments import JsonOption, files_of
from stlsmith.cli.output import diagnostic_json, diagnostic_text, inert, print_json, print_message
from stlsmith.errors import InputError

if TYPE_CHECKING:
    from stlsmith.report.model import Report

_SPEC_SUFFIXES = (".req", ".stl")
_COLOURS = {"pass": "green", "fail": "red", "error": "red", "inconclusive": "yellow", "untriggered": "yellow"}


def check(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="FILE... [TRACE...]", help="Requirement files, then logs to use instead of theirs."),
    ],
    time: Annotated[str | None, typer.Option(metavar="COLUMN", help="The logs' time column.")] = None,
    time_unit: Annotated[str | None, typer.Option(metavar="UNIT", help="Its unit: ns, us, ms, s, min or h.")] = None,
    as_json: JsonOption = False,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write an HTML report with plots.")] = None,
    show_all: Annotated[bool, typer.Option("--all", help="List every trace, however many there are.")] = False,
) -> None:
    """Check requirement files, and then their logs."""
    from stlsmith.report.model import Report
    from stlsmith.report.running import prepare, run

    specs, logs = _sort_out(paths)
    for output, suffixes in ((junit, (".xml",)), (html, (".html", ".htm"))):
        # `--html logs/*.csv` must not overwrite the first log.
        if output and output.is_file() and output.suffix.lower() not in suffixes:
            raise InputError(f"{output} exists and is no {suffixes[0]} file. Give the report another name.")
    report = Report([prepare(spec, logs, time, time_unit) for spec in specs])
    if any(file.sources for file in report.files):
        with _progress() as advance:
            run(report, advance)
    if as_json:
        print_json(_document(report))
    else:
        _print_text(report, show_all)
    for message in report.errors:
        print_message(f"error: {message}")
    if junit:
        from stlsmith.report.junit import to_junit

        _write(junit, to_junit(report))
    if html:
        from stlsmith.report.page import to_html

        _write(html, to_html(report))
    raise typer.Exit(report.exit_status)


def _sort_out(patterns: list[str]) -> tuple[list[Path], list[Path]]:
    """Requirement files and logs."""
    paths = files_of(patterns)
    specs = [path for path in paths if path.suffix.lower() in _SPEC_SUFFIXES] or paths[:1]
    if specs[0].suffix.lower() in (".csv", ".tsv", ".parquet", ".trace"):
        raise InputError(f"{specs[0]} is a log. Name a requirement file first: stlsmith check FILE.req {specs[0]}")
    return specs, [path for path in paths if path not in specs]


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("Checking logs", total=None)
        yield lambda done, total: progress.update(task, completed=done, total=total if total > 1 else None)


def _print_text(report: "Report", show_all: bool) -> None:
    from stlsmith.report.table import table_lines

    def paint(cell: str, verdict: str) -> str:
        return typer.style(cell, fg=_COLOURS.get(verdict))

    for file in report.files:
        lines = [diagnostic_text(file.spec, diagnostic) for diagnostic in file.diagnostics]
        table = list(table_lines(file, inert, paint, show_all))
        if table and len(report.files) > 1:
            lines.append(inert(file.name))
        if lines or table:
            typer.echo("\n".join([*lines, *table, ""]))
    typer.echo(report.summary())


def _document(report: "Report") -> dict[str, object]:
    results = [
        {
            "id": checked.requirement.id,
            "trace": outcome.trace,
            "verdict": result.verdict,
            "robustness": result.robustness,
            "first_violation": result.first_violation,
            "open_from": result.open_from,
            "explanation": result.explanation,
            "duration": result.duration,
            "time_unit": result.time_unit,
            "label": outcome.label,
            "file": file.name,
        }
        for file, checked, outcome in report.results()
        if (result := outcome.result)
    ]
    diagnostics = [
        diagnostic_json(file.spec, diagnostic) | {"file": file.name}
        for file in report.files
        for diagnostic in file.diagnostics
    ]
    summary = {
        "requirements": sum(len(file.spec.requirements) for file in report.files),
        "without_formula": sum(len(file.without_formula) for file in report.files),
        "text": report.summary(),
    }
    return {"diagnostics": diagnostics, "results": results, "errors": report.errors, "summary": summary}


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="replace")
    except OSError as failure:
        raise InputError(f"Cannot write {path}: {failure.strerror}.") from None
