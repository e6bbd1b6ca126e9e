"""Verdicts on the attached logs, and their plots."""

from dataclasses import dataclass, replace

from stlsmith.editor.document import Document
from stlsmith.editor.job import Job
from stlsmith.editor.plot import Plot
from stlsmith.editor.requirement_plot import plot_requirement
from stlsmith.editor.results import Findings, Lens
from stlsmith.editor.verdict_lenses import find_verdicts, lenses_meanwhile
from stlsmith.lsp.server import Server


@dataclass
class PlotParams:
    uri: str
    id: str
    trace: str | None = None
    start: float | None = None
    end: float | None = None
    width: int = 1000


def register(server: Server) -> None:
    def for_this_client(lens: Lens) -> Lens:
        return lens if server.settings.client_commands else replace(lens, command=None)

    def check(document: Document, job: Job) -> Findings:
        findings = find_verdicts(document, job)
        return replace(findings, lenses=[for_this_client(lens) for lens in findings.lenses])

    server.background(
        check,
        delay=0.01,
        title="Checking logs",
        meanwhile_lenses=lambda document: map(for_this_client, lenses_meanwhile(document)),
        on_done=lambda snapshot: server.notify("stlsmith/plotChanged", {"uri": snapshot.uri}),
    )

    @server.request("stlsmith/plot", PlotParams)
    async def plot(params: PlotParams) -> Plot:
        document, view = (await server.settled(params.uri)).document, (params.start, params.end)
        return await server.run(
            lambda job: plot_requirement(document, params.id, params.trace, view, params.width, job)
        )
