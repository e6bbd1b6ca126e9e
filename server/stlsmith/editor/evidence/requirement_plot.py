"""The plot behind a requirement's verdict."""

from dataclasses import replace

from stlsmith.checking.outcomes import worst_first
from stlsmith.checking.planning import check_attached
from stlsmith.editor.evidence.verdict_lenses import short_name
from stlsmith.errors import InputError
from stlsmith.plot.figure import Plot, TraceVerdict
from stlsmith.workspace.document import Document, formula_of
from stlsmith.workspace.job import Job
from stlsmith.workspace.log_cache import source_version


def plot_requirement(
    document: Document, index: int, trace: str | None, view: tuple[float | None, float | None], width: int, job: Job
) -> Plot:
    """On the named run, or else on the one that did worst."""
    from stlsmith.plot.chart import Chart

    requirement = document.spec.requirements[index]
    formula_of(requirement)
    (checked,) = check_attached(document, job, requirement).checked
    if not (own := checked.outcomes):
        raise InputError('No log is attached. Add a line such as trace "logs/*.csv".')
    chosen = next((each for each in own if short_name(document, each) == trace), None) or worst_first(own)[0]
    if chosen.error:
        raise InputError(chosen.error)
    subject = checked.formula, chosen.source, source_version(chosen.source), chosen.trace, document.scope.signals
    shown, chart = document.logs.on_show
    if shown != subject:
        if (run := next((run for run in document.logs.runs(chosen.source) if run.name == chosen.trace), None)) is None:
            raise InputError(f"{chosen.trace} is no longer in its file.")
        chart = Chart(checked.formula, run.in_units(document.scope.signals))
        document.logs.on_show = subject, chart
    return replace(
        chart.plot(": ".join(filter(None, (requirement.id, requirement.english))), *view, width),
        trace=short_name(document, chosen),
        traces=[TraceVerdict(short_name(document, each), each.verdict) for each in own],
    )
