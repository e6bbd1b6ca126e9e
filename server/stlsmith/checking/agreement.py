"""What only all the logs of one requirement show together: unlike clocks, unlike units, and a word in none."""

import math
from dataclasses import replace

from stlsmith.checking.outcomes import Outcome
from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import Diagnostic, warning
from stlsmith.logic.resolve import resolve, signals_meeting_bare_numbers
from stlsmith.logic.tree import Node, bounds_of, walk
from stlsmith.logic.units.unit import same_unit
from stlsmith.monitor.values.modes import unseen_words
from stlsmith.spec import Requirement
from stlsmith.traces.time.time_columns import ROWS


def reconciled(requirement: Requirement, scope: Scope, outcomes: list[Outcome]) -> list[Outcome]:
    """The outcomes, with an error for each result that would rest on a guess."""
    checked = [each for each in outcomes if each.result is not None]
    if len(checked) < 2 or requirement.formula is None:
        return outcomes
    if message := _unlike_units(requirement.formula, scope, checked):
        return [each if each.result is None else replace(each, result=None, error=message) for each in outcomes]
    clocks: dict[str | None, Outcome] = {
        each.result.time_unit: each for each in reversed(checked) if each.result is not None
    }
    errors = (_unlike_clocks(each, clocks, requirement.formula, scope) for each in outcomes)
    return [replace(each, result=None, error=why) if why else each for each, why in zip(outcomes, errors, strict=True)]


def unseen_modes(requirement: Requirement, outcomes: list[Outcome]) -> list[Diagnostic]:
    words = (word for each in outcomes if each.result is not None for word in each.result.mode_words)
    span = requirement.formula_span or requirement.span
    return [warning("unseen-mode", span, message) for message in unseen_words(words).values()]


def _unlike_clocks(outcome: Outcome, clocks: dict[str | None, Outcome], formula: Node, scope: Scope) -> str | None:
    if outcome.result is None or len(clocks) < 2:
        return None
    unit, name, timed = outcome.result.time_unit, outcome.source.name, clocks.get("s") or clocks[None]
    if unit == "rows" and outcome.source.time != ROWS:
        return (
            f"{name} has no time column, so it counts rows, while {timed.source.name} counts time. Name "
            'its column with --time COLUMN or `trace "…" time COLUMN`, or count rows on purpose with `time none`.'
        )
    bounds = (bound.value for node in walk(resolve(formula, scope)) for bound in bounds_of(node))
    if unit is None and "s" in clocks and any(value not in (0, math.inf) for value in bounds):
        return (
            f"{name} does not state the unit of its time, while {timed.source.name} counts seconds. State it with "
            '--time-unit UNIT or `trace "…" time COLUMN [UNIT]`.'
        )
    return None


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
