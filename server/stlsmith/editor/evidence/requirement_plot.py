"""The plot behind a requirement's verdict."""

from dataclasses import replace
from typing import NamedTuple

from stlsmith.checking.outcomes import worst_first
from stlsmith.checking.planning import check_attached
from stlsmith.editor.evidence.run_wording import short_name, violations_summary
from stlsmith.errors import InputError
from stlsmith.plot.figure import Plot, TraceVerdict
from stlsmith.workspace.document import Document, formula_of
from stlsmith.workspace.job import Job
from stlsmith.workspace.log_cache import source_version


class PlotQuery(NamedTuple):
    trace: str | None = None
    start: float | None = None
    end: float | None = None
    width: int = 1000
    violation: int | None = None  # which to go to, from 0


def plot_requirement(document: Document, index: int, query: PlotQuery, job: Job) -> Plot:
    """On the named run, or else on the one that did worst."""
    from stlsmith.plot.chart import Chart

    requirement = document.spec.requirements[index]
    formula_of(requirement)
    (checked,) = check_attached(document, job, requirement).checked
    if not (own := worst_first(checked.outcomes)):
        raise InputError('No log is attached. Add a line such as trace "logs/*.csv".')
    chosen = next((each for each in own if short_name(document, each) == query.trace), own[0])
    title, name = ": ".join(filter(None, (requirement.id, requirement.english))), short_name(document, chosen)
    traces = [TraceVerdict(short_name(document, each), each.verdict) for each in own]
    if chosen.error and len(own) == 1:
        raise InputError(chosen.error)
    if chosen.error:  # with the list, so that another log can be chosen
        return Plot(title, chosen.error, "", 0.0, 0.0, (0.0, 0.0), [], trace=name, traces=traces)
    subject = checked.formula, chosen.source, source_version(chosen.source), chosen.trace, document.scope.signals
    shown, chart = document.logs.on_show
    if shown != subject:
        if (run := next((run for run in document.logs.runs(chosen.source) if run.name == chosen.trace), None)) is None:
            raise InputError(f"{chosen.trace} is no longer in its file.")
        chart = Chart(checked.formula, run.in_units(document.scope.signals))
        document.logs.on_show = subject, chart
    plot = chart.plot(title, query.start, query.end, query.width, query.violation)
    return replace(
        plot, trace=name, traces=traces, summary=violations_summary(chosen), explanation=chosen.explanation_in_log
    )
