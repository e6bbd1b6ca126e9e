"""Running a check's tasks on a Dask cluster, whose workers read the logs and send back only the outcomes."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stlsmith.checking.executors import Answer, Executor, Task, batches, in_process
from stlsmith.errors import InputError, MachineError, MissingExtraError
from stlsmith.traces.log_files import USERS_FOLDER

if TYPE_CHECKING:
    from distributed import Client, Future

_BATCHES_AHEAD = 1000  # so that the scheduler's memory does not grow with the fleet
_SECONDS_BETWEEN_LOOKS = 1
_LOOKS_WITHOUT_WORKERS = 300  # a cluster that scales on demand takes minutes to start one


@contextmanager
def on_cluster(address: str) -> Iterator[Executor]:
    """Connects at once, so that a wrong address is reported before any log is opened."""
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError("--cluster needs the address of a Dask scheduler, such as tcp://scheduler:8786.")
    try:
        from distributed import Client
    except ModuleNotFoundError as failure:
        raise MissingExtraError(f"--cluster needs the package {failure.name}.", "cluster") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it logs tracebacks of what it also raises
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as failure:
        raise MachineError(f"No Dask scheduler answers at {address}: {failure}") from None
    with client:
        yield partial(_answers, client)


def _answers(client: Client, tasks: list[Task]) -> Iterator[Answer]:
    waiting: deque[tuple[list[Task], Future]] = deque()
    for batch in batches(tasks, max(sum(client.nthreads().values()), 1)):
        waiting.append((batch, _submit(client, batch)))
        if len(waiting) > _BATCHES_AHEAD:
            yield from _collect(client, *waiting.popleft())
    while waiting:
        yield from _collect(client, *waiting.popleft())


def _submit(client: Client, batch: list[Task]) -> Future:
    # In a `partial`, since Dask would search the formulas for tasks. Not pure, since the logs may have changed.
    return client.submit(partial(_answer_on_worker, batch, Path.cwd(), _release()), pure=False)


def _collect(client: Client, batch: list[Task], future: Future) -> Iterator[Answer]:
    """Dask repeats a lost worker's tasks. It gives up on one that kills several, which must not cost the others."""
    from distributed import KilledWorker

    try:
        _wait(client, future)
        yield from future.result()
    except KilledWorker:
        if len(batch) == 1:
            yield InputError(f"Each worker that checked {batch[0].source.name} died, perhaps for lack of memory.")
        else:
            for task in batch:
                yield from _collect(client, [task], _submit(client, [task]))
    except MachineError:
        raise
    except Exception as failure:  # whatever the network or a worker's own installation raises
        raise MachineError(f"The cluster could not finish the check: {type(failure).__name__}: {failure}") from None


def _wait(client: Client, future: Future) -> None:
    looks = 0
    while not future.done():
        try:
            future.exception(timeout=_SECONDS_BETWEEN_LOOKS)
        except TimeoutError:
            looks = 0 if client.nthreads() else looks + 1
            if looks >= _LOOKS_WITHOUT_WORKERS:
                raise MachineError("The cluster has no workers. Start some with `dask worker ADDRESS`.") from None


def _answer_on_worker(batch: list[Task], folder: Path, release: str) -> list[Answer]:
    if release != _release():
        raise MachineError(f"A worker has stlsmith {_release()}, and this is {release}. Install the same on both.")
    token = USERS_FOLDER.set(folder)
    try:
        return [_answer_from(folder, task) for task in batch]
    finally:
        USERS_FOLDER.reset(token)


def _answer_from(folder: Path, task: Task) -> Answer:
    """As if the worker ran in the user's folder."""
    source = task.source
    full: Any = {name: tuple(folder / path for path in getattr(source, name)) for name in ("paths", "databases")}
    answer = next(in_process([task._replace(source=replace(source, **full))]))
    if isinstance(answer, InputError):
        return answer
    return [[replace(outcome, source=source) for outcome in outcomes] for outcomes in answer]


def _release() -> str:
    from importlib.metadata import version

    return version("stlsmith")
