"""Heavy work in another process, where it neither slows a keystroke nor takes the server with it when it dies."""

import asyncio
import itertools
import pickle
import sys
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any, TypeVar

from stlsmith.errors import InputError
from stlsmith.lsp.worker_process import SIZE_BYTES, framed, recipe_of
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Listener

T = TypeVar("T")
_PROGRAM = "from stlsmith.lsp.worker_process import main; main()"


class WorkerDied(InputError):
    pass


class Worker:
    """Starts a process when one is first needed, and another when that has died."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._process: Process | None = None
        self._lanes: dict[Hashable, asyncio.Future[Any]] = {}

    async def run(
        self, function: Callable[..., T], *arguments: object, listener: Listener | None = None, lane: Hashable = None
    ) -> T:
        """`function(*arguments, job)`, tried once more if the process dies. Cancelling this stops the job.

        Calls of one function in the same lane take turns, so those cancelled while they wait never start.
        """
        with suppress(WorkerDied):
            return await self._attempt(function, arguments, listener, lane)
        return await self._attempt(function, arguments, listener, lane)

    async def close(self) -> None:
        if self._process:
            await self._process.close()

    async def _attempt(
        self, function: Callable[..., T], arguments: tuple[object, ...], listener: Listener | None, lane: Hashable
    ) -> T:
        while (earlier := self._lanes.get((function, lane))) and not earlier.done():
            await asyncio.wait([earlier])
        if self._process is None or self._process.has_ended:
            self._process = Process(self._name)
        answer = (process := self._process).call(function, arguments, listener)
        if lane is not None:
            self._lanes = {key: each for key, each in self._lanes.items() if not each.done()} | {
                (function, lane): answer
            }
        try:
            await asyncio.wait([answer])  # unlike a plain await, this leaves the lane taken until the job has ended
        finally:
            process.stop(answer)
        return answer.result()


class Process:
    """One life of a worker."""

    def __init__(self, name: str) -> None:
        self.has_ended = False
        self._name, self._numbers = name, itertools.count()
        self._calls: dict[int, tuple[asyncio.Future[Any], Listener | None]] = {}
        self._outbox: asyncio.Queue[bytes] = asyncio.Queue()
        self._life = asyncio.create_task(self._live())
        self._life.add_done_callback(self._fail_calls)

    def call(
        self, function: Callable[..., T], arguments: tuple[object, ...], listener: Listener | None
    ) -> asyncio.Future[T]:
        sent = [recipe_of(each) if isinstance(each, Document) else each for each in arguments]
        number, answer = next(self._numbers), asyncio.get_running_loop().create_future()
        self._outbox.put_nowait(framed((number, pickle.dumps((function, sent)))))
        answer.add_done_callback(lambda _: answer.exception())  # nobody may be waiting for a failure
        self._calls[number] = answer, listener
        return answer

    def stop(self, answer: asyncio.Future[Any]) -> None:
        """Asks the job to stop, if it is still running. It still answers."""
        for number, (own, _) in self._calls.items():
            if own is answer:
                self._outbox.put_nowait(framed((number, None)))

    async def close(self) -> None:
        if not self.has_ended:
            self.has_ended = True
            self._life.cancel()
        await asyncio.wait([self._life])

    async def _live(self) -> int:
        pipe = asyncio.subprocess.PIPE
        child = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-c", _PROGRAM, self._name, stdin=pipe, stdout=pipe
        )
        assert child.stdin and child.stdout
        sending = asyncio.create_task(self._send(child.stdin))
        try:
            while True:
                size = int.from_bytes(await child.stdout.readexactly(SIZE_BYTES))
                self._receive(*pickle.loads(await child.stdout.readexactly(size)))
        except asyncio.IncompleteReadError:
            pass
        except BaseException:
            with suppress(ProcessLookupError):
                child.kill()
            raise
        finally:
            self.has_ended = True
            sending.cancel()
            await child.communicate()
        return await child.wait()

    async def _send(self, pipe: asyncio.StreamWriter) -> None:
        while (frame := await self._outbox.get()) and not pipe.is_closing():
            pipe.write(frame)

    def _receive(self, number: int, kind: str, value: Any) -> None:
        answer, listener = self._calls[number] if kind == "progress" else self._calls.pop(number)
        if kind == "result":
            answer.set_result(value)
        elif kind == "error":
            answer.set_exception(value)
        elif listener:
            listener(*value)

    def _fail_calls(self, life: asyncio.Task[int]) -> None:
        self.has_ended = True
        cause = "stopped" if life.cancelled() else life.exception() or f"exit status {life.result()}"
        for answer, _ in self._calls.values():
            answer.set_exception(WorkerDied(f"The {self._name} ended unexpectedly ({cause}); see the server's log."))
        self._calls.clear()
