"""Faults and drift in the background, and the requests for examples and comparisons."""

from stlsmith.editor.evidence import solver_findings as solver
from stlsmith.lsp.features.translating import translate
from stlsmith.lsp.open_files import Background
from stlsmith.lsp.server import RequirementParams, Server


def register(server: Server) -> None:
    server.background(Background("Comparing sentences and formulas", server.in_checker(solver.find_drift), delay=0.15))
    server.background(Background("Analysing requirements", server.in_checker(solver.find_faults), delay=0.4))
    server.actions(
        lambda document, span: solver.example_actions(document, span) if server.settings.client_commands else ()
    )

    @server.request("stlsmith/examples", RequirementParams)
    async def show_examples(params: RequirementParams) -> object:
        snapshot, index = await server.requirement(params)
        async with server.working("Making examples"):
            return await server.checker.run(solver.show_examples, snapshot.document, index)

    @server.request("stlsmith/compare", RequirementParams)
    async def compare(params: RequirementParams) -> object:
        snapshot, index = await server.requirement(params)
        document = snapshot.document
        async with server.working("Comparing the readings"):
            translation = await translate(server, document, document.spec.requirements[index])
            suggestions = [candidate.formula for candidate in translation.candidates]
            comparison = await server.checker.run(solver.compare_readings, document, index, suggestions)
        for choice in comparison["choices"]:
            choice["edit"] = snapshot.workspace_edit([choice["edit"]])
        return comparison
