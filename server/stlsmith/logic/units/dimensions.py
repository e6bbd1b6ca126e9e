"""Dimensional analysis: a formula with units becomes one on bare numbers, each in the unit of what it meets.

`terms.map_terms` looks through whatever keeps its operands' unit. `_Analysis.term` has the rest.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice, product
from typing import assert_never

from stlsmith.logic import tree
from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import Diagnostic, FormulaError, error, quoted, too_large
from stlsmith.logic.functions import function_of
from stlsmith.logic.sorts import sort_of
from stlsmith.logic.tree import Arithmetic, Call, Compare, Hole, Name, Node, Number, map_children, walk
from stlsmith.logic.units.function_units import call_term, power_term, remainder_term
from stlsmith.logic.units.products import product_of
from stlsmith.logic.units.sums import Assumption, UnitNotes, agree
from stlsmith.logic.units.terms import Place, Term, UnitError, map_terms, plain_value, written_out
from stlsmith.logic.units.unit import TEMPERATURE, Unit, readings, several_readings

_MOST_READINGS = 256


def in_agreeing_units(whole: Node, scope: Scope, findings: UnitNotes) -> Node:
    """For a formula or a value whose lets are already expanded. Raises `UnitError`."""
    try:
        return _converted(whole, scope, findings)
    except UnitError as failure:
        if failure.is_certain or sort_of(whole) != "number":
            raise
        return written_out(whole, scope.constants)  # what it is compared with may settle the doubt


def unit_text(node: Node, scope: Scope) -> str | None:
    """The unit of a number in a resolved formula, if that is certain."""
    parts = list(walk(node))
    # A conversion leaves a bare factor, with the span of what it converts.
    if any(
        isinstance(part, Arithmetic) and isinstance(part.right, Number) and part.right.span == part.span
        for part in parts
    ):
        return None
    spelled = {part: _spelled(part, scope) for part in parts if isinstance(part, Name)}
    try:
        units: dict[Node, Unit] = {part: readings(text)[0] for part, text in spelled.items() if text}
        whole = _Analysis(scope, units).quantity(node)
    except (UnitError, ArithmeticError):
        return None
    is_certain = not whole.is_open and whole.node == node and not whole.factors
    return str(whole.unit) if whole.unit and whole.unit.powers and is_certain else None


def _converted(whole: Node, scope: Scope, findings: UnitNotes) -> Node:
    done: dict[int, Node] = {}  # a let that is used twice is one object

    def convert(node: Node) -> Node:
        if id(node) not in done:
            is_measured = isinstance(node, Compare | Name) or sort_of(node) == "number"
            is_measured |= isinstance(node, Call) and function_of(node).numpy_form is not None
            done[id(node)] = _settled(node, scope, findings) if is_measured else map_children(node, convert)
        return done[id(node)]

    return convert(whole)


def contradictions(assumptions: Iterable[Assumption]) -> Iterator[tuple[Assumption, Diagnostic]]:
    """Every assumption on a signal of unknown unit that is taken to be in two."""
    by_signal: dict[str, list[Assumption]] = {}
    for assumption in assumptions:
        by_signal.setdefault(assumption.signal, []).append(assumption)
    for name, own in by_signal.items():
        kinds = list({(each.unit, each.is_alone): each for each in own}.values())[:_MOST_READINGS]
        if clash := next(((a, b) for a, b in product(kinds, kinds) if _contradict(a, b)), None):
            message = (
                f"{quoted(name)} has no known unit, and meets values in both {clash[0].unit} and {clash[1].unit}. "
                "Declare its unit, and they are converted."
            )
            yield from ((each, error("unit-mismatch", each.span, message)) for each in own)


def _contradict(first: Assumption, second: Assumption) -> bool:
    texts = str(first.unit), str(second.unit)
    return first.unit != second.unit and not any(
        not a.obstacle(b) and a.scale_to(b) == 1 and not (first.is_alone and second.is_alone and a.offset_to(b))
        for a, b in product(readings(texts[0], texts), readings(texts[1], texts))
    )


def _settled(node: Node, scope: Scope, findings: UnitNotes) -> Node:
    """Tries every reading of units such as `g` and `nm`, and refuses if more than one makes sense."""
    if isinstance(node, Name) and node.name not in scope.constants or _is_simple_limit(node, scope, findings):
        return written_out(node, scope.constants)
    spelled = {part: unit for part in walk(node) if isinstance(part, Name | Number) and (unit := _spelled(part, scope))}
    if not spelled:
        return written_out(node, scope.constants) if scope.constants else node
    texts = set(spelled.values())
    options = [readings(text, texts)[: None if len(texts) > 1 else 1] for text in spelled.values()]
    outcomes: dict[Node, _Analysis] = {}
    failures: list[UnitError] = []
    for choice in islice(product(*options), _MOST_READINGS):
        analysis = _Analysis(scope, dict(zip(spelled, choice, strict=True)))
        try:
            if analysis.is_consistent(spelled):
                outcomes.setdefault(analysis.sum(node, is_factor=False)[0].node, analysis)
        except UnitError as failure:
            failures.append(failure)
        except RecursionError:  # functions nested through several lets, each within the limit
            raise FormulaError([too_large(node.span)]) from None
        except ArithmeticError:
            failures.append(Term(node, node).mismatch("The numbers or units here are too large or small to convert."))
    if not outcomes:
        raise next((failure for failure in failures if not failure.is_certain), failures[0])
    if len(outcomes) > 1:
        fewest = min(analysis.dimensions for analysis in outcomes.values())
        outcomes = {result: analysis for result, analysis in outcomes.items() if analysis.dimensions == fewest}
    if len(outcomes) > 1:
        part = next(part for part in spelled if len({each.units[part] for each in outcomes.values()}) > 1)
        doubt = several_readings(spelled[part], (each.units[part] for each in outcomes.values()))
        raise Term(part, part).mismatch(f"{doubt}.")
    [(result, analysis)] = outcomes.items()
    findings.assumptions += analysis.findings.assumptions
    findings.beside_bare_numbers |= analysis.findings.beside_bare_numbers
    findings.bare_values |= analysis.findings.bare_values
    return result


def _is_simple_limit(node: Node, scope: Scope, findings: UnitNotes) -> bool:
    """Most comparisons are of signals in one unit with a bare number, or with a constant in that very unit."""
    if not isinstance(node, Compare):
        return False
    names = set(_added_names(node.left))
    units = {scope.signals[name].unit if name in scope.signals else "" for name in names}
    if len(units) > 1 or "" in units:
        return False
    [unit], limit = units, node.right
    if plain_value(limit, scope.constants) not in (None, 0, math.inf, -math.inf):
        findings.beside_bare_numbers |= names if unit else set()
        return True
    return isinstance(limit, Name) and limit.name in scope.constants and _spelled(limit, scope) == unit


def _added_names(node: Node) -> list[str]:
    """With an empty one for whatever else the sum holds."""
    match node:
        case Name(name):
            return [name]
        case Call("abs", (operand,)):
            return _added_names(operand)
        case Arithmetic("+" | "-", left, right):
            return _added_names(left) + _added_names(right)
    return [""]


def _spelled(node: Name | Number, scope: Scope) -> str | None:
    if isinstance(node, Number):
        return node.unit
    declared = scope.constants.get(node.name) or scope.signals.get(node.name)
    return declared.unit if declared else None


@dataclass
class _Analysis:
    """Of one comparison, with one reading of each unit in it."""

    scope: Scope
    units: Mapping[Node, Unit]
    findings: UnitNotes = field(default_factory=UnitNotes)

    @property
    def dimensions(self) -> int:
        return len({unit.dimension for unit in self.units.values()})

    def is_consistent(self, spelled: Mapping[Name | Number, str]) -> bool:
        """`g` may be a mass here and an acceleration there, but `nm` is not two lengths."""
        meanings: dict[str, set[Unit]] = {}
        for part, text in spelled.items():
            meanings.setdefault(text, set()).add(self.units[part])
        return all(len(own) == 1 or len({unit.dimension for unit in own}) == len(own) for own in meanings.values())

    def sum(self, node: Node, *, is_factor: bool) -> tuple[Term, list[Term]]:
        """The whole, and its terms."""
        terms: list[Term] = []

        def collect(part: Node, place: Place) -> Node:
            term = self.term(part)
            if term.is_count and place.factors:  # in `9.81 * sin(a)` the number stands for a quantity
                term.unit, term.is_open = None, True
            term.place = place
            terms.append(term)
            return part

        map_terms(node, self.scope.constants, collect, lambda part: part)
        nodes, whole = agree(terms, self.findings, is_factor=is_factor)
        converted = iter(nodes)
        result = map_terms(node, self.scope.constants, lambda part, place: next(converted), self.apart)
        return replace(whole, written=node, node=result, place=Place(), inner_factors=whole.factors), terms

    def operand(self, node: Node) -> Term:
        """A factor of a product."""
        whole, terms = self.sum(node, is_factor=True)
        self._refuse_temperature_as_factor(terms, whole)
        return whole

    def quantity(self, node: Node) -> Term:
        """A function's argument. A difference of temperatures is marked as a product, which converts with no offset."""
        whole, terms = self.sum(node, is_factor=True)
        return (
            replace(whole, is_product=True)
            if whole.unit and whole.unit.zero is not None and _is_difference(terms, whole)
            else whole
        )

    def apart(self, node: Node) -> Node:
        """A part whose unit has no bearing on that of the whole, such as a condition."""
        return _converted(node, self.scope, self.findings)

    def term(self, node: Node) -> Term:
        constants = self.scope.constants
        match node:
            case Name(name) if name not in constants:
                unit = self.units.get(node)
                return Term(node, node, unit=unit, signals=frozenset([name] if unit else []), is_open=unit is None)
            case Name() | Number() if node in self.units:
                amount = constants[node.name].value if isinstance(node, Name) else node.value
                constant = Term(
                    node, Number(amount, span=node.span, had_unit=True), unit=self.units[node], value=amount
                )
                constant.constants = (constant,)
                return constant
            case _ if (value := plain_value(node, constants)) is not None:
                return Term(node, written_out(node, constants), value=value)
            case Arithmetic("%"):
                return remainder_term(node, self)
            case Arithmetic("^"):
                return power_term(node, self)
            case Arithmetic(op, left, right):
                first, second = self.operand(left), self.operand(right)
                return product_of(
                    node, replace(node, left=first.node, right=second.node), first, second, 1 if op == "*" else -1
                )
            case Call():
                return call_term(node, self)
            case Hole():
                return Term(node, node, is_open=True)
            case (
                tree.Text() | tree.Truth() | Compare() | tree.Unary() | tree.Connective() | tree.Window() | tree.Wait()
            ):
                return Term(node, self.apart(node), is_open=True)
            case Name() | Number() | tree.Negate() | tree.Shifted():
                raise AssertionError("These have a unit or a plain value, or `map_terms` looks through them.")
        assert_never(node)

    def _refuse_temperature_as_factor(self, terms: list[Term], whole: Term) -> None:
        """20 °C times something is not 293.15 K times it, and nothing says which is meant."""
        if whole.unit is None or len(set(self.units.values())) == 1 or not whole.unit.zero or whole.is_product:
            return
        scales = {part for unit in self.units.values() for part in unit.parts if part.power_of(TEMPERATURE)}
        if not _is_difference(terms, whole) and any(scale.offset_to(whole.unit) for scale in scales):
            raise whole.mismatch(
                f"{whole} is a temperature in {whole.unit}, which cannot be converted in a product or a quotient. "
                "Give it in K, or a difference in delta_degC or delta_degF."
            )


def _is_difference(terms: list[Term], whole: Term) -> bool:
    weight = sum(term.place.weight for term in terms if not term.place.group and term.is_signal)
    is_subtraction = len(terms) == 2 and terms[0].place.weight == -terms[1].place.weight
    return math.isclose(weight, 0, abs_tol=1e-9) and whole.is_signal or is_subtraction
