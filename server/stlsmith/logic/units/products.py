"""The units of products, quotients and powers."""

from __future__ import annotations

from itertools import product

from stlsmith.logic.tree import Node
from stlsmith.logic.units.terms import Term
from stlsmith.logic.units.unit import LENGTH, ONE


def power_of(written: Node, node: Node, base: Term, exponent: float) -> Term:
    unit = base.unit and base.unit**exponent
    return Term(
        written,
        node,
        unit=unit,
        signals=base.signals,
        is_open=unit is None or base.is_open,
        is_product=True,
        is_quotient=exponent < 0 or base.is_quotient,
        # The square of a percentage could be in % or in %^2.
        is_mixed=base.is_mixed or bool(unit and base.is_signal and any(power > 1 for _, power in unit.shares.powers)),
        has_radius=base.has_radius,
        constants=base.constants,
    )


def product_of(written: Node, node: Node, left: Term, right: Term, power: int) -> Term:
    units = [side.unit for side in (left, right) if side.unit is not None]
    unit = (left.unit or ONE) * (right.unit or ONE) ** power
    is_open = left.is_open or right.is_open
    kept = unit.parts
    is_mixed = len(units) == 2 and any(
        first != second
        and first in kept
        and second in kept
        and not first.obstacle(second)
        and first.scale_to(second) != 1
        for first, second in product(units[0].parts, units[1].parts)
    )
    is_squared_share = left.is_signal and right.is_signal and any(own > 1 and name == "%" for name, own in unit.powers)
    has_radius = len(units) == 2 and bool(unit.powers) and any(each.power_of(LENGTH) for each in units)
    return Term(
        written,
        node,
        unit=unit if units and (unit.powers or not is_open) else None,
        signals=left.signals | right.signals,
        is_open=is_open,
        is_product=True,
        is_quotient=power < 0 or left.is_quotient or right.is_quotient,
        is_mixed=is_mixed or is_squared_share or left.is_mixed or right.is_mixed,
        has_radius=has_radius or left.has_radius or right.has_radius,
        inner_factors=(*_plain_factors(left), *(factor**power for factor in _plain_factors(right) if factor)),
        constants=left.constants + right.constants,
    )


def _plain_factors(side: Term) -> tuple[float, ...]:
    return (side.value,) if side.is_bare and side.value is not None else side.factors
