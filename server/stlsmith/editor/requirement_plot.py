"""The plot behind a requirement's verdict."""

from __future__ import annotations

import functools
from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING

from stlsmith.editor.document import Document
from stlsmith.editor.job import Job
from stlsmith.editor.logs import runs_of, source_version
from stlsmith.editor.outcomes import check_attached, short_name
from stlsmith.editor.plot import Plot, TraceVerdict
from stlsmith.editor.verdicts import worst_first
from stlsmith.errors import InputError
from stlsmith.logic.resolve import resolve
from stlsmith.logic.tree import Node
from stlsmith.traces.sources import Source

if TYPE_CHECKING:
    from stlsmith.editor.plotting import Chart


def plot_requirement(
    document: Document, id: str, trace: str | None, view: tuple[float | None, float | None], width: int, job: Job
) -> Plot:
    """On the named run, or else on the one that did worst."""
    requirement = document.spec.requirement(id)
    if requirement is None or requirement.formula is None:
        raise InputError(
            f"There is no requirement {id} any more." if not requirement else f"{id} has no valid formula."
        )
    own = check_attached(document, job, requirement)[0][requirement.block]
    if not own:
        raise InputError('No log is attached. Add a line such as trace "logs/*.csv".')
    chosen = next((each for each in own if short_name(document, each) == trace), None) or worst_first(own)[0]
    if chosen.error:
        raise InputError(chosen.error)
    formula = resolve(requirement.formula, document.scope)
    signals = tuple(document.scope.signals.values())
    chart = _chart(formula, chosen.source, source_version(chosen.source), chosen.trace, signals)
    return replace(
        chart.plot(f"{id}: {requirement.english}" if requirement.english else id, *view, width),
        trace=short_name(document, chosen),
        traces=[TraceVerdict(short_name(document, each), each.verdict) for each in own],
    )


@functools.lru_cache(maxsize=1)
def _chart(formula: Node, source: Source, version: Hashable, name: str, signals: tuple) -> Chart:
    from stlsmith.editor.plotting import Chart

    for run in runs_of(source, {signal.name: signal for signal in signals}):
        if run.name == name:
            return Chart(formula, run)
    raise InputError(f"{name} is no longer in its file.")
