"""Learning formulas from the logs: `stlsmith/learn`, `stlsmith/stopLearning` and the action on `trace` lines."""

from dataclasses import dataclass, field

from lsprotocol import types

from stlsmith.editor.job import Job
from stlsmith.editor.learning import Answer, Choice, Task, append_requirement, learn_actions, run_learner
from stlsmith.errors import InputError
from stlsmith.learner.inputs import attached_sources, labelled_sources
from stlsmith.learner.result import Options
from stlsmith.logic.declarations import Scope
from stlsmith.lsp.server import Server

CLIENT_COMMAND, SERVER_COMMAND = "stlsmith.learn", "stlsmith.learnAndInsert"


@dataclass
class LearnParams:
    uri: str | None = None
    good: list[str] = field(default_factory=list)
    bad: list[str] = field(default_factory=list)


@dataclass
class NoParams:
    pass


def register(server: Server) -> None:
    running: dict[int, Job] = {}
    server.actions(
        lambda document, span: learn_actions(
            document, span, CLIENT_COMMAND if server.settings.client_commands else SERVER_COMMAND
        )
    )

    @server.request("stlsmith/learn", LearnParams)
    async def learn(params: LearnParams) -> Answer:
        if not (params.uri or params.good or params.bad):
            raise InputError("Choose some logs to learn from, or open a file with trace lines.")
        options, job = Options(timeout=server.settings.learn.timeout), Job()
        running[id(job)] = job
        try:
            document = (await server.settled(params.uri)).document if params.uri else None

            def work(job: Job) -> Answer:
                sources = labelled_sources(params.good, params.bad)
                if document and not sources:
                    sources = attached_sources(document.spec)
                return run_learner(Task(sources, document.scope if document else Scope(), options), job)

            return await server.run(work, title="Learning", job=job)
        finally:
            del running[id(job)]

    @server.request("stlsmith/stopLearning", NoParams)
    def stop(_: NoParams) -> None:
        for job in running.values():
            job.stop.set()

    @server.action_command(SERVER_COMMAND, LearnParams)
    async def learn_and_insert(params: LearnParams) -> None:
        if params.uri is None:
            raise InputError("Name the file to write the formula into.")
        answer = await learn(params)
        if answer.note:
            server.show(answer.note)
        if answer.alternatives and (choice := await _choose(server, answer)):
            snapshot = await server.settled(params.uri)
            await server.apply(snapshot, [append_requirement(snapshot.document, choice)])


async def _choose(server: Server, answer: Answer) -> Choice | None:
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
