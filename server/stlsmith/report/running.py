"""Checking many files against many logs. Each log is read once, and only for the columns that are used."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from stlsmith.editor.analysis import specification_faults
from stlsmith.editor.diagnostics import static_diagnostics
from stlsmith.editor.document import Document
from stlsmith.editor.job import Job
from stlsmith.editor.verdicts import unreadable
from stlsmith.errors import InputError
from stlsmith.logic.resolve import resolve
from stlsmith.report.model import Checked, FileReport, Report
from stlsmith.report.workers import Task, answers
from stlsmith.spec import Spec, parse_spec, read_text
from stlsmith.traces.sources import Source, folder_of, signals_of, sources_of


def prepare(path: Path, logs: list[Path], time: str | None, time_unit: str | None) -> FileReport:
    """A file's diagnostics, formulas and logs. `logs`, if any, replace those that the file attaches."""
    text = read_text(path)
    bare = parse_spec(text, path)
    sources, errors = _attached(bare)
    if logs:
        own = {source.paths[0].resolve(): source for source in sources if len(source.paths) == 1}
        sources, errors = [replace(own.get(log.resolve(), Source(())), paths=(log,)) for log in logs], []
    sources = [replace(each, time=time or each.time, time_unit=time_unit or each.time_unit) for each in sources]
    columns = signals_of(sources)
    informed = parse_spec(text, path, columns) if columns else bare
    # In a file with no signals and no logs of its own any name is a signal, and one that is missing is the log's fault.
    spec = informed if bare.traces or bare.scope.signals else bare
    checked = [
        Checked(each, resolve(each.formula, informed.scope) if sources else each.formula)
        for each in spec.requirements
        if each.formula is not None
    ]
    document = Document(spec, None)
    diagnostics = [*static_diagnostics(document), *specification_faults(document, Job())]
    if spec is not informed:
        diagnostics += (
            each for each in informed.diagnostics if each.code == "unit-mismatch" and each not in diagnostics
        )
    diagnostics.sort(key=lambda diagnostic: diagnostic.span.start)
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


def _attached(spec: Spec) -> tuple[list[Source], list[str]]:
    sources, errors = [], []
    for line in spec.traces:
        try:
            sources += sources_of(line, folder_of(spec))
        except InputError as failure:
            errors.append(f"{spec.path}:{spec.position(line.span.start)[0]}: {failure}")
    return sources, errors
