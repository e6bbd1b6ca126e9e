"""Verdicts on the attached logs: above each requirement, for a whole file, and as plots."""

from dataclasses import dataclass

from stlsmith.editor.evidence.file_results import file_results
from stlsmith.editor.evidence.requirement_plot import PlotQuery, plot_requirement
from stlsmith.editor.evidence.verdict_lenses import awaited_verdict, find_verdicts
from stlsmith.editor.offers import Findings
from stlsmith.lsp.closed_files import ClosedFiles
from stlsmith.lsp.open_files import Background
from stlsmith.lsp.server import FileParams, RequirementParams, Server, paced
from stlsmith.lsp.snapshot import Snapshot
from stlsmith.lsp.wire import Json, to_json
from stlsmith.plot.figure import Plot
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Listener


@dataclass
class PlotParams(RequirementParams):
    trace: str | None = None
    start: float | None = None
    end: float | None = None
    width: int = 1000
    violation: int | None = None


def register(server: Server) -> None:
    async def check(document: Document, listener: Listener) -> Findings:
        return await server.in_checker(find_verdicts)(document, listener) if document.spec.traces else Findings()

    def redraw(snapshot: Snapshot) -> None:
        server.results_changed(snapshot.uri)

    closed = ClosedFiles(server.results_changed)
    server.background(Background("Checking logs", check, 0.01, awaited_verdict, "stlsmith.showPlot", redraw))

    @server.request("stlsmith/plot", PlotParams)
    async def plot(params: PlotParams) -> Plot:
        closed.watch(snapshot := await server.files.settled(params.uri))
        index = snapshot.document.index_of(params.id, params.place)
        query = PlotQuery(params.trace, params.start, params.end, params.width, params.violation)
        return await server.checker.run(plot_requirement, snapshot.document, index, query)

    @server.request("stlsmith/results", FileParams)
    async def results(params: FileParams) -> Json:
        closed.watch(snapshot := await server.files.settled(params.uri))
        document = snapshot.document
        places = [
            {**document.reference(each), "range": snapshot.range(each.id_span or each.english_span or each.span)}
            async for each in paced(document.spec.requirements)
        ]
        found = await server.checker.run(file_results, document, lane=document.name)
        rows = [to_json(each) | place async for each, place in paced(zip(found, places, strict=True))]
        return {"version": snapshot.version, "requirements": rows}
