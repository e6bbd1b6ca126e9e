"""Results as rows of text, and as a table for the terminal."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from stlsmith.checking.outcomes import Outcome, tally, violations_text, worst_first
from stlsmith.checking.verdicts import FileReport, RequirementReport
from stlsmith.traces.wording import duration_text, margin_text

_MOST_ROWS = 12  # for one requirement


class Row(NamedTuple):
    requirement: str
    trace: str
    read: str
    verdict: str
    margin: str
    explanation: str


HEADINGS = Row("Requirement", "Trace", "Read", "Verdict", "Margin", "Why")


def row_of(checked: RequirementReport, outcome: Outcome) -> Row:
    result, why = outcome.result, outcome.explanation_in_log
    if result is not None and result.violations > 1:
        why += f"; {violations_text(result)}"
    return Row(
        checked.requirement.id,
        outcome.trace + (" (bad)" if outcome.label == "bad" else ""),
        duration_text(result.duration, result.time_unit) if result is not None else "",
        outcome.verdict,
        margin_text(outcome.robustness),
        why,
    )


def table_lines(
    file: FileReport, clean: Callable[[str], str], paint: Callable[[str, str], str], show_all: bool
) -> Iterator[str]:
    """`clean` makes text safe to print, and `paint` colours a cell for its verdict. Errors are not spelled out here."""
    rows = [HEADINGS, *(row for checked in file.checked for row in _rows(checked, show_all))]
    if len(rows) > 1:
        widths = [max(len(row[place]) for row in rows if row.verdict) for place in range(len(HEADINGS) - 1)]
        for row in rows:
            cells = [clean(cell).ljust(width) for cell, width in zip(row, widths, strict=False)]
            cells[3] = paint(cells[3], row.verdict)
            yield "  ".join([*cells, "" if row.verdict == "error" else clean(row.explanation)]).rstrip()


def _rows(checked: RequirementReport, show_all: bool) -> list[Row]:
    if show_all or len(checked.outcomes) <= _MOST_ROWS:
        return [row_of(checked, outcome) for outcome in checked.outcomes]
    ranked = worst_first(checked.outcomes)
    rest = tally([outcome.verdict for outcome in ranked[_MOST_ROWS - 1 :]])
    more = Row(checked.requirement.id, f"and {rest}; --all lists them", "", "", "", "")
    return [*(row_of(checked, outcome) for outcome in ranked[: _MOST_ROWS - 1]), more]
