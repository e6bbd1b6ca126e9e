"""What a percentage means in its sum: a level, as in `soc > 20 [%]`, or a share of something, as in `1 + tol`."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from stlsmith.logic.tree import Arithmetic, Number
from stlsmith.logic.units.terms import Term
from stlsmith.logic.units.unit import ONE, PERCENT, Unit, rescaled


def with_shares_settled(terms: list[Term], *, is_factor: bool) -> list[Term]:
    if not any(term.unit and (term.unit.shares.powers or term.unit == ONE) for term in terms):
        return terms
    if not any(term.unit == PERCENT and 0.01 not in term.factors for term in terms):
        terms = [_divided_by_hundred(term) for term in terms]
    has_several_open = sum(term.is_open for term in terms) > 1
    terms = [_share_of_unknown(term) if term.constants or has_several_open else term for term in terms]
    if any(term.unit == PERCENT for term in terms):
        terms = [_times_hundred(term) for term in terms]
    return _beside_numbers(terms, is_factor)


def _divided_by_hundred(term: Term) -> Term:
    """`load / 100` is how a percentage is written as a share."""
    if term.unit and ("%", 1) in term.unit.powers and 0.01 in term.factors:
        return _absorbing(term, 0.01, term.unit / PERCENT)
    return term


def _times_hundred(term: Term) -> Term:
    """`100 * a / b` is how a ratio is written in percent."""
    if 100 in term.factors and _is_plain(term):
        return _absorbing(term, 100, (ONE if term.is_open else term.unit or ONE) * PERCENT)
    return term


def _absorbing(term: Term, factor: float, unit: Unit) -> Term:
    place = term.place._replace(factors=tuple(1.0 if each == factor else each for each in term.place.factors))
    inner = tuple(each for each in term.inner_factors if each != factor)
    return replace(term, unit=None if term.is_open and unit == ONE else unit, place=place, inner_factors=inner)


def _share_of_unknown(term: Term) -> Term:
    """`tol * x` is a share of x, whatever its unit."""
    if not (term.is_open and term.unit and term.unit.shares.powers):
        return term
    span, rest = term.node.span, term.unit / term.unit.shares
    node = Arithmetic("*", term.node, Number(term.unit.shares.scale_to(ONE), span=span), span=span)
    return replace(term, node=node, unit=rest if rest.powers else None)


def _beside_numbers(terms: list[Term], is_factor: bool) -> list[Term]:
    """A constant share becomes a bare number, and the 1 that a signal's share is added to a plain one."""
    signals = [term for term in terms if term.value is None]
    has_level, has_plain = any(map(_is_ratio, signals)), any(map(_is_plain, signals))
    has_open_quotient = any(term.is_open and _is_plain(term) for term in signals)
    has_other = any(term.unit and not term.is_open and not _is_ratio(term) and not _is_plain(term) for term in terms)
    ones = {term.place.sums for term in terms if term.is_bare and term.value == 1}
    # `1 + tol` is a factor, whereas `soc_max - 1` is a level.
    leading_ones = {
        a.place.sums for a, b in pairwise(terms) if a.is_bare and a.value == 1 and a.place.sums == b.place.sums
    }
    shared = {term.place.sums for term in signals if _is_ratio(term)}

    def settled(term: Term) -> Term:
        is_scaled, is_added = bool(term.place.factors), len(term.place.sums) > (not is_factor)
        if term.is_bare and term.value and is_added and term.place.sums in shared:
            if term.value == 1 and (is_factor or has_plain):
                return replace(term, unit=ONE)
            if has_plain or term.value == 1 and is_scaled:
                raise term.mismatch(f"{term} could be a percentage or a plain number. Write [%] or [1] after it.")
        if term.value is None or term.unit is None or not (_is_ratio(term) or term.unit == ONE):
            return term
        if (
            (
                is_added
                and term.place.sums in (ones if is_scaled or is_factor else leading_ones)
                and (is_scaled or not has_level)
            )
            or (is_scaled and has_other)
            or (has_open_quotient and not has_level)
        ):
            value = rescaled(float(term.value), term.unit.scale_to(ONE), 0)
            return replace(
                term, node=Number(value, span=term.node.span, had_unit=True), value=value, unit=None, constants=()
            )
        if is_scaled and term.unit != ONE and signals and all(each.unit is None for each in signals):
            raise term.mismatch(
                f"{term} could be a share of the number beside it, or a level in {term.unit}. "
                f"Declare the unit of {signals[0]}."
            )
        return term

    return [settled(term) for term in terms]


def _is_ratio(term: Term) -> bool:
    """Whether it is in percent or the like, once its other units cancel."""
    unit = term.unit
    return unit is not None and _has_share(unit) and (unit.is_ratio or term.is_product and not unit.dimension)


def _has_share(unit: Unit) -> bool:
    return sum(power for _, power in unit.shares.powers) > 0


def _is_plain(term: Term) -> bool:
    """Whether its units cancel. Those of a quotient with an unknown unit are taken to, beside a percentage."""
    if term.unit and _has_share(term.unit):
        return False
    if term.is_open:
        return term.is_quotient
    return term.unit == ONE or term.is_product and term.unit is not None and not term.unit.dimension
