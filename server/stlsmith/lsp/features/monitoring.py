"""Verdicts on the attached logs, and their plots."""

from dataclasses import dataclass

from stlsmith.editor.evidence.requirement_plot import plot_requirement
from stlsmith.editor.evidence.verdict_lenses import awaited_verdict, find_verdicts
from stlsmith.editor.offers import Findings
from stlsmith.lsp.open_files import Background
from stlsmith.lsp.server import RequirementParams, Server
from stlsmith.lsp.snapshot import Snapshot
from stlsmith.plot.figure import Plot
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Listener


@dataclass
class PlotParams(RequirementParams):
    trace: str | None = None
    start: float | None = None
    end: float | None = None
    width: int = 1000


def register(server: Server) -> None:
    async def check(document: Document, listener: Listener) -> Findings:
        return await server.in_checker(find_verdicts)(document, listener) if document.spec.traces else Findings()

    def redraw(snapshot: Snapshot) -> None:
        server.protocol.notify("stlsmith/plotChanged", {"uri": snapshot.uri})

    server.background(Background("Checking logs", check, 0.01, awaited_verdict, "stlsmith.showPlot", redraw))

    @server.request("stlsmith/plot", PlotParams)
    async def plot(params: PlotParams) -> Plot:
        (snapshot, index), view = await server.requirement(params), (params.start, params.end)
        return await server.checker.run(plot_requirement, snapshot.document, index, params.trace, view, params.width)
