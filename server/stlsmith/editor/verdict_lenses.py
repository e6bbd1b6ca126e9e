"""The verdict above each requirement, and the plot behind it."""

from __future__ import annotations

import functools
import textwrap
from collections.abc import Hashable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from stlsmith.editor.document import Document
from stlsmith.editor.job import Job
from stlsmith.editor.logs import runs_of, source_version
from stlsmith.editor.memo import Memo, keep_only
from stlsmith.editor.plot import Plot, TraceVerdict
from stlsmith.editor.results import Command, Findings, Lens
from stlsmith.editor.verdicts import Outcome, check_run, tally, unreadable, worst_first
from stlsmith.errors import InputError
from stlsmith.logic.diagnostic import Diagnostic, error
from stlsmith.logic.resolve import resolve
from stlsmith.logic.tree import Node, Span
from stlsmith.spec import Requirement
from stlsmith.spec.model import Block
from stlsmith.traces.files import display_name
from stlsmith.traces.sources import Source, folder_of, sources_of
from stlsmith.traces.wording import duration_text, margin_text

if TYPE_CHECKING:
    from stlsmith.editor.plotting import Chart

_ICONS = {"fail": "✗", "error": "⚠", "inconclusive": "?", "pass": "✓", "untriggered": "○"}
_MOST_TOOLTIP_LINES = 20
_LONGEST_REASON = 240
_outcomes: Memo[tuple[Source, Hashable], dict[Block, list[Outcome]]] = Memo()
_lenses: Memo[Block, tuple[list[Outcome], Lens]] = Memo()


def find_verdicts(document: Document, job: Job) -> Findings:
    """Only what an edit or a changed log has touched is checked again."""
    if not document.spec.traces:
        return Findings()
    outcomes, diagnostics = _check(document, job)
    known = _known_lenses(document)
    lenses = []
    for requirement in job.each(_checkable(document)):
        own = outcomes[requirement.block]
        if requirement.block not in known or known[requirement.block][0] != own:
            known[requirement.block] = own, _lens(document, requirement, own)
        lenses.append(_placed(known[requirement.block][1], requirement))
        # A log that cannot be read at all is reported once, on its `trace` line.
        mismatch = next((each.error for each in own if each.error and each.is_readable), None)
        if mismatch and requirement.formula_span:
            diagnostics.append(error("trace", requirement.formula_span, mismatch))
    keep_only(known, outcomes)
    return Findings(diagnostics, lenses)


def lenses_meanwhile(document: Document) -> Iterator[Lens]:
    """The verdicts that an edit leaves valid, so that lenses do not flicker."""
    if document.spec.traces:
        known = _known_lenses(document) if document.is_settled else {}
        for requirement in _checkable(document):
            entry = known.get(requirement.block)
            yield _placed(entry[1], requirement) if entry else Lens(requirement.span, "checking…")


def plot_requirement(
    document: Document, id: str, trace: str | None, view: tuple[float | None, float | None], width: int, job: Job
) -> Plot:
    """On the named run, or else on the one that did worst."""
    requirement = next((each for each in document.spec.requirements if each.id == id), None)
    if requirement is None or requirement.formula is None:
        raise InputError(
            f"There is no requirement {id} any more." if not requirement else f"{id} has no valid formula."
        )
    own = _check(document, job, requirement)[0][requirement.block]
    if not own:
        raise InputError('No log is attached. Add a line such as trace "logs/*.csv".')
    chosen = next((each for each in own if _short_name(document, each) == trace), None) or worst_first(own)[0]
    if chosen.error:
        raise InputError(chosen.error)
    formula = resolve(requirement.formula, document.scope)
    signals = tuple(document.scope.signals.values())
    chart = _chart(formula, chosen.source, source_version(chosen.source), chosen.trace, signals)
    return replace(
        chart.plot(f"{id}: {requirement.english}" if requirement.english else id, *view, width),
        trace=_short_name(document, chosen),
        traces=[TraceVerdict(_short_name(document, each), each.verdict) for each in own],
    )


@functools.lru_cache(maxsize=1)
def _chart(formula: Node, source: Source, version: Hashable, name: str, signals: tuple) -> Chart:
    from stlsmith.editor.plotting import Chart

    for run in runs_of(source, {signal.name: signal for signal in signals}):
        if run.name == name:
            return Chart(formula, run)
    raise InputError(f"{name} is no longer in its file.")


def _check(
    document: Document, job: Job, only: Requirement | None = None
) -> tuple[dict[Block, list[Outcome]], list[Diagnostic]]:
    sources, diagnostics = _sources(document)
    requirements = [only] if only else _checkable(document)
    absent = [Outcome(Source(()), "missing log", None, None, each.message, is_readable=False) for each in diagnostics]
    outcomes = {requirement.block: list(absent) for requirement in requirements}
    table, versions = _outcomes.table(document), [(source, source_version(source)) for source in sources]
    for done, (source, version) in enumerate(versions):
        job.report(source.name, done / len(sources))
        known = table.setdefault((source, version), {})
        try:
            _check_source(document, source, [each for each in requirements if each.block not in known], known, job)
            found = {block: known.get(block, []) for block in outcomes}
        except InputError as failure:
            diagnostics.append(error("trace", sources[source], str(failure)))
            found = {block: [unreadable(source, failure)] for block in outcomes}
        for block, own in found.items():
            outcomes[block] += own
        if not only:
            keep_only(known, outcomes)
    keep_only(table, versions)
    return outcomes, diagnostics


def _check_source(
    document: Document, source: Source, requirements: list[Requirement], known: dict[Block, list[Outcome]], job: Job
) -> None:
    job.check()
    runs = runs_of(source, document.scope.signals) if requirements else []
    for requirement in requirements:
        assert requirement.formula is not None
        formula = resolve(requirement.formula, document.scope)
        known[requirement.block] = [check_run(formula, run, source) for run in job.each(runs)]


def _sources(document: Document) -> tuple[dict[Source, Span], list[Diagnostic]]:
    sources: dict[Source, Span] = {}
    diagnostics = []
    for line in document.spec.traces:
        try:
            sources |= dict.fromkeys(sources_of(line, folder_of(document.spec)), line.span)
        except InputError as failure:
            diagnostics.append(error("trace", line.span, str(failure)))
    return sources, diagnostics


def _checkable(document: Document) -> list[Requirement]:
    return [requirement for requirement in document.spec.requirements if requirement.formula is not None]


def _known_lenses(document: Document) -> dict[Block, tuple[list[Outcome], Lens]]:
    lines = tuple(line._replace(span=Span(0, 0)) for line in document.spec.traces)
    return _lenses.table(document, (lines, document.attachments and document.attachments.stamp))


def _lens(document: Document, requirement: Requirement, outcomes: list[Outcome]) -> Lens:
    ranked = worst_first(outcomes)
    worst, counted = ranked[0], [each.verdict for each in ranked if each.counts]
    parts = []
    if counted:
        share = f" on {counted.count(worst.verdict)} of {len(counted)} traces" if len(counted) > 1 else ""
        parts.append(f"{_ICONS[worst.verdict]} {worst.verdict}{share}")
        if others := tally([verdict for verdict in counted if verdict != worst.verdict and verdict != "pass"]):
            parts[0] += f" ({others})"
        if margin := margin_text(worst.robustness):
            parts.append(f"margin {margin}")
        if len(outcomes) == 1 and worst.result:
            parts.append(f"{duration_text(worst.result.duration, worst.result.time_unit)} read")
    if bad := [each.verdict for each in ranked if not each.counts]:
        parts.append(f"rejects {bad.count('fail')} of {len(bad)} bad")
    if counted and worst.verdict != "pass":
        parts.append(textwrap.shorten(worst.explanation, _LONGEST_REASON, placeholder=" …"))
    lines = [_tooltip_line(document, each) for each in ranked[:_MOST_TOOLTIP_LINES]]
    # VS Code would draw "$(name)" in a title as an icon.
    title = " · ".join(parts).replace("$(", "$\u200b(")
    return Lens(requirement.span, title, tooltip="\n".join(lines))


def _placed(lens: Lens, requirement: Requirement) -> Lens:
    return Lens(requirement.span, lens.title, Command("stlsmith.showPlot", {"id": requirement.id}), lens.tooltip)


def _tooltip_line(document: Document, outcome: Outcome) -> str:
    read = f" ({duration_text(outcome.result.duration, outcome.result.time_unit)})" if outcome.result else ""
    return f"{_short_name(document, outcome)}{read}: {outcome.verdict}. {outcome.explanation}".rstrip(". ")


def _short_name(document: Document, outcome: Outcome) -> str:
    """Relative to the file, as its `trace` lines are."""
    return " + ".join(part.removeprefix(_prefix(folder_of(document.spec))) for part in outcome.trace.split(" + "))


@functools.lru_cache(maxsize=32)
def _prefix(folder: Path) -> str:
    return display_name(folder) + "/"
