"""The edits that put a sentence's number in place of the one that its formula has."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from stlsmith.logic.checks import check_formula
from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import Edit, Fix, apply_edits, has_error
from stlsmith.logic.printer import interval_text, to_text
from stlsmith.logic.syntax.parser import parse_tolerant
from stlsmith.logic.tree import Bound, Call, Compare, Name, Node, Number, Wait, Window, walk
from stlsmith.logic.units.unit import same_unit
from stlsmith.translator.drift.number_drift import mismatches, part_text
from stlsmith.translator.drift.pair import Pair, pair_of
from stlsmith.translator.english.quantities import STEPS
from stlsmith.translator.english.sentence import Word


def number_mends(english: str, formula_text: str, scope: Scope) -> list[Fix]:
    """Each leaves a formula with no error, and one disagreement fewer. Their spans count from the formula's start."""
    if (pair := pair_of(english, parse_tolerant(formula_text).tree, scope)) is None:
        return []
    found, fixes = list(mismatches(pair)), []
    for word, part in found:
        if word is None or part is None:
            continue
        # A limit that is written twice was said once.
        twins = [other for said, other in found if other == part and said is None]
        for way in zip(*(_ways_to_write(word, each, pair) for each in (part, *twins) if each), strict=False):
            mended = parse_tolerant(apply_edits(formula_text, set(way)))
            is_sound = mended.ok and not has_error(check_formula(mended.tree, scope))
            if is_sound and len(list(mismatches(Pair(pair.words, mended.tree, scope)))) < len(found):
                fixes.append(Fix(f"Change {part_text(part)} to {word.text} in the formula", tuple(sorted(set(way)))))
                break
    return fixes


def _ways_to_write(word: Word, part: Number | Bound | Name, pair: Pair) -> Iterator[Edit]:
    unit = None if word.unit == STEPS else word.unit
    if isinstance(part, Bound):
        # The whole interval, since a unit on one bound serves both.
        for node in pair.written.nodes:
            if isinstance(node, Window | Wait | Call) and (interval := node.interval):
                new = Bound(word.value, unit if word.unit else part.unit)
                low, high = (new if each is part else each for each in (interval.low, interval.high))
                if new is low or new is high:
                    if new.unit:
                        low, high = (
                            replace(each, unit=each.unit or "s") if _is_amount(each) else each for each in (low, high)
                        )
                    yield Edit(interval.span, interval_text(replace(interval, low=low, high=high)))
        return
    own_unit = part.unit if isinstance(part, Number) else pair.scope.constants[part.name].unit
    if unit is None:
        yield Edit(part.span, to_text(Number(word.value, own_unit)))
        return
    if not own_unit and _is_bare_in(unit, part, pair):
        yield Edit(part.span, to_text(Number(word.value)))
    yield Edit(part.span, to_text(Number(word.value, unit)))


def _is_amount(bound: Bound) -> bool:
    return not isinstance(bound.value, str) and 0 < bound.value < float("inf")


def _is_bare_in(unit: str, part: Node, pair: Pair) -> bool:
    """Whether a number with no unit would be taken in this one, where the part stands."""
    tests = (
        node for node in pair.written.nodes if isinstance(node, Compare) and any(each is part for each in walk(node))
    )
    inside = [each for test in tests for each in walk(test) if each is not part]
    if not inside or any(isinstance(each, Call) and each.function != "abs" for each in inside):
        return False
    names = [each.name for each in inside if isinstance(each, Name)]
    signals = [pair.scope.signals[name] for name in names if name in pair.scope.signals]
    return pair.scope.lets.keys().isdisjoint(names) and all(
        not each.unit or same_unit(each.unit, unit) for each in signals
    )
