"""Learning formulas from the logs: `stlsmith/learn`, `stlsmith/stopLearning` and the action on `trace` lines."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Any

from lsprotocol import types

from stlsmith.editor.evidence import learned_formulas as learned
from stlsmith.editor.evidence.learned_formulas import Choice, Choices
from stlsmith.errors import InputError
from stlsmith.logic.declarations import Scope
from stlsmith.lsp.server import Server
from stlsmith.lsp.wire import from_json
from stlsmith.lsp.worker import Process, WorkerDied
from stlsmith.workspace.job import Listener

CLIENT_COMMAND, SERVER_COMMAND = "stlsmith.learn", "stlsmith.learnAndInsert"
_SECONDS_TO_FINISH = 20  # after a stop request
_REPORT_SECONDS = 0.05


@dataclass
class LearnParams:
    uri: str | None = None
    good: list[str] = field(default_factory=list)
    bad: list[str] = field(default_factory=list)


def register(server: Server) -> None:
    stops: set[asyncio.Event] = set()
    server.actions(
        lambda document, span: learned.learn_actions(
            document, span, CLIENT_COMMAND if server.settings.client_commands else SERVER_COMMAND
        )
    )

    @server.request("stlsmith/learn", LearnParams)
    async def learn(params: LearnParams) -> Choices:
        if not (params.uri or params.good or params.bad):
            raise InputError("Choose some logs to learn from, or open a file with trace lines.")
        stops.add(stop := asyncio.Event())
        try:
            async with server.working("Learning", stop.set) as listener:
                return await _learn(server, params, stop, listener)
        finally:
            stops.remove(stop)

    @server.standard("stlsmith/stopLearning")
    def stop_all(_: object) -> None:
        for stop in stops:
            stop.set()

    @server.command(SERVER_COMMAND)
    async def learn_and_insert(*arguments: Any) -> None:
        try:
            params = from_json(next(iter(arguments), None), LearnParams)
            if params.uri is None:
                raise InputError("Name the file to write the formula into.")
            answer = await learn(params)
            if answer.note:
                server.show(answer.note)
            if answer.alternatives and (choice := await _choose(server, answer)):
                snapshot = await server.files.settled(params.uri)
                await server.apply(snapshot, [learned.append_requirement(snapshot.document, choice)])
        except InputError as error:
            server.show(str(error), types.MessageType.Error)


async def _learn(server: Server, params: LearnParams, stop: asyncio.Event, listener: Listener) -> Choices:
    """In a process of its own, which gives its memory back at the end and can be killed if it does not stop."""
    document = (await server.files.settled(params.uri)).document if params.uri else None
    sources = await asyncio.to_thread(learned.sources_to_learn, document, params.good, params.bad)
    timeout, started, process, best = server.settings.learn.timeout, time.monotonic(), Process("learner"), [""]
    try:
        arguments = sources, document.scope if document else Scope(), timeout
        answer = process.call(learned.learn_choices, arguments, lambda message, _: best.append(message))
        listener("Starting; the first run also compiles the learner", None)
        while not answer.done() and not stop.is_set():
            if best[-1]:
                listener(best[-1], (time.monotonic() - started) / timeout)
            await asyncio.wait([answer], timeout=_REPORT_SECONDS)
        process.stop(answer)
        await asyncio.wait([answer], timeout=_SECONDS_TO_FINISH if best[-1] else 0)
    finally:
        await process.close()
    try:
        return answer.result()
    except WorkerDied as death:
        if stop.is_set():
            return Choices((), f"Stopped before any formula had been checked. {best[-1]}".strip())
        raise InputError(f"{death} {best[-1]}".strip()) from None


async def _choose(server: Server, answer: Choices) -> Choice | None:
    """The user's choice where the editor can ask, else the recommended formula."""
    if len(answer.alternatives) == 1 or not server.supports("window.show_message"):
        return answer.alternatives[0]
    choices = {f"{choice.formula}  ({choice.errors} wrong)": choice for choice in answer.alternatives}
    items = [types.MessageActionItem(title) for title in choices]
    question = types.ShowMessageRequestParams(
        types.MessageType.Info, "Insert which formula? The first is recommended.", items
    )
    reply = await server.window_show_message_request_async(question)
    return choices.get(reply.title) if reply else None
