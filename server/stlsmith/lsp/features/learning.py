"""Learning from the logs: `stlsmith/learn`, `stlsmith/stopLearning` and the actions that learn and fill holes."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias, TypeVar

from lsprotocol import types

from stlsmith.editor.evidence import filled_holes as holes
from stlsmith.editor.evidence import learned_formulas as learned
from stlsmith.editor.evidence.filled_holes import Filling
from stlsmith.editor.evidence.learned_formulas import Choice, Choices
from stlsmith.errors import InputError
from stlsmith.learner.result import Options
from stlsmith.logic.declarations import Scope
from stlsmith.lsp.server import RequirementParams, Server
from stlsmith.lsp.snapshot import Snapshot
from stlsmith.lsp.wire import from_json
from stlsmith.lsp.worker import Process, WorkerDied
from stlsmith.spec import Requirement
from stlsmith.traces.sources import Source
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Job, Listener

CLIENT_COMMAND, SERVER_COMMAND = "stlsmith.learn", "stlsmith.learnAndInsert"
FILL_COMMAND, REWORD = "stlsmith.fillHoles", "Reword it"
_SECONDS_TO_FINISH = 20  # after a stop request
_REPORT_SECONDS = 0.05
T = TypeVar("T")
Option = TypeVar("Option", Choice, Filling)
Work: TypeAlias = Callable[[list[Source], Scope, Options, Job], T]


@dataclass
class LearnParams:
    uri: str | None = None
    good: list[str] = field(default_factory=list)
    bad: list[str] = field(default_factory=list)
    tree: bool = False


class _Asked(NamedTuple):
    snapshot: Snapshot
    requirement: Requirement


class _StoppedEarly(InputError):
    pass


def register(server: Server) -> None:
    stops: set[asyncio.Event] = set()
    server.actions(
        lambda document, span: learned.learn_actions(
            document, span, CLIENT_COMMAND if server.settings.client_commands else SERVER_COMMAND
        )
    )
    server.actions(lambda document, span: holes.fill_actions(document, span, FILL_COMMAND))

    async def run(work: Work[T], document: Document | None, params: LearnParams, template: str | None = None) -> T:
        options = Options(timeout=server.settings.learn.timeout, tree=params.tree, template=template)
        stops.add(stop := asyncio.Event())
        try:
            async with server.working("Learning", stop.set) as listener:
                sources = await asyncio.to_thread(learned.sources_to_learn, document, params.good, params.bad)
                return await _in_process(
                    work, sources, document.scope if document else Scope(), options, stop, listener
                )
        finally:
            stops.remove(stop)

    @server.request("stlsmith/learn", LearnParams)
    async def learn(params: LearnParams) -> Choices:
        if not (params.uri or params.good or params.bad):
            raise InputError("Choose some logs to learn from, or open a file with trace lines.")
        document = (await server.files.settled(params.uri)).document if params.uri else None
        try:
            return await run(learned.learn_choices, document, params)
        except _StoppedEarly as stopped:
            return Choices((), str(stopped))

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
            if answer.alternatives and (choice := await _choose(server, answer.alternatives, "Insert which formula?")):
                snapshot = await server.files.settled(params.uri)
                await server.apply(snapshot, [learned.append_requirement(snapshot.document, choice)])
        except InputError as error:
            server.show(str(error), types.MessageType.Error)

    @server.command(FILL_COMMAND)
    async def fill_holes(*arguments: Any) -> None:
        try:
            params = from_json(next(iter(arguments), None), RequirementParams)
            asked = await _incomplete(server, params)
            answer = await run(holes.fillings, asked.snapshot.document, LearnParams(), asked.requirement.formula_text)
            if answer.note:
                server.show(answer.note)
            if filling := await _choose(server, answer.alternatives, "Fill in which values?"):
                await _write(server, params, asked, filling)
        except InputError as error:
            server.show(str(error), types.MessageType.Error)


async def _incomplete(server: Server, params: RequirementParams) -> _Asked:
    snapshot, index = await server.requirement(params)
    requirement = snapshot.document.spec.requirements[index]
    if not requirement.is_incomplete:
        raise InputError(f"{requirement.id} has no holes to fill.")
    return _Asked(snapshot, requirement)


async def _write(server: Server, params: RequirementParams, asked: _Asked, filling: Filling) -> None:
    """Learning and choosing take a while, in which the rest of the file may be edited."""
    reworded = holes.sentence_edit(asked.snapshot.document, asked.requirement, filling)
    is_reworded = False
    if reworded and server.supports("window.show_message"):
        phrase = asked.snapshot.text[slice(*reworded.span)]
        question = f'Should the sentence say "{reworded.text}" in place of "{phrase}"?'
        is_reworded = await _ask(server, question, [REWORD, "Keep the sentence"]) == REWORD
    snapshot, requirement = await _incomplete(server, params)
    if requirement.formula_text != asked.requirement.formula_text:
        raise InputError("The formula changed in the meantime, so nothing was written. Try again.")
    reworded = holes.sentence_edit(snapshot.document, requirement, filling) if is_reworded else None
    await server.apply(snapshot, [*filter(None, [reworded]), *holes.formula_edits(requirement, filling)])


async def _in_process(
    work: Work[T], sources: list[Source], scope: Scope, options: Options, stop: asyncio.Event, listener: Listener
) -> T:
    """In a process of its own, which gives its memory back at the end and can be killed if it does not stop."""
    started, process, best = time.monotonic(), Process("learner"), [""]
    try:
        answer = process.call(work, (sources, scope, options), lambda message, _: best.append(message))
        listener("Starting; the first run also compiles the learner", None)
        while not answer.done() and not stop.is_set():
            if best[-1]:
                listener(best[-1], (time.monotonic() - started) / options.timeout)
            await asyncio.wait([answer], timeout=_REPORT_SECONDS)
        process.stop(answer)
        await asyncio.wait([answer], timeout=_SECONDS_TO_FINISH if best[-1] else 0)
    finally:
        await process.close()
    try:
        return answer.result()
    except WorkerDied as death:
        if stop.is_set():
            raise _StoppedEarly(f"Stopped before any formula had been checked. {best[-1]}".strip()) from None
        raise InputError(f"{death} {best[-1]}".strip()) from None


async def _choose(server: Server, alternatives: Sequence[Option], question: str) -> Option | None:
    """The user's choice where the editor can ask, else the recommended formula."""
    if len(alternatives) == 1 or not server.supports("window.show_message"):
        return alternatives[0]
    choices = {f"{choice.formula}  ({choice.errors} wrong)": choice for choice in alternatives}
    return choices.get(await _ask(server, f"{question} The first is recommended.", list(choices)) or "")


async def _ask(server: Server, question: str, answers: list[str]) -> str | None:
    items = [types.MessageActionItem(title) for title in answers]
    params = types.ShowMessageRequestParams(types.MessageType.Info, question, items)
    reply = await server.window_show_message_request_async(params)
    return reply.title if reply else None
