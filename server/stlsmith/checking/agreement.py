"""What only all the logs of one requirement show together: unlike clocks, unlike units, and a word in none."""

from __future__ import annotations

from dataclasses import replace

from stlsmith.checking.outcomes import Outcome
from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import Diagnostic, warning
from stlsmith.logic.resolve import signals_meeting_bare_numbers
from stlsmith.logic.tree import Node
from stlsmith.logic.units.unit import same_unit
from stlsmith.monitor.modes import unseen_words
from stlsmith.spec import Requirement
from stlsmith.traces.time.time_columns import ROWS


def reconciled(requirement: Requirement, scope: Scope, outcomes: list[Outcome]) -> list[Outcome]:
    """The outcomes, with an error for each result that would rest on a guess."""
    checked = [each for each in outcomes if each.result is not None]
    if len(checked) < 2 or requirement.formula is None:
        return outcomes
    if message := _unlike_units(requirement.formula, scope, checked):
        return [each if each.result is None else replace(each, result=None, error=message) for each in outcomes]
    timed = next((each for each in checked if not _counts_rows(each)), None)
    return [
        replace(each, result=None, error=_unlike_clocks(each, timed))
        if timed and _counts_rows(each) and each.source.time != ROWS
        else each
        for each in outcomes
    ]


def unseen_modes(requirement: Requirement, outcomes: list[Outcome]) -> list[Diagnostic]:
    words = (word for each in outcomes if each.result is not None for word in each.result.mode_words)
    span = requirement.formula_span or requirement.span
    return [warning("unseen-mode", span, message) for message in unseen_words(words).values()]


def _counts_rows(outcome: Outcome) -> bool:
    return outcome.result is not None and outcome.result.time_unit == "rows"


def _unlike_clocks(untimed: Outcome, timed: Outcome) -> str:
    return (
        f"{untimed.source.name} has no time column, so it counts rows, while {timed.source.name} counts time. Name "
        'its column with --time COLUMN or `trace "…" time COLUMN`, or count rows on purpose with `time none`.'
    )


def _unlike_units(formula: Node, scope: Scope, outcomes: list[Outcome]) -> str | None:
    found: dict[str, dict[str, Outcome]] = {}
    for outcome in outcomes:
        for name, unit in outcome.units:
            found.setdefault(name, {}).setdefault(unit, outcome)
    for name, logs in found.items():
        first, *others = logs
        other = next((unit for unit in others if not same_unit(unit, first)), None)
        signal = scope.signals.get(name)
        if other and signal and signal.is_unit_from_logs and name in signals_meeting_bare_numbers(formula, scope):
            return (
                f"'{name}' is in {first} in {logs[first].trace} and in {other} in {logs[other].trace}, and meets a "
                f"number that has no unit. Declare which is meant, as in `signal {name}: real [{first}]`, or give the "
                "number its unit."
            )
    return None
