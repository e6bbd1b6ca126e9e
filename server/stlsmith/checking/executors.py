"""The ways to run a check's tasks: here, in a pool of processes, or on logs that stay loaded."""

from __future__ import annotations

import gc
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from stlsmith import jit
from stlsmith.checking.outcomes import Outcome, check_run
from stlsmith.errors import InputError, MachineError
from stlsmith.logic.declarations import Signal
from stlsmith.logic.tree import Node
from stlsmith.traces.formats import format_of
from stlsmith.traces.names import columns_for
from stlsmith.traces.sources import Source
from stlsmith.workspace.job import Job
from stlsmith.workspace.log_cache import LogCache

if TYPE_CHECKING:
    from stlsmith.traces.trace import Trace

# Small logs keep one interpreter busy, and need processes, which take a second to start. Long logs need only threads.
_CHECKS_WORTH_PROCESSES = 8000
_CHECKS_PER_READ = 15
_LONGEST_BATCH = 20
_ROWS_WORTH_THREADS = 50_000
_ROWS_AT_ONCE = 20_000_000
_BYTES_IN_A_SMALL_LOG = 20_000_000


class Task(NamedTuple):
    """One log, and for each file that uses it, the file's signals and formulas."""

    source: Source
    files: list[tuple[dict[str, Signal], list[Node]]]


# The outcomes of each of a task's formulas, or the reason why its log cannot be read.
Answer: TypeAlias = Iterable[list[Outcome]] | InputError
# Answers the tasks in their order. Tasks can be pickled, and so can what `in_process` answers.
Executor: TypeAlias = Callable[[list[Task]], Iterable[Answer]]


def in_process(tasks: list[Task]) -> Iterator[Answer]:
    """Reads one log at a time, and only the columns that are used."""
    return map(_answer, tasks)


def on_kept_logs(logs: LogCache, job: Job) -> Executor:
    """For the editor. Each formula is checked as its answer is asked for, so a stopped job loses little."""

    def answer(task: Task) -> Answer:
        job.check()
        try:
            runs = logs.runs(task.source)
            runs[0].preload(_columns(task))
            checks = _checks(task, runs)
        except InputError as failure:
            return failure
        return ([check_run(formula, run, task.source) for run in job.each(runs)] for formula, runs in checks)

    return lambda tasks: map(answer, tasks)


def on_all_cores(tasks: list[Task]) -> Iterator[Answer]:
    """In a pool of processes, where the work is worth starting one."""
    work = sum(_CHECKS_PER_READ + sum(len(formulas) for _, formulas in task.files) for task in tasks)
    workers = min(_cores(), len(tasks))
    spared = work - work // max(workers, 1)
    if workers < 2 or spared < _CHECKS_WORTH_PROCESSES or not all(_is_small(task.source) for task in tasks):
        return in_process(tasks)
    return _in_processes(tasks, workers)


def batches(tasks: list[Task], workers: int) -> Iterator[list[Task]]:
    """Long enough to be worth sending, and enough of them to keep every worker busy."""
    size = max(1, min(len(tasks) // (4 * workers), _LONGEST_BATCH))
    return (tasks[at : at + size] for at in range(0, len(tasks), size))


def _in_processes(tasks: list[Task], workers: int) -> Iterator[Answer]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import active_children, get_context

    others = set(active_children())
    try:
        pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker, (gc.get_threshold(),))
    except (OSError, NotImplementedError):  # some containers have no semaphores
        yield from in_process(tasks)
        return
    with pool:
        try:
            # Not `pool.map`: it cancels what is left, and Python 3.11 then prints a traceback as the pool breaks.
            pending = [pool.submit(_answer_all, batch) for batch in batches(tasks, workers)]
            pool.submit(int)  # the pool only watches the worker that it started last once something wakes it
            for future in pending:
                yield from future.result()
        except BaseException as failure:
            for worker in set(active_children()) - others:
                worker.kill()
            if isinstance(failure, BrokenExecutor):
                raise MachineError("A worker process was killed, perhaps for lack of memory. Check again.") from None
            raise


def _start_worker(gc_thresholds: tuple[int, int, int]) -> None:
    os.environ.setdefault("POLARS_MAX_THREADS", "1")  # the other cores have workers of their own
    gc.set_threshold(*gc_thresholds)
    _follow_parent()


def _follow_parent() -> None:
    """A worker leaves Ctrl+C to its parent, and ends with it however that ends."""
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(2)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _answer_all(tasks: list[Task]) -> list[Answer]:
    return list(map(_answer, tasks))


def _answer(task: Task) -> Answer:
    from concurrent.futures import ThreadPoolExecutor

    from stlsmith.traces.loading import load_runs

    try:
        names = _columns(task)
        with ThreadPoolExecutor(1) as pool:
            # Other formats are read in part, so their size says nothing of the work to come.
            if not _is_small(task.source) and not any(format_of(path).extra for path in task.source.paths):
                pool.submit(jit.warm_up)
            runs = load_runs(task.source, names)
        checks = _checks(task, runs)
    except InputError as failure:
        return failure

    def outcomes(index: int) -> list[Outcome]:
        formula, own_runs = checks[index]
        return [check_run(formula, run, task.source) for run in own_runs]

    rows = max(map(len, runs))
    workers = min(_cores(), _ROWS_AT_ONCE // rows) if rows >= _ROWS_WORTH_THREADS else 1
    if workers < 2:
        return list(map(outcomes, range(len(checks))))
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(outcomes, range(len(checks))))


def _columns(task: Task) -> set[str]:
    from stlsmith.monitor.bounds import Needs

    return {
        column
        for signals, formulas in task.files
        for formula in formulas
        for column in columns_for(Needs.of(formula).names, signals)
    }


def _checks(task: Task, runs: list[Trace]) -> list[tuple[Node, list[Trace]]]:
    """Each formula, with the runs in the units that its file declares."""
    declared = [([run.in_units(signals) for run in runs], formulas) for signals, formulas in task.files]
    return [(formula, own_runs) for own_runs, formulas in declared for formula in formulas]


def _is_small(source: Source) -> bool:
    return all(not path.is_file() or path.stat().st_size < _BYTES_IN_A_SMALL_LOG for path in source.paths)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else min(os.cpu_count() or 1, 60)
