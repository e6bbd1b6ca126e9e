"""Specification faults in the background, and the requests for examples and comparisons."""

from dataclasses import dataclass

from stlsmith.editor import analysis_examples as examples
from stlsmith.editor.analysis import known_faults, specification_faults
from stlsmith.editor.edits import set_formula
from stlsmith.editor.job import Job
from stlsmith.editor.results import Findings
from stlsmith.errors import InputError
from stlsmith.logic.printer import to_text
from stlsmith.logic.readback import explain
from stlsmith.lsp.server import Server
from stlsmith.lsp.translating import translate


@dataclass
class RequirementParams:
    uri: str
    id: str


def register(server: Server) -> None:
    server.background(
        lambda document, job: Findings(specification_faults(document, job)),
        delay=0.4,
        title="Analysing requirements",
        meanwhile_diagnostics=known_faults,
    )
    server.actions(
        lambda document, span: examples.example_actions(document, span) if server.settings.client_commands else ()
    )

    @server.request("stlsmith/examples", RequirementParams)
    async def show_examples(params: RequirementParams) -> object:
        document = (await server.settled(params.uri)).document
        formula = examples.formula_of(examples.requirement_named(document, params.id))

        def work(job: Job) -> object:
            from stlsmith.editor.plotting import plot_formula

            result = examples.examples_of(document, formula, job)
            shown = [
                {
                    "label": kind.capitalize(),
                    "plot": plot_formula(result.formula, example.table.as_trace(), f"{params.id}, {kind}"),
                    "csv": example.table.as_csv(),
                }
                for kind, example in result.found.items()
            ]
            return {"examples": shown, "note": result.note}

        return await server.run(work, title="Making examples")

    @server.request("stlsmith/compare", RequirementParams)
    async def compare(params: RequirementParams) -> object:
        snapshot = await server.settled(params.uri)
        document = snapshot.document
        requirement = examples.requirement_named(document, params.id)
        translation = await translate(server, document, requirement)
        readings = examples.rivals(requirement, [candidate.formula for candidate in translation.candidates])

        def work(job: Job) -> object:
            from stlsmith.editor.plotting import plot_formula

            difference = examples.difference_between(document, *readings, job)
            if (example := difference.example) is None:
                raise InputError(difference.summary)
            failing = difference.formulas[example.verdicts.index("fail")]
            choices = [
                {
                    "formula": to_text(reading),
                    "english": explain(reading, document.scope),
                    "verdict": verdict,
                    "edit": snapshot.workspace_edit([set_formula(document, requirement, to_text(reading))]),
                }
                for reading, verdict in zip(readings, example.verdicts, strict=True)
            ]
            plot = plot_formula(failing, example.table.as_trace(), params.id)
            return {"question": difference.summary, "plot": plot, "csv": example.table.as_csv(), "choices": choices}

        return await server.run(work, title="Comparing the readings")
