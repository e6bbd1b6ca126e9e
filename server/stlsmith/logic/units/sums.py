"""Bringing the terms of one sum or comparison into one unit."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from stlsmith.logic.diagnostic import Fix, insertion
from stlsmith.logic.tree import SECONDS_PER_UNIT, Arithmetic, ArithmeticOp, Call, Name, Node, Number, Span
from stlsmith.logic.units.shares import with_shares_settled
from stlsmith.logic.units.temperatures import levels_among
from stlsmith.logic.units.terms import Term, UnitError
from stlsmith.logic.units.unit import ANGLE, ONE, THERMOMETERS, TIME, Unit, rescaled

_HIDDEN_TIMES = {"rpm": ("min", -1), **{f"{prefix}Wh": ("h", 1) for prefix in ("", "m", "k", "M", "G")}}
_BY_HAND = 0.01  # how closely people round a conversion factor


class Assumption(NamedTuple):
    """A signal of unknown unit meets a quantity, and so is taken to be in its unit."""

    signal: str
    unit: Unit
    is_alone: bool  # the only signal there, so not part of a difference
    span: Span


@dataclass
class UnitNotes:
    assumptions: list[Assumption] = field(default_factory=list)
    beside_bare_numbers: set[str] = field(default_factory=set)  # signals whose unit gives those a meaning
    bare_values: dict[Span, float] = field(default_factory=dict)  # what could be written for a number with a unit


class Agreed(NamedTuple):
    nodes: list[Node]  # for the terms, in order
    whole: Term  # the sum's unit and what else holds of it


class _Lender(NamedTuple):
    """The terms within one addition that could lend their unit to a term with none."""

    first: Term
    units: list[Unit]
    signals: frozenset[str]
    is_mixed: bool


def agree(terms: list[Term], findings: UnitNotes, *, is_factor: bool) -> Agreed:
    """Converts to the unit of the first signal, or else of the first constant or product."""
    terms = with_shares_settled(terms, is_factor=is_factor)
    anchor = _anchor(terms)
    if anchor is None or anchor.unit is None:
        nodes = [_left_alone(term, None) for term in terms]
        return Agreed(nodes, replace(terms[0], unit=None, is_open=any(term.is_open for term in terms)))
    target = anchor.unit if is_factor and len(terms) == 1 else _natural_unit(anchor)
    units = {n: term.unit for n, term in enumerate(terms) if term.unit and _is_measured(term, anchor, target)}
    lenders = _lenders([terms[n] for n in units if terms[n].is_signal] or [terms[n] for n in units])
    # A bare number is in the unit of the signals that it is nearest to.
    nearest = [next(lenders[each] for each in (*reversed(term.place.sums), 0) if each in lenders) for term in terms]
    is_alone = sum(term.is_signal for term in terms) == 1
    for n, term in enumerate(terms):
        if term.is_bare:
            units[n] = _borrowed_unit(term, nearest[n], findings)
        elif n not in units:
            _assume(term, lenders[0], target, is_alone, findings)
    levels = levels_among(terms, [units.get(n, target) for n in range(len(terms))], target, is_factor=is_factor)
    nodes = []
    for n, term in enumerate(terms):
        if n not in units:
            nodes.append(_rescaled(_left_alone(term, anchor), _time_scale(term.time_power, target), 0))
            continue
        if term.is_bare and n in levels and any(unit.offset_to(units[n]) for unit in nearest[n].units):
            raise _unit_wanted(term, nearest[n])
        _note_bare_value(term, nearest[n], n in levels, is_factor, findings)
        nodes.append(_converted(term, units[n], anchor, target, n in levels, len(terms) == 2))
    whole = lenders[0]
    is_mixed = whole.is_mixed or len(terms) > 1 and whole.units[0].scale_to(target) != 1
    is_mixed |= len(terms) == 1 and anchor.is_mixed
    return Agreed(nodes, replace(anchor, unit=target, signals=whole.signals, is_mixed=is_mixed))


def in_unit(term: Term, unit: Unit) -> Node:
    """For a term whose unit measures the same, and is no temperature."""
    assert term.unit is not None
    return _converted(term, term.unit, term, unit, is_level=False, is_limit=False)


def _time_scale(power: int, target: Unit) -> float:
    """The rate of a signal of unknown unit, beside K/min, is that of kelvins. But it is per second, not per minute."""
    powers = [
        *target.powers,
        *(
            (_HIDDEN_TIMES[name][0], _HIDDEN_TIMES[name][1] * own)
            for name, own in target.powers
            if name in _HIDDEN_TIMES
        ),
    ]
    times = [SECONDS_PER_UNIT[name] for name, own in powers if name in SECONDS_PER_UNIT and own * power > 0]
    return float(min(times) ** -power) if times and 1 not in times else 1.0


def _anchor(terms: list[Term]) -> Term | None:
    with_units = [term for term in terms if term.unit is not None]
    closed = [term for term in with_units if not term.is_open]
    if signals := [term for term in closed if term.signals]:
        # A product such as `gap / speed` reads best in the unit of its limit.
        return next((term for term in (*signals, *closed) if not term.is_product), signals[0])
    # In `gain * v < 30 [km/h]`, a gain of unknown unit can only be a plain number.
    for term in with_units:
        if term.is_open and term.unit and not any(term.unit.obstacle(other.unit or ONE) for other in closed[:1]):
            return term
    # So does an angle that a function gives, which in radians would miss a tie with a round number of degrees.
    return next(
        (term for term in closed if not (term.is_product and isinstance(term.written, Call))), next(iter(closed), None)
    )


def _natural_unit(term: Term) -> Unit:
    """That of a bare number beside it: `v / w` is a plain number, and `load * p_max` a power, not %*W."""
    assert term.unit is not None
    if not term.is_product or len(term.unit.powers) == 1 and term.unit.powers[0][1] == 1:
        return term.unit
    shares = term.unit.shares
    rest = term.unit / shares
    if all(root == ANGLE and term.has_radius and len(rest.powers) > 1 for root, _ in rest.dimension):
        return shares.parts[0] if sum(power for _, power in shares.powers) > 0 else ONE
    return rest if any(power > 0 for _, power in rest.powers) else term.unit


def _is_measured(term: Term, anchor: Term, target: Unit) -> bool:
    """Whether the term has a unit to convert from."""
    if term.unit is None:
        return False
    obstacle = term.unit.obstacle(target, ignores_angles=term.has_radius or anchor.has_radius)
    if obstacle and not term.is_open:
        message = f"Cannot convert {_described(term)} to the unit of {_described(anchor)}: {obstacle}."
        raise term.mismatch(message, is_certain=True)
    return not obstacle


def _described(term: Term) -> str:
    unit = _natural_unit(term)
    return f"{term} ({unit if unit.powers else 'a plain number'})"


def _lenders(terms: list[Term]) -> dict[int, _Lender]:
    """By addition, with 0 for the whole."""
    within: dict[int, list[tuple[Term, Unit]]] = {}
    for term in terms:
        entry = term, _natural_unit(term)
        for addition in (0, *term.place.sums):
            within.setdefault(addition, []).append(entry)

    def lender(members: list[tuple[Term, Unit]]) -> _Lender:
        units = list(dict.fromkeys(unit for _, unit in members))
        is_mixed = any(term.is_mixed and unit != ONE for term, unit in members)
        is_mixed |= any(unit.scale_to(units[0]) != 1 for unit in units)
        return _Lender(members[0][0], units, frozenset().union(*(term.signals for term, _ in members)), is_mixed)

    return {addition: lender(members) for addition, members in within.items()}


def _borrowed_unit(number: Term, lender: _Lender, findings: UnitNotes) -> Unit:
    unit = lender.units[0]
    is_scale_free = number.value in (0, math.inf, -math.inf)
    if lender.is_mixed and not is_scale_free:
        raise _unit_wanted(number, lender)
    if not is_scale_free or number.value == 0 and unit in THERMOMETERS:
        findings.beside_bare_numbers |= lender.signals
    return unit


def _note_bare_value(term: Term, lender: _Lender, is_level: bool, is_factor: bool, findings: UnitNotes) -> None:
    unit, written = lender.units[0], term.written
    if not (isinstance(written, Number) and written.unit and term.unit) or is_factor and unit.is_ratio:
        return
    if lender.signals and not lender.first.is_open and not lender.is_mixed and len(lender.units) == 1:
        offset = term.unit.offset_to(unit) if is_level else 0
        findings.bare_values[written.span] = rescaled(float(written.value), term.unit.scale_to(unit), offset)


def _unit_wanted(term: Term, lender: _Lender) -> UnitError:
    units = [str(unit) for unit in lender.units[:4]] if len(lender.units) > 1 else []
    doubt = f"could be in {' or '.join(units)}" if units else f"meets {lender.first}, which mixes units"
    if not term.is_bare:
        return term.mismatch(f"{term} has no known unit, and {doubt}. Declare its unit.")
    if not isinstance(term.written, Number) or term.written.unit:
        return term.mismatch(f"{term} {doubt}. Give it a unit.")
    fixes = [Fix(f"Write it in {unit}", (insertion(term.written.span.end, f" [{unit}]"),)) for unit in units]
    return term.mismatch(f"{term} {doubt}. Write its unit after it, in square brackets.", *fixes)


def _assume(term: Term, lender: _Lender, target: Unit, is_alone: bool, findings: UnitNotes) -> None:
    """A term of unknown unit counts as written, which needs the rest to be in one unit."""
    if lender.is_mixed or lender.units[0].scale_to(target) != 1:
        raise _unit_wanted(term, lender)
    findings.beside_bare_numbers |= lender.signals
    # `3.6 * x` may be a conversion by hand, so it says nothing of the unit of x.
    is_scaled = term.factors or lender.first.is_signal and lender.first.factors
    if isinstance(term.written, Name) and not is_scaled and not lender.first.is_open:
        findings.assumptions.append(Assumption(term.written.name, target, is_alone, term.written.span))


def _left_alone(term: Term, anchor: Term | None) -> Node:
    """A term that meets nothing that it could be converted to."""
    if term.unit is None:
        return term.node
    if anchor is not None and anchor.signals and not anchor.is_open and anchor.unit and anchor.unit.dimension:
        _refuse_scaled_constants(term, term.constants)
    return _rescaled(term.node, term.unit.shares.scale_to(ONE), 0)


def _refuse_scaled_constants(term: Term, constants: Sequence[Term]) -> None:
    for constant in constants:
        # pint's root unit of mass is the gram.
        if (unit := constant.unit) and not unit.is_ratio and not math.isclose(unit.size, 1000 ** unit.power_of("gram")):
            raise constant.mismatch(
                f"{constant} is in {unit}, and cannot be converted, since a signal in {term} has no known unit. "
                "Declare that signal's unit."
            )


def _converted(term: Term, unit: Unit, anchor: Term, target: Unit, is_level: bool, is_limit: bool) -> Node:
    scale = unit.scale_to(target)
    if term.is_open:
        _refuse_scaled_constants(term, [c for c in term.constants if c.unit and c.unit.dimension == ((TIME, 1),)])
    if scale != 1 and not term.is_bare:
        own = [*term.factors, math.prod(term.factors)]
        other = [] if term is anchor else [1 / each for each in (*anchor.factors, math.prod(anchor.factors)) if each]
        if any(_is_by_hand(factor, scale) for factor in own + other):
            raise term.mismatch(
                f"A factor here looks like a conversion by hand between {unit} and {target}, but units are converted "
                "for you. Remove it, or if it is a true factor, write [1] after it."
            )
    return _rescaled(term.node, scale, unit.offset_to(target) if is_level else 0, is_limit=is_limit)


def _is_by_hand(factor: float, scale: float) -> bool:
    """A round factor such as 0.9 is a margin, unless it is the very scale."""
    if factor in (0, 1):
        return False
    is_round = any(math.isclose(each, float(f"{each:.1g}")) for each in (factor, 1 / factor))
    return math.isclose(factor, scale, rel_tol=1e-9 if is_round else _BY_HAND)


def _rescaled(node: Node, scale: float, offset: float, *, is_limit: bool = False) -> Node:
    """By exact decimals where there are any, so that ties hold. A limit that stands alone is rounded like a column."""
    if isinstance(node, Number) and (_is_tidy(value := rescaled(float(node.value), scale, offset)) or is_limit):
        return replace(node, value=value)
    span = node.span
    above, below = _as_quotient(scale)
    before, after = (0.0, offset) if _is_tidy(offset) else (_tidy(offset / scale), 0.0)
    steps: list[tuple[ArithmeticOp, float, float]] = [
        ("+", before, 0),
        ("*", above, 1),
        ("/", below, 1),
        ("+", after, 0),
    ]
    for op, amount, neutral in steps:
        if amount != neutral:
            number = Number(abs(amount), span=span, had_unit=True, is_conversion=True)
            node = Arithmetic("-" if amount < 0 else op, node, number, span=span)
    return node


def _as_quotient(scale: float) -> tuple[float, float]:
    fraction = Fraction(scale).limit_denominator(10**4)
    for above, below in ((_tidy(scale), 1), (1, _tidy(1 / scale)), fraction.as_integer_ratio()):
        if math.isclose(above / below, scale, rel_tol=1e-14):
            return float(above), float(below)
    return scale, 1


def _is_tidy(number: float) -> bool:
    return _tidy(number) == number


def _tidy(number: float) -> float:
    return float(f"{number:.10g}")
