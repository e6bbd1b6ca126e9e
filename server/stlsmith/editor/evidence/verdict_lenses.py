"""The verdict above each requirement."""

import textwrap

from stlsmith.checking.outcomes import Outcome, tally, worst_first
from stlsmith.checking.planning import check_attached
from stlsmith.editor.evidence.run_wording import short_name, violations_summary
from stlsmith.editor.offers import Findings, Lens
from stlsmith.logic.diagnostic import error
from stlsmith.spec import Requirement
from stlsmith.traces.wording import duration_text, margin_text
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Job

_ICONS = {"fail": "✗", "error": "⚠", "inconclusive": "?", "pass": "✓", "untriggered": "○"}
_MOST_TOOLTIP_LINES = 20
_LONGEST_REASON = 240


def find_verdicts(document: Document, job: Job) -> Findings:
    file, known = check_attached(document, job), document.kept_by_block("lenses")
    indexes = {block: index for index, block in enumerate(document.requirements)}
    diagnostics, lenses = [*file.unread, *file.diagnostics], {}
    for checked in job.each(file.checked if document.spec.traces else ()):
        block, own = checked.requirement.block, checked.outcomes
        if not own:  # the only logs are other requirements' examples
            continue
        if (entry := known.get(block)) is None or entry[0] != own:
            entry = known[block] = own, _lens(document, own)
        lenses[indexes[block]] = entry[1]
        # A log that cannot be read at all is reported once, on its `trace` line.
        mismatch = next((each.error for each in own if each.error and each.is_readable), None)
        if mismatch and checked.requirement.formula_span:
            diagnostics.append(error("trace", checked.requirement.formula_span, mismatch))
    return Findings(diagnostics, lenses=lenses)


def awaited_verdict(document: Document, requirement: Requirement) -> Lens | None:
    return ("checking…", "") if document.spec.traces and requirement.formula is not None else None


def _lens(document: Document, outcomes: list[Outcome]) -> Lens:
    runs = worst_first(outcomes)
    worst, counted = runs[0], [each.verdict for each in runs if each.counts]
    parts = []
    if counted:
        share = f" on {counted.count(worst.verdict)} of {len(counted)} traces" if len(counted) > 1 else ""
        parts.append(f"{_ICONS[worst.verdict]} {worst.verdict}{share}")
        if others := tally([verdict for verdict in counted if verdict != worst.verdict and verdict != "pass"]):
            parts[0] += f" ({others})"
        if margin := margin_text(worst.robustness):
            parts.append(f"margin {margin}")
        if worst.result is not None and worst.result.violations > 1:
            parts.append(violations_summary(worst))
        if len(outcomes) == 1 and worst.result is not None:
            parts.append(f"{duration_text(worst.result.duration, worst.result.time_unit)} read")
    if bad := [each.verdict for each in runs if not each.counts]:
        parts.append(f"rejects {bad.count('fail')} of {len(bad)} bad")
    if counted and worst.explanation:
        parts.append(textwrap.shorten(worst.explanation_in_log, _LONGEST_REASON, placeholder=" …"))
    lines = [_tooltip_line(document, each) for each in runs[:_MOST_TOOLTIP_LINES]]
    if (unlisted := len(runs) - len(lines)) > 0:
        lines.append(f"… and {unlisted} more. Click to see them all.")
    # VS Code would draw "$(name)" in a title as an icon.
    title = " · ".join(parts).replace("$(", "$\u200b(")
    return title, "\n".join(lines)


def _tooltip_line(document: Document, outcome: Outcome) -> str:
    result = outcome.result
    read = "" if result is None else f" ({duration_text(result.duration, result.time_unit)})"
    return f"{short_name(document, outcome)}{read}: {outcome.verdict}. {outcome.explanation_in_log}".rstrip(". ")
