"""Checking many files against many logs. Each log is read once, and only for the columns that are used."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from stlsmith import jit
from stlsmith.editor.analysis import specification_faults
from stlsmith.editor.diagnostics import static_diagnostics
from stlsmith.editor.document import Document
from stlsmith.editor.job import Job
from stlsmith.editor.verdicts import Outcome, check_run, unreadable
from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal
from stlsmith.logic.resolve import resolve
from stlsmith.logic.tree import Node
from stlsmith.report.model import Checked, FileReport, Report
from stlsmith.spec import Spec, parse_spec, read_text
from stlsmith.traces.sources import Source, folder_of, signals_of, sources_of

# Small logs keep one interpreter busy, and need processes, which take a second to start. Long logs need only threads.
_CHECKS_WORTH_PROCESSES = 8000
_CHECKS_PER_READ = 15
_ROWS_WORTH_THREADS = 50_000
_ROWS_AT_ONCE = 20_000_000
_BYTES_IN_A_SMALL_LOG = 20_000_000


class Task(NamedTuple):
    """One log, and for each file that uses it, the file's signals and formulas."""

    source: Source
    files: list[tuple[dict[str, Signal], list[Node]]]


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
    for done, ((source, files), answer) in enumerate(zip(users.items(), _answers(tasks), strict=True), 1):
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


def _answers(tasks: list[Task]) -> Iterator[list[list[Outcome]] | InputError]:
    work = sum(_CHECKS_PER_READ + sum(len(formulas) for _, formulas in task.files) for task in tasks)
    workers = min(_cores(), len(tasks))
    if workers < 2 or work < _CHECKS_WORTH_PROCESSES or not all(_is_small(task.source) for task in tasks):
        yield from map(_answer, tasks)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        yield from pool.map(_answer, tasks, chunksize=max(1, min(len(tasks) // (4 * workers), 20)))


def _answer(task: Task) -> list[list[Outcome]] | InputError:
    """Each formula's outcomes, in the order of the task."""
    from concurrent.futures import ThreadPoolExecutor

    from stlsmith.monitor.checking import names_in
    from stlsmith.traces.labelled import load_runs

    try:
        names = {name for _, formulas in task.files for formula in formulas for name in names_in(formula)}
        with ThreadPoolExecutor(1) as pool:
            if not _is_small(task.source):
                pool.submit(jit.warm_up)
            runs = load_runs(task.source, names)
    except InputError as failure:
        return failure
    declared = [([run.in_units(signals) for run in runs], formulas) for signals, formulas in task.files]
    checks = [(formula, own_runs) for own_runs, formulas in declared for formula in formulas]

    def outcomes(index: int) -> list[Outcome]:
        formula, own_runs = checks[index]
        return [check_run(formula, run, task.source) for run in own_runs]

    rows = max(map(len, runs))
    workers = min(_cores(), _ROWS_AT_ONCE // rows) if rows >= _ROWS_WORTH_THREADS else 1
    if workers < 2:
        return list(map(outcomes, range(len(checks))))
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(outcomes, range(len(checks))))


def _is_small(source: Source) -> bool:
    return all(not path.is_file() or path.stat().st_size < _BYTES_IN_A_SMALL_LOG for path in source.paths)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else min(os.cpu_count() or 1, 60)
