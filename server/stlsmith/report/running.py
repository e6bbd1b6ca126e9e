"""Checking many files against many logs. Each log is read once, and only for the columns that are used."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from stlsmith.editor.agreement import reconciled, unseen_modes
from stlsmith.editor.analysis import specification_faults
from stlsmith.editor.diagnostics import static_diagnostics
from stlsmith.editor.document import Document
from stlsmith.editor.job import Job
from stlsmith.editor.verdicts import Outcome, absent, unreadable
from stlsmith.errors import InputError
from stlsmith.logic.resolve import resolve
from stlsmith.report.model import Checked, FileReport, Report
from stlsmith.report.workers import Task, answers
from stlsmith.spec import Spec, parse_spec, read_text
from stlsmith.traces.sources import Source, folder_of, given_sources, signals_of, sources_of


def prepare(
    path: Path, logs: list[Path], time: str | None, time_unit: str | None, time_format: str | None = None
) -> FileReport:
    """A file's diagnostics, formulas and logs. `logs`, if any, replace those that the file attaches."""
    text = read_text(path)
    bare = parse_spec(text, path)
    if logs:
        sources, missing = given_sources(logs, bare, time, time_unit, time_format), list[Outcome]()
    else:
        sources, missing = _attached(bare)
        sources = [each.timed(time, time_unit, time_format) for each in sources]
    columns = signals_of(sources)
    informed = parse_spec(text, path, columns) if columns else bare
    # In a file with no signals and no logs of its own any name is a signal, and one that is missing is the log's fault.
    is_open = not (bare.traces or bare.scope.signals)
    measured = {name: column for name, column in columns.items() if column.unit}
    spec = parse_spec(text, path, measured, closed=False) if columns and is_open else informed
    checked = [
        Checked(each, resolve(each.formula, informed.scope) if sources else each.formula, list(missing))
        for each in spec.requirements
        if each.formula is not None
    ]
    document = Document(spec, None)
    diagnostics = [*static_diagnostics(document), *specification_faults(document, Job())]
    diagnostics.sort(key=lambda diagnostic: diagnostic.span.start)
    errors = [each.error for each in missing]
    return FileReport(spec, diagnostics, informed.scope.signals, list(dict.fromkeys(sources)), checked, errors)


def run(report: Report, advance: Callable[[int, int], None]) -> None:
    """Fills in the outcomes. `advance` is told how many logs are done, and how many there are."""
    users: dict[Source, list[FileReport]] = {}
    for file in report.files:
        for source in file.sources:
            users.setdefault(source, []).append(file)
    tasks = [
        Task(source, [(file.signals, [each.formula for each in file.checked]) for file in files])
        for source, files in users.items()
    ]
    advance(0, len(tasks))
    for done, ((source, files), answer) in enumerate(zip(users.items(), answers(tasks), strict=True), 1):
        checked = [each for file in files for each in file.checked]
        if isinstance(answer, InputError):
            for file in files:
                file.errors.append(str(answer))
            answer = [[unreadable(source, answer)]] * len(checked)
        for each, outcomes in zip(checked, answer, strict=True):
            each.outcomes += outcomes
        advance(done, len(tasks))
    for file in report.files:
        _compare_logs(file)


def _compare_logs(file: FileReport) -> None:
    scope = replace(file.spec.scope, signals=file.signals)
    for each in file.checked:
        each.outcomes = reconciled(each.requirement, scope, each.outcomes)
        file.diagnostics += unseen_modes(each.requirement, each.outcomes)
    file.diagnostics.sort(key=lambda diagnostic: diagnostic.span.start)


def _attached(spec: Spec) -> tuple[list[Source], list[Outcome]]:
    """The logs that are there, and an error for each line whose logs are not."""
    sources, missing = [], []
    for line in spec.traces:
        try:
            sources += sources_of(line, folder_of(spec))
        except InputError as failure:
            missing.append(absent(line, f"{spec.path}:{spec.position(line.span.start)[0]}: {failure}"))
    return sources, missing
