"""The verdict above each requirement."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from stlsmith.editor.agreement import unseen_modes
from stlsmith.editor.document import Document
from stlsmith.editor.job import Job
from stlsmith.editor.memo import Memo, keep_only
from stlsmith.editor.outcomes import check_attached, checkable, short_name
from stlsmith.editor.results import Command, Findings, Lens
from stlsmith.editor.verdicts import Outcome, tally, worst_first
from stlsmith.logic.diagnostic import error
from stlsmith.logic.tree import Span
from stlsmith.spec import Requirement
from stlsmith.spec.model import Block
from stlsmith.traces.wording import duration_text, margin_text

_ICONS = {"fail": "✗", "error": "⚠", "inconclusive": "?", "pass": "✓", "untriggered": "○"}
_MOST_TOOLTIP_LINES = 20
_LONGEST_REASON = 240
_lenses: Memo[Block, tuple[list[Outcome], Lens]] = Memo()


def find_verdicts(document: Document, job: Job) -> Findings:
    """Only what an edit or a changed log has touched is checked again."""
    if not document.spec.traces:
        return Findings()
    outcomes, diagnostics = check_attached(document, job)
    known = _known_lenses(document)
    lenses = []
    for requirement in job.each(checkable(document)):
        own = outcomes[requirement.block]
        if requirement.block not in known or known[requirement.block][0] != own:
            known[requirement.block] = own, _lens(document, requirement, own)
        lenses.append(_placed(known[requirement.block][1], requirement))
        # A log that cannot be read at all is reported once, on its `trace` line.
        mismatch = next((each.error for each in own if each.error and each.is_readable), None)
        if mismatch and requirement.formula_span:
            diagnostics.append(error("trace", requirement.formula_span, mismatch))
        diagnostics += unseen_modes(requirement, own)
    keep_only(known, outcomes)
    return Findings(diagnostics, lenses)


def lenses_meanwhile(document: Document) -> Iterator[Lens]:
    """The verdicts that an edit leaves valid, so that lenses do not flicker."""
    if document.spec.traces:
        known = _known_lenses(document) if document.is_settled else {}
        for requirement in checkable(document):
            entry = known.get(requirement.block)
            yield _placed(entry[1], requirement) if entry else Lens(requirement.span, "checking…")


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
        if len(outcomes) == 1 and worst.result is not None:
            parts.append(f"{duration_text(worst.result.duration, worst.result.time_unit)} read")
    if bad := [each.verdict for each in ranked if not each.counts]:
        parts.append(f"rejects {bad.count('fail')} of {len(bad)} bad")
    if counted and worst.explanation:
        parts.append(textwrap.shorten(worst.explanation, _LONGEST_REASON, placeholder=" …"))
    lines = [_tooltip_line(document, each) for each in ranked[:_MOST_TOOLTIP_LINES]]
    # VS Code would draw "$(name)" in a title as an icon.
    title = " · ".join(parts).replace("$(", "$\u200b(")
    return Lens(requirement.span, title, tooltip="\n".join(lines))


def _placed(lens: Lens, requirement: Requirement) -> Lens:
    return Lens(requirement.span, lens.title, Command("stlsmith.showPlot", {"id": requirement.id}), lens.tooltip)


def _tooltip_line(document: Document, outcome: Outcome) -> str:
    result = outcome.result
    read = "" if result is None else f" ({duration_text(result.duration, result.time_unit)})"
    return f"{short_name(document, outcome)}{read}: {outcome.verdict}. {outcome.explanation}".rstrip(". ")
