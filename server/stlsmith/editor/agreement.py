"""What only all the logs of one requirement show together: unlike clocks, unlike units, and a word in none."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from stlsmith.editor.verdicts import Outcome
from stlsmith.errors import InputError
from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import Diagnostic, warning
from stlsmith.logic.tree import Arithmetic, Compare, Name, Node, Number, Text, walk
from stlsmith.logic.units import convert, same_unit
from stlsmith.monitor.modes import unseen_words
from stlsmith.spec import Requirement
from stlsmith.traces.fields import ROWS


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
        if other and signal and signal.is_unit_from_logs and _meets_bare_number(name, formula, scope):
            return (
                f"'{name}' is in {first} in {logs[first].trace} and in {other} in {logs[other].trace}, and meets a "
                f"number that has no unit. Declare which is meant, as in `signal {name}: real [{first}]`, or give the "
                "number its unit."
            )
    return None


def _meets_bare_number(name: str, formula: Node, scope: Scope) -> bool:
    """Whether the signal is added to or compared with something that has no unit, so that its own unit decides."""
    for node in _expanded(formula, scope):
        if isinstance(node, Compare) or isinstance(node, Arithmetic) and node.op in "+-":
            for side, other in ((node.left, node.right), (node.right, node.left)):
                has_signal = any(part == Name(name) for part in _expanded(side, scope))
                if has_signal and _is_bare(other, scope) and not _is_scale_free(side, other, name, scope):
                    return True
    return False


def _expanded(node: Node, scope: Scope) -> Iterator[Node]:
    """Every part of the node and of the lets that it uses."""
    seen: set[str] = set()
    pending = [node]
    while pending:
        for part in walk(pending.pop()):
            yield part
            if isinstance(part, Name) and part.name in scope.lets and part.name not in seen:
                seen.add(part.name)
                pending.append(scope.lets[part.name])


def _is_bare(term: Node, scope: Scope) -> bool:
    return not any(isinstance(part, Text) or _unit(part, scope) for part in _expanded(term, scope))


def _unit(node: Node, scope: Scope) -> str | None:
    if isinstance(node, Name):
        named = scope.constants.get(node.name) or scope.signals.get(node.name)
        return named.unit if named else None
    return node.unit if isinstance(node, Number) else None


def _is_scale_free(side: Node, bare: Node, name: str, scope: Scope) -> bool:
    """Zero is zero in any unit but one of temperature, and a ratio of like quantities has no unit."""
    unit = scope.signals[name].unit or ""
    if bare == Number(0):
        return not _is_convertible(unit, "K")
    while isinstance(side, Name) and side.name in scope.lets:
        side = scope.lets[side.name]
    if not (isinstance(side, Arithmetic) and side.op == "/"):
        return False
    other = _unit(side.right if side.left == Name(name) else side.left, scope)
    return Name(name) in (side.left, side.right) and other is not None and _is_convertible(unit, other)


def _is_convertible(source: str, target: str) -> bool:
    try:
        convert(1.0, source, target)
    except InputError:
        return False
    return True
