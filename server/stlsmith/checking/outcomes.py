"""One requirement's outcomes over many runs, as both the editor and the command line report them."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stlsmith.errors import InputError
from stlsmith.logic.tree import Node
from stlsmith.traces.log_files import Label
from stlsmith.traces.sources import Source
from stlsmith.traces.time.log_time import LogStart
from stlsmith.traces.wording import time_text

if TYPE_CHECKING:
    from stlsmith.monitor import Result
    from stlsmith.spec import TraceLine
    from stlsmith.traces.trace import Trace

WORST_FIRST = ("fail", "error", "inconclusive", "pass", "untriggered")


@dataclass(frozen=True, slots=True)
class Outcome:
    """A result, or else the reason why this run could not be checked."""

    source: Source
    trace: str
    label: Label | None
    result: Result | None
    error: str = ""
    is_readable: bool = True
    units: tuple[tuple[str, str], ...] = ()  # the formula's signals, and the units that this log states for them
    start: LogStart = LogStart()  # noqa: RUF009

    @property
    def verdict(self) -> str:
        return "error" if self.result is None else self.result.verdict

    @property
    def explanation(self) -> str:
        return self.error if self.result is None else self.result.explanation

    @property
    def explanation_in_log(self) -> str:
        """The explanation, and where its first moment is in a log whose clock does not start at zero."""
        result = self.result
        if result is None or not result.evidence or not (own := self.start.text(result.evidence[0])):
            return self.explanation
        return f"{self.explanation} ({time_text(result.evidence[0], result.time_unit)} is {own} in the log)"

    @property
    def robustness(self) -> float:
        return math.nan if self.result is None else self.result.robustness

    @property
    def counts(self) -> bool:
        """Runs marked bad are expected to fail."""
        return self.label != "bad" or self.result is None


def check_run(formula: Node, run: Trace, source: Source) -> Outcome:
    from stlsmith.monitor.bounds import Needs
    from stlsmith.monitor.entry_points import check_resolved

    names = Needs.of(formula).names
    try:
        run = run.narrowed(names)
        columns = ((name, run.columns.get(name)) for name in names)
        units = tuple((name, column.logged_unit) for name, column in columns if column and column.logged_unit)
        return Outcome(source, run.name, run.label, check_resolved(formula, run), units=units, start=run.clock.start)
    except InputError as failure:
        return Outcome(source, run.name, run.label, None, str(failure))


def unreadable(source: Source, failure: InputError) -> Outcome:
    return Outcome(source, source.name, source.label, None, str(failure), is_readable=False)


def absent(line: TraceLine, message: str) -> Outcome:
    """For a `trace` line whose logs are not there."""
    return Outcome(Source(()), " + ".join(line.patterns), line.label, None, message, is_readable=False)


def worst_first(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """The first outcome's verdict is the requirement's. So it is untriggered only if it is so on every run."""

    def rank(outcome: Outcome) -> tuple[bool, int, float, str]:
        margin = 0.0 if math.isnan(outcome.robustness) else outcome.robustness
        return not outcome.counts, WORST_FIRST.index(outcome.verdict), margin, natural_key(outcome.trace)

    return sorted(outcomes, key=rank)


def natural_key(name: str) -> str:
    """Puts run_2 before run_10."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), name)


def violations_text(result: Result | None) -> str:
    """Such as "2 violations, 4.1 s in all, worst at 50 s"."""
    if result is None or result.first_violation is None:
        return ""
    unit, parts = result.time_unit, [f"{result.violations} violation{'s' * (result.violations != 1)}"]
    if total := float(f"{result.violation_time:.6g}"):
        parts.append(f"{time_text(total, unit)} in all" if unit == "s" else f"{total:g} {unit or 'log units'} in all")
    if result.worst_at is not None:
        parts.append(f"worst at {time_text(result.worst_at, unit)}")
    return ", ".join(parts)


def tally(verdicts: Sequence[str]) -> str:
    """Such as "1 fail, 2 pass"."""
    counts = Counter(verdicts)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in WORST_FIRST if counts[verdict])
