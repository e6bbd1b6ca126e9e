"""The plots of the HTML report."""

from collections.abc import Iterator

from stlsmith.checking.outcomes import Outcome, worst_first
from stlsmith.checking.verdicts import FileReport, RequirementReport
from stlsmith.errors import InputError
from stlsmith.plot.svg import WIDTH, to_svg
from stlsmith.report.markup import tag
from stlsmith.traces.sources import Source

MOST_PLOTS = 200  # for one file
_MOST_EACH = 3
LEGEND = (
    '<p class="legend">In plots: <i class="signal"></i> signal <i class="threshold"></i> limit '
    '<i class="violation"></i> violation. Bars show where each part of the formula is '
    '<i class="true"></i> true, <i class="false"></i> false or <i class="unknown"></i> unknown.</p>'
)
_Wanted = tuple[int, int, RequirementReport, Outcome]


def figures(file: FileReport, ranked: list[RequirementReport]) -> list[list[str]]:
    """For each requirement: its worst run, and the next few if they failed too. Logs are read one at a time."""
    every = [
        (rank, index, checked, outcome)
        for index, checked in enumerate(ranked)
        for rank, outcome in enumerate(_worth_plotting(checked))
    ]
    wanted: dict[Source, list[_Wanted]] = {}
    for each in sorted(every, key=lambda each: each[:2])[:MOST_PLOTS]:
        wanted.setdefault(each[3].source, []).append(each)
    drawn: list[list[str]] = [[] for _ in ranked]
    for _, index, figure in sorted(each for source, own in wanted.items() for each in _draw(file, source, own)):
        drawn[index].append(figure)
    return drawn


def _worth_plotting(checked: RequirementReport) -> list[Outcome]:
    ranked = [outcome for outcome in worst_first(checked.outcomes) if outcome.result is not None][:_MOST_EACH]
    return ranked[:1] + [outcome for outcome in ranked[1:] if outcome.verdict == "fail" and outcome.counts]


def _draw(file: FileReport, source: Source, wanted: list[_Wanted]) -> Iterator[tuple[int, int, str]]:
    from stlsmith.monitor.obligations import names_in
    from stlsmith.plot.chart import Chart
    from stlsmith.traces.loading import load_runs
    from stlsmith.traces.names import columns_for

    signals = file.document.scope.signals
    names = {name for _, _, checked, _ in wanted for name in names_in(checked.formula)}
    runs = {run.name: run for run in load_runs(source, columns_for(names, signals))}
    for rank, index, checked, outcome in wanted:
        if outcome.trace not in runs:
            raise InputError(f"{source.name} changed while it was being checked. Check again.")
        run = runs[outcome.trace].in_units(signals)
        chart = Chart(checked.formula, run)
        first, last = (0.0, run.clock.duration) if chart.result.violations > 1 else (None, None)
        plot = chart.plot(checked.requirement.id, first, last, WIDTH)
        start = outcome.start.text(0)
        caption = tag("figcaption", outcome.trace + (f", in which time 0 is {start}" if start else ""))
        yield rank, index, f"<figure>{caption}{to_svg(plot)}</figure>"
