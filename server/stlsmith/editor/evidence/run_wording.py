"""How the editor names, orders and sums up the runs that a requirement was checked on."""

import re
from collections.abc import Sequence

from stlsmith.checking.outcomes import Outcome, worst_first
from stlsmith.traces.log_files import display_name
from stlsmith.traces.sources import folder_of
from stlsmith.traces.wording import time_text
from stlsmith.workspace.document import Document

_DIGITS = re.compile(r"[0-9]+")


def short_name(document: Document, outcome: Outcome) -> str:
    """A run's name, relative to the file as its `trace` lines are."""
    names = document.kept("folder")
    folder = names.get(None) or names.setdefault(None, display_name(folder_of(document.spec)) + "/")
    return " + ".join(part.removeprefix(folder) for part in outcome.trace.split(" + "))


def ranked(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Worst first, and among equals run_2 before run_10."""
    return worst_first(sorted(outcomes, key=lambda each: _DIGITS.sub(lambda number: number[0].zfill(20), each.trace)))


def violations_text(outcome: Outcome) -> str:
    """Such as "2 violations, 4.1 s in all, worst at 50 s"."""
    if (result := outcome.result) is None or result.first_violation is None:
        return ""
    unit, parts = result.time_unit, [f"{result.violations} violation{'s' * (result.violations != 1)}"]
    if total := float(f"{result.violation_time:.6g}"):
        parts.append(f"{time_text(total, unit)} in all" if unit == "s" else f"{total:g} {unit or 'log units'} in all")
    if result.worst_at is not None:
        own = outcome.start.text(result.worst_at)
        parts.append(f"worst at {time_text(result.worst_at, unit)}" + (f" ({own} in the log)" if own else ""))
    return ", ".join(parts)
