"""Constants become numbers, in the unit of the signal that they are compared with."""

from __future__ import annotations

from collections.abc import Iterator

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Constant, Scope
from stlsmith.logic.diagnostic import Diagnostic, FormulaError, error, quoted, warning
from stlsmith.logic.printer import number_text
from stlsmith.logic.tree import Abs, Arithmetic, Compare, Name, Negate, Node, Number, Shifted, map_children, walk
from stlsmith.logic.units import convert, same_unit


def with_constants(node: Node, scope: Scope, warnings: list[Diagnostic]) -> Node:
    """For a formula whose lets are already expanded."""
    if isinstance(node, Compare):
        return _substitute(node, scope, _converted(node, scope, warnings))
    if isinstance(node, Name):
        return _substitute(node, scope, {})
    return map_children(node, lambda child: with_constants(child, scope, warnings))


def mixed_units(comparison: Compare, scope: Scope) -> Diagnostic | None:
    """Signals are never converted, so adding or comparing them needs one unit. Its lets must not be circular."""
    signals = [scope.signals[name.name] for name, _ in _terms(comparison, scope) if name.name in scope.signals]
    units = [(signal.name, signal.unit) for signal in signals if signal.unit]
    for name, unit in units[1:]:
        if not same_unit(unit, units[0][1]):
            message = (
                f"{quoted(units[0][0])} is in {units[0][1]} and {quoted(name)} in {unit}, but their numbers are used "
                "as they are. Declare both in one unit, and the log's columns are converted."
            )
            return warning("unit-mismatch", comparison.span, message)
    return None


def _substitute(node: Node, scope: Scope, converted: dict[int, float]) -> Node:
    if isinstance(node, Name) and node.name in scope.constants:
        return Number(converted.get(id(node), scope.constants[node.name].value), span=node.span)
    return map_children(node, lambda child: _substitute(child, scope, converted))


def _converted(comparison: Compare, scope: Scope, warnings: list[Diagnostic]) -> dict[int, float]:
    """The value of each constant that has a unit to convert to, by the identity of its node."""
    names = [part for part in walk(comparison) if isinstance(part, Name)]
    measured = [name for name in names if name.name in scope.constants and scope.constants[name.name].unit]
    if not measured:
        return {}
    terms = list(_terms(comparison, scope))
    signal_terms = [(name, sign) for name, sign in terms if name.name not in scope.constants]
    constant_terms = [name for name, _ in terms if name.name in scope.constants and _unit(name, scope)]
    signal_units = [unit for name in names if name.name not in scope.constants and (unit := _unit(name, scope))]
    anchors = [name for name, _ in signal_terms] + ([] if signal_units else constant_terms)
    target = next(filter(None, (_unit(name, scope) for name in anchors)), None)
    converted = {}
    if target:
        is_calculation = any(isinstance(part, Arithmetic | Negate) for part in walk(comparison))
        is_level = len(signal_terms) == 1 and not is_calculation
        is_difference = bool(signal_terms) and sum(sign for _, sign in signal_terms) == 0
        for name in constant_terms:
            converted[id(name)] = _value_in(target, name, scope.constants[name.name], is_level, is_difference)
    for name in measured:
        constant = scope.constants[name.name]
        if id(name) not in converted and not any(same_unit(constant.unit or "", unit) for unit in signal_units):
            message = (
                f"{quoted(name.name)} counts as {number_text(constant.value)} here: its unit, {constant.unit}, is not "
                "converted beside a product or a quotient. If that number is right, declare it without a unit."
            )
            warnings.append(warning("unit-mismatch", name.span, message))
    return converted


def _value_in(target: str, name: Name, constant: Constant, is_level: bool, is_difference: bool) -> float:
    source = constant.unit or target
    try:
        # Between °C, °F and K, a level and a difference convert differently.
        if not is_level and not is_difference and convert(0.0, source, target) != 0:
            raise InputError("It could be a temperature or a difference of temperatures.")
        return convert(float(constant.value), source, target, is_difference=is_difference)
    except InputError as failure:
        message = f"{quoted(name.name)} is in {source}. {failure} Declare it in {target}."
        raise FormulaError([error("unit-mismatch", name.span, message)]) from None


def _terms(node: Node, scope: Scope, sign: int = 1) -> Iterator[tuple[Name, int]]:
    """The names that are added, subtracted or compared, and so share a unit, each with its sign."""
    match node:
        # A condition has no unit, and may use its own name as a mode: `let idle = mode == idle`.
        case Name(name) if name in scope.lets and not isinstance(scope.lets[name], Compare):
            yield from _terms(scope.lets[name], scope, sign)
        case Name():
            yield node, sign
        case Abs(operand) | Shifted(operand):
            yield from _terms(operand, scope, sign)
        case Negate(operand):
            yield from _terms(operand, scope, -sign)
        case Compare(op, left, right) | Arithmetic("+" | "-" as op, left, right):
            yield from _terms(left, scope, sign)
            yield from _terms(right, scope, sign if op == "+" else -sign)
        case Arithmetic(op, left, right):
            # `0.9 * v_max` is still a speed, whereas `3.6 * speed` may be a conversion by hand.
            for factor, scaled in [(right, left), (left, right)][: 2 if op == "*" else 1]:
                if _is_plain_number(factor, scope):
                    yield from (term for term in _terms(scaled, scope, sign) if term[0].name in scope.constants)
                    break


def _is_plain_number(node: Node, scope: Scope) -> bool:
    names = (part.name for part in walk(node) if isinstance(part, Name))
    return all(name in scope.constants and not scope.constants[name].unit for name in names)


def _unit(name: Name, scope: Scope) -> str | None:
    declared = scope.constants.get(name.name) or scope.signals.get(name.name)
    return declared.unit if declared else None
