"""The requests behind the review walk and the import command."""

from dataclasses import dataclass
from pathlib import Path

from stlsmith.editor.edits import edits_between
from stlsmith.editor.evidence.solver_findings import show_examples
from stlsmith.editor.review import walk
from stlsmith.editor.review.import_edits import ImportAnswer, import_edits
from stlsmith.editor.writing.suggestions import confidence_text
from stlsmith.errors import InputError
from stlsmith.lsp.features.translating import translate
from stlsmith.lsp.server import FileParams, RequirementParams, Server
from stlsmith.lsp.snapshot import Snapshot
from stlsmith.lsp.wire import Json


@dataclass
class DraftParams(RequirementParams):
    formula: str | None = None  # to stand in for what is written


@dataclass
class DecisionParams(DraftParams):
    fingerprint: str = ""
    verify: str | None = None


@dataclass
class ImportParams(FileParams):
    document: str
    id_column: str | None = None
    text_column: str | None = None


def register(server: Server) -> None:
    async def draft_of(params: DraftParams) -> tuple[Snapshot, walk.Draft]:
        snapshot, index = await server.requirement(params)
        return snapshot, walk.drafted(server.files.workspace, snapshot.document, index, params.formula)

    @server.request("stlsmith/review/waiting", FileParams)
    async def waiting(params: FileParams) -> list[dict[str, object]]:
        document = (await server.files.settled(params.uri)).document
        if document.spec.dialect != "req":
            raise InputError("Only a .req file can record a review.")
        return [document.reference(each) for each in walk.waiting(document)]

    @server.request("stlsmith/review/drafts", RequirementParams)
    async def drafts(params: RequirementParams) -> Json:
        snapshot, index = await server.requirement(params)
        requirement = snapshot.document.spec.requirements[index]
        answer: Json = {
            "isWritten": bool(requirement.formula_text.strip()) or requirement.is_verified_otherwise,
            "canVerify": requirement.is_unwritten,
            "range": snapshot.range(requirement.formula_span or requirement.span),
            "drafts": [],
        }
        if requirement.english:
            translation = await translate(server, snapshot.document, requirement)
            others = [each for each in translation.candidates if each.formula != requirement.tree]
            answer["drafts"] = [{"formula": each.stl, "likelihood": confidence_text(each)} for each in others]
            answer["hint"] = translation.hint
        return answer

    @server.request("stlsmith/review/step", DraftParams)
    async def step(params: DraftParams) -> walk.Step:
        snapshot, draft = await draft_of(params)
        state = walk.state_text(snapshot.document, snapshot.document.spec.requirements[draft.number])
        return await server.checker.run(walk.step_of, *draft, state)

    @server.request("stlsmith/review/examples", DraftParams)
    async def examples(params: DraftParams) -> object:
        return await server.checker.run(show_examples, *(await draft_of(params))[1])

    @server.request("stlsmith/review/mend", DraftParams)
    async def mend(params: DraftParams) -> None:
        snapshot, draft = await draft_of(params)
        await server.apply(snapshot, edits_between(snapshot.text, draft.document.text))

    @server.request("stlsmith/review/decide", DecisionParams)
    async def decide(params: DecisionParams) -> None:
        snapshot, draft = await draft_of(params)
        await server.apply(snapshot, walk.decision_edits(snapshot.document, draft, params.fingerprint, params.verify))

    @server.request("stlsmith/import", ImportParams)
    async def import_document(params: ImportParams) -> ImportAnswer:
        snapshot, columns = server.snapshot(params.uri), (params.id_column, params.text_column)
        answer, edits = await server.checker.run(import_edits, snapshot.text, Path(params.document), *columns)
        await server.apply(snapshot, edits)
        return answer
