"""Which terms of a sum are temperatures and which are differences of them, as the two convert differently.

A comparison means the same on every scale only if the weights of its temperatures cancel. So in `t < hot - band`,
`hot` is a temperature and `band` a difference, and no other reading works.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import product

from stlsmith.logic.units.terms import Term
from stlsmith.logic.units.unit import Unit

_MOST_UNDECIDED = 8
_ABSOLUTE_ZEROS = (273, 273.15, 273.16, 459.67)


def levels_among(terms: Sequence[Term], units: Sequence[Unit], target: Unit, *, is_factor: bool) -> set[int]:
    """The indexes of the terms that are temperatures, if that matters. Each term is in its entry of `units`."""
    offsets = [0.0 if term.is_product else unit.offset_to(target) for term, unit in zip(terms, units, strict=True)]
    if not any(offsets):
        return set()
    for term in terms:
        if term.is_bare and abs(term.value or 0) in _ABSOLUTE_ZEROS:
            raise term.mismatch(f"{term} looks like a conversion by hand, but units are converted for you. Remove it.")
    levels: set[int] = set()
    for group in dict.fromkeys(term.place.group for term in terms):
        members = [n for n, term in enumerate(terms) if term.place.group == group]
        options = _likeliest(members, terms, units, (0, 1) if is_factor and not group else (0,))
        shifts = {round(sum(terms[n].place.weight * offsets[n] for n in option), 9) for option in options}
        if len(shifts) != 1:
            culprit = terms[next((n for n in members if offsets[n]), members[0])]
            raise culprit.mismatch(
                f"{culprit} could be a temperature or a difference of temperatures here, and these convert differently "
                f"to {target}. Give it in {target}, or a difference in delta_degC or delta_degF."
            )
        levels |= options[0]
    return levels


def _likeliest(members: list[int], terms: Sequence[Term], units: Sequence[Unit], sums: Sequence[int]) -> list[set[int]]:
    able = [n for n in members if units[n].zero is not None and not terms[n].is_product]
    signals, undecided = {n for n in able if terms[n].is_signal}, [n for n in able if not terms[n].is_signal]
    if len(undecided) > _MOST_UNDECIDED:
        return []

    def balanced(levels: set[int]) -> Iterator[set[int]]:
        for chosen in product((True, False), repeat=len(undecided)):
            option = levels | {n for n, is_level in zip(undecided, chosen, strict=True) if is_level}
            if any(math.isclose(sum(terms[n].place.weight for n in option), total, abs_tol=1e-9) for total in sums):
                yield option

    # Signals are temperatures if they can be. Beside °C or °F, what is in kelvin is the likelier difference.
    in_kelvin = {n for n in able if units[n].zero == 0}
    options = list(balanced(signals))
    for suspects in (signals & in_kelvin, signals) if len(signals) > 1 else ():
        options = options or [option for n in sorted(suspects) for option in balanced(signals - {n})]
    fewest = min((len(option & in_kelvin - signals) for option in options), default=0)
    return [option for option in options if len(option & in_kelvin - signals) == fewest]
