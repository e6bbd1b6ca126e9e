"""Spreading logs and formulas over the cores."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from stlsmith import jit
from stlsmith.editor.verdicts import Outcome, check_run
from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal
from stlsmith.logic.tree import Node
from stlsmith.traces.sources import Source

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


def answers(tasks: list[Task]) -> Iterator[list[list[Outcome]] | InputError]:
    """For each task in turn, its formulas' outcomes, or the reason why its log cannot be read."""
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
