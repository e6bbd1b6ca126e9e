"""Writing out the calls of definitions with parameters, and checking the form of every call on the way."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from stlsmith.logic import tree
from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import Diagnostic, FormulaError, broken_declaration, error, quoted, too_large
from stlsmith.logic.functions import FORMS, form_called
from stlsmith.logic.printer import to_text
from stlsmith.logic.sorts import sort_of
from stlsmith.logic.syntax.bad_numbers import interval_problem
from stlsmith.logic.syntax.signatures import call_problem
from stlsmith.logic.syntax.tree_builder import share_unit
from stlsmith.logic.tree import Bound, Call, Compare, Interval, Name, Node, Number, Span, Text
from stlsmith.logic.units.unit import time_unit


def inlined(node: Node, scope: Scope) -> Node:
    """The formula with calls of built-in functions alone, or a `FormulaError`."""
    return Inliner(scope).formula(node)


def own_call_problems(name: str, scope: Scope, broken: Collection[str], called: set[str]) -> Iterator[Diagnostic]:
    """Those of the calls in one definition, found without writing any out. Adds the names it rests on to `called`."""
    for call in _calls_in(scope.definitions[name].body):
        reached = [call.function]
        for each in islice(reached, tree.MAX_DEPTH):
            if definition := scope.definitions.get(each):
                reached += {inner.function for inner in _calls_in(definition.body)}.difference(reached)
        called.update(reached)
        if f"{call.function}()" in broken:
            yield broken_declaration(call.function, call.span)
        elif problem := _circle(name, call.span) if name in reached else call_problem(call, scope):
            yield problem


def _calls_in(node: Node) -> Iterator[Call]:
    return (part for part in tree.walk(node) if isinstance(part, Call) and not form_called(part))


def _is_deep(node: Node) -> bool:
    """Whether working out its unit takes twice the stack that a product's does, so that it counts as two levels."""
    if isinstance(node, tree.Arithmetic):
        return node.op in "%^"
    return isinstance(node, Call) and node.function not in ("abs", "if")


def _circle(name: str, span: Span) -> Diagnostic:
    return error("circular-let", span, f"{quoted(name)} is defined in terms of itself.")


class _Argument(NamedTuple):
    node: Node
    size: int


@dataclass
class Inliner:
    """What a definition's body contributes takes the span of its call; the arguments keep their own."""

    scope: Scope
    broken: Collection[str] = ()
    called: set[str] = field(default_factory=set)
    call_spans: set[Span] = field(default_factory=set)
    _open: list[Call] = field(default_factory=list)
    _size: int = 0

    def formula(self, node: Node) -> Node:
        if not any(isinstance(part, Call) or _is_deep(part) for part in tree.walk(node)):
            return node
        written_out = self._visit(node, {}, 1)
        if tree.depth(written_out) > tree.MAX_DEPTH:
            raise FormulaError([too_large(node.span)])
        return written_out

    def _visit(self, node: Node, arguments: Mapping[str, _Argument], level: int) -> Node:
        argument = arguments.get(node.name) if isinstance(node, Name) else None
        self._grow(argument.size if argument else 1, level, node)
        if argument:
            return argument.node
        if isinstance(node, Call) and not form_called(node):
            return self._call(node, arguments, level)
        size = self._size
        level += 1 + _is_deep(node)
        node = tree.map_children(node, lambda child: self._visit(child, arguments, level))
        if self._open:
            node = self._with_bounds(replace(node, span=self._open[0].span), arguments)
        if isinstance(node, Call) and node.function == "if":
            return replace(node, arguments=(node.arguments[0], *map(self._as_mode, node.arguments[1:])))
        return self._by_cases(node, self._size - size) if isinstance(node, Compare) else node

    def _grow(self, size: int, level: int, node: Node) -> None:
        self._size += size
        if level > tree.MAX_DEPTH or self._size > tree.MAX_EXPANDED_SIZE:
            raise self._failure(too_large(node.span))

    def _call(self, call: Call, outer: Mapping[str, _Argument], level: int) -> Node:
        name = call.function
        self.called.add(name)
        if f"{name}()" in self.broken and name not in FORMS:
            raise self._failure(broken_declaration(name, call.span))
        if problem := call_problem(call, self.scope):
            raise self._failure(problem)
        if any(name == each.function for each in self._open):
            raise self._failure(_circle(name, call.span))
        definition, arguments = self.scope.definitions[name], {}
        for parameter, given in zip(definition.parameters, call.arguments, strict=True):
            size = self._size
            arguments[parameter] = _Argument(self._visit(given, outer, level + 1), self._size - size)
        self._open.append(call)
        self.call_spans.add(self._open[0].span)
        body = self._visit(definition.body, arguments, level + 1)
        self._open.pop()
        return body

    def _with_bounds(self, node: Node, arguments: Mapping[str, _Argument]) -> Node:
        if isinstance(node, tree.Shifted):
            return replace(node, offset=self._bound(node.offset, arguments))
        if not (isinstance(node, tree.Window | tree.Wait | Call) and node.interval):
            return node
        low, high = (self._bound(bound, arguments) for bound in tree.bounds_of(node))
        interval = share_unit(Interval(low, high, span=node.span))
        if problem := interval_problem(interval):
            raise self._failure(problem)
        return replace(node, interval=interval)

    def _bound(self, bound: Bound, arguments: Mapping[str, _Argument]) -> Bound:
        if not isinstance(bound.value, str) or bound.value not in arguments:
            return replace(bound, span=self._open[0].span)
        match given := arguments[bound.value].node:
            case Name(name):
                return replace(bound, value=name, span=given.span)
            case tree.Hole(False):
                return replace(bound, value=tree.HOLE_BOUND, span=given.span)
            case Number(value, unit) if not unit or time_unit(unit):
                amount = 0.0 - value if bound.negated else value
                return Bound(amount, time_unit(unit) if unit else bound.unit, span=given.span)
        message = (
            f"{quoted(bound.value)} is a bound in {quoted(self._open[-1].function)}, so it takes a time such as 2s or "
            f"a constant, and not {quoted(to_text(given))}."
        )
        raise FormulaError([error("wrong-arguments", given.span, message)])

    def _as_mode(self, branch: Node) -> Node:
        """A branch of an `if` may be a bare word that some signal lists among its values."""
        if not isinstance(branch, Name) or self.scope.defines(branch.name):
            return branch
        owners = {signal.name for signal in self.scope.signals.values() if branch.name in signal.values}
        self.called |= owners | {branch.name}
        return Text(branch.name, span=branch.span) if owners else branch

    def _by_cases(self, test: Compare, size: int) -> Node:
        """`m == (if c then A else B)` as a choice of two tests, since only a test shows that a word is a mode."""
        for side, choice in (("left", test.left), ("right", test.right)):
            is_choice = isinstance(choice, Call) and choice.function == "if" and test.op in ("==", "!=")
            if is_choice and isinstance(choice, Call) and sort_of(choice, self.scope.sort_of_name) in ("mode", None):
                self._grow(size, 1, test)
                condition, *branches = choice.arguments
                other = test.right if side == "left" else test.left
                if any(map(self._may_hold_modes, branches)):
                    other, *branches = (self._as_word(each) for each in (other, *branches))
                pairs = ((each, other) if side == "left" else (other, each) for each in branches)
                tests = (replace(test, left=left, right=right) for left, right in pairs)
                return Call("if", (condition, *(self._by_cases(each, size) for each in tests)), span=test.span)
        return test

    def _may_hold_modes(self, branch: Node) -> bool:
        if not isinstance(branch, Name):
            return False
        self.called.add(branch.name)
        return self.scope.sort_of_name(branch.name) == "mode"

    def _as_word(self, node: Node) -> Node:
        """In a test of modes, a name that stands for nothing else."""
        if not isinstance(node, Name) or self.scope.defines(node.name):
            return node
        self.called.add(node.name)
        return Text(node.name, span=node.span)

    def _failure(self, problem: Diagnostic) -> FormulaError:
        return FormulaError([replace(problem, span=self._open[0].span, fixes=()) if self._open else problem])
