"""Names, modes, types and units of a formula against its scope."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple, assert_never

from stlsmith.logic import tree
from stlsmith.logic.calls import Inliner, own_call_problems
from stlsmith.logic.declarations import Scope, Signal
from stlsmith.logic.diagnostic import (
    MOST_REPORTED,
    Diagnostic,
    Fix,
    FormulaError,
    broken_declaration,
    error,
    has_error,
    quoted,
    replacement,
    too_large,
)
from stlsmith.logic.functions import Sort, function_of
from stlsmith.logic.printer import name_text, to_text
from stlsmith.logic.resolve import Resolver, is_clock, mode_word, word_text
from stlsmith.logic.sorts import sort_of
from stlsmith.logic.speller import Speller, did_you_mean
from stlsmith.logic.tree import MAX_DEPTH, MAX_EXPANDED_SIZE, Call, Compare, Name, Node, Number, Text
from stlsmith.logic.units.sums import Assumption


def check_formula(node: Node, scope: Scope, closed: bool = False) -> list[Diagnostic]:
    """With `closed`, a name that the scope lacks is an error; without, it is a signal."""
    return Checker(scope, closed).formula(node).diagnostics


@dataclass
class Survey:
    """What checking one formula or `let` found. Depth and size count its lets as written out."""

    diagnostics: list[Diagnostic] = field(default_factory=list)
    names: set[str] = field(default_factory=set)  # all that the outcome depends on, also through lets
    let: str | None = None  # its name, if it is about one
    sort: Sort = None
    depth: int = 0
    size: int = 0
    uses_constants: bool = False
    uses_units: bool = False
    mixes_values: bool = False  # it does more than compare a name with a bare number
    assumptions: list[Assumption] = field(default_factory=list)
    holes: list[tree.Span] = field(default_factory=list)  # for one in a let, the span of its name
    call_spans: set[tree.Span] = field(default_factory=set)  # of definitions, whose text no fix can edit

    def add(self, diagnostic: Diagnostic) -> None:
        if len(self.diagnostics) < MOST_REPORTED or not has_error(self.diagnostics):
            self.diagnostics.append(diagnostic)


class Declaring(NamedTuple):
    """How the file's dialect declares a name, for advice that can be followed."""

    signal: str = "signal {}: real"
    constant: str = "const {} = 100 ms"


@dataclass
class Checker:
    scope: Scope
    closed: bool
    broken: Collection[str] = ()  # constants and lets whose declarations do not parse
    undeclared: Collection[str] = ()  # signals known only from a log, whose types and values are guesses
    declaring: Declaring = field(default_factory=Declaring)
    _lets: dict[str, Survey] = field(default_factory=dict)
    _uses: dict[str, list[str]] = field(default_factory=dict)

    def formula(self, node: Node) -> Survey:
        survey = Survey()
        node = self._inlined(node, survey)
        self._expect("condition", node, survey, 1)
        return self._finish(node, survey)

    def definition(self, name: str) -> Survey:
        """Its calls and names. Sorts and units rest on the arguments, and so are checked at each call."""
        survey, definition = Survey(), self.scope.definitions[name]
        survey.diagnostics += islice(own_call_problems(name, self.scope, self.broken, survey.names), MOST_REPORTED)
        parts = list(tree.walk(definition.body))
        may_be_modes = {
            id(child)
            for part in parts
            if isinstance(part, Compare) and part.op in ("==", "!=") or isinstance(part, Call) and part.function == "if"
            for child in tree.children(part)
        }
        for part in parts:
            if isinstance(part, Name) and part.name not in definition.parameters and id(part) not in may_be_modes:
                self._name(part, survey, 1)
            for bound in tree.bounds_of(part):
                if isinstance(bound.value, str) and bound.value not in definition.parameters:
                    self._constant_bound(bound.value, bound.span, survey)
        return survey

    def let(self, name: str) -> Survey:
        """Those that it uses are checked first, without recursion, so a chain of any length is safe."""
        pending, entered = [name], set()
        while pending:
            current = pending[-1]
            if current in self._lets:
                pending.pop()
            elif current not in entered:
                entered.add(current)
                pending += (used for used in self._lets_used_by(current) if used not in entered)
            else:
                survey = Survey(let=current)
                body = self._inlined(self.scope.lets[current], survey)
                survey.sort = self._sort(body, survey, 1)
                self._lets[current] = self._finish(body, survey)
        return self._lets[name]

    @cached_property
    def _speller(self) -> Speller:
        return Speller([*self.scope.signals, *self.scope.constants, *self.scope.lets], name_text)

    def _inlined(self, node: Node, survey: Survey) -> Node:
        inliner = Inliner(self.scope, self.broken, survey.names, survey.call_spans)
        try:
            return inliner.formula(node)
        except FormulaError as failure:
            survey.diagnostics += failure.diagnostics
            return Name("", span=node.span)

    def _lets_used_by(self, name: str) -> list[str]:
        if name not in self._uses:
            parts = list(tree.walk(self._inlined(self.scope.lets[name], Survey())))
            modes = (mode_word(part, self.scope) for part in parts if isinstance(part, Compare))
            words = {id(mode[1]) for mode in modes if mode}
            names = (part.name for part in parts if isinstance(part, Name) and id(part) not in words)
            self._uses[name] = [used for used in names if used in self.scope.lets]
        return self._uses[name]

    def _chain(self, start: str, end: str) -> list[str]:
        """The shortest run of lets, each using the next, from one to another. The search is kept short."""
        chains, seen = [[start]], {start}
        for chain in islice(chains, MAX_DEPTH):
            if chain[-1] == end:
                return chain
            for used in self._lets_used_by(chain[-1])[:MAX_DEPTH]:
                if used not in seen:
                    seen.add(used)
                    chains.append([*chain, used])
        return []

    def _finish(self, node: Node, survey: Survey) -> Survey:
        if survey.depth > MAX_DEPTH or survey.size > MAX_EXPANDED_SIZE:
            survey.diagnostics = [too_large(node.span)]
        needs_resolving = survey.uses_constants or survey.uses_units and (survey.mixes_values or survey.let)
        if needs_resolving and not has_error(survey.diagnostics):  # so its lets can be written out
            resolver = Resolver(self.scope)
            try:
                resolver.formula(node)
                survey.assumptions = resolver.findings.assumptions
            except FormulaError as failure:
                survey.diagnostics += failure.diagnostics
        if survey.call_spans:
            found = (replace(each, fixes=()) if each.span in survey.call_spans else each for each in survey.diagnostics)
            survey.diagnostics = list(dict.fromkeys(found))
        return survey

    def _expect(self, wanted: Sort, node: Node, survey: Survey, level: int) -> Sort:
        sort = self._sort(node, survey, level)
        if sort is not None and sort != wanted:
            survey.add(self._wrong_sort(node, sort, wanted))
        return sort

    def _sort(self, node: Node, survey: Survey, level: int) -> Sort:
        survey.size += 1
        if level > survey.depth:
            survey.depth = level
        for bound in tree.bounds_of(node):
            if isinstance(bound.value, str):
                self._constant_bound(bound.value, bound.span, survey)
        match node:
            case Name():
                return self._name(node, survey, level)
            case Number(_, unit):
                survey.uses_units |= bool(unit)
            case Compare():
                self._comparison(node, survey, level + 1)
            case tree.Shifted(operand) | tree.Unary("prev", operand):
                return self._sort(operand, survey, level + 1)
            case Call():
                return self._call(node, survey, level + 1)
            case tree.Hole():
                survey.holes.append(node.span)
            case tree.Negate() | tree.Arithmetic() | tree.Unary() | tree.Connective() | tree.Window() | tree.Wait():
                for child in tree.children(node):
                    self._expect(sort_of(node), child, survey, level + 1)
            case Text() | tree.Truth():
                pass
            case _:
                assert_never(node)
        return sort_of(node)

    def _call(self, call: Call, survey: Survey, level: int) -> Sort:
        """Its arguments that may be of any sort must be of one."""
        function, shared = function_of(call), None
        survey.mixes_values = True
        if call.since:
            self._expect("condition", call.since, survey, level)
        for argument, wanted in zip(call.arguments, function.sorts_for(len(call.arguments)), strict=True):
            if wanted:
                self._expect(wanted, argument, survey, level)
            elif (sort := self._sort(argument, survey, level)) and shared and sort != shared:
                message = (
                    f"{quoted(to_text(argument))} is a {sort}, but the other branch is a {shared}. "
                    "If it is meant to end sooner, put the 'if' in brackets."
                )
                survey.add(error("type-mismatch", argument.span, message))
                return None
            else:
                shared = shared or sort
        return function.result or shared

    def _name(self, node: Name, survey: Survey, level: int) -> Sort:
        name, scope = node.name, self.scope
        survey.names.add(name)
        if name in self.broken:
            survey.add(broken_declaration(name, node.span))
        elif name in scope.lets:
            return self._use_let(node, survey, level)
        elif name in scope.constants:
            survey.uses_constants = True
            return "number"
        elif signal := scope.signals.get(name):
            survey.uses_units |= bool(signal.unit)
            if name not in self.undeclared:
                return scope.sort_of_name(name)
        elif is_clock(name, scope):
            return "number"
        elif self.closed and name in scope.definitions:
            survey.add(error("wrong-arguments", node.span, f"{quoted(name)} takes arguments. Add them in brackets."))
        elif self.closed and name:
            advice, fixes = _keyword_advice(name, node.span) or self._speller.did_you_mean(name, node.span)
            advice = advice or f" Declare it, as in '{self.declaring.signal.format(name_text(name[:60]))}'."
            message = f"{quoted(name)} is neither declared nor a column of an attached log.{advice}"
            survey.add(error("unknown-signal", node.span, message, *fixes))
        return None

    def _use_let(self, node: Name, survey: Survey, level: int) -> Sort:
        # Within a let, one that is still unchecked is waiting for this very let.
        used = self._lets.get(node.name) if survey.let else self.let(node.name)
        if used and not has_error(used.diagnostics):
            survey.names |= used.names
            survey.size += used.size
            survey.holes += [node.span] * bool(used.holes)
            survey.depth = max(survey.depth, level + used.depth)
            survey.uses_constants |= used.uses_constants
            survey.uses_units |= used.uses_units
            survey.mixes_values |= used.mixes_values or used.sort != "condition"
            return used.sort
        chain = self._chain(node.name, survey.let) if survey.let else []
        if survey.let and (chain or used is None):
            circle = " uses ".join([survey.let, *(chain or [node.name, "...", survey.let])])
            message = f"{quoted(survey.let)} is defined in terms of itself: {circle}. Write one of them out."
            survey.add(error("circular-let", node.span, message))
        else:
            survey.add(broken_declaration(node.name, node.span))
        return None

    def _constant_bound(self, name: str, span: tree.Span, survey: Survey) -> None:
        if name == tree.HOLE_BOUND:
            survey.holes.append(span)
            return
        survey.names.add(name)
        survey.uses_constants = True
        if name in self.broken:
            survey.add(broken_declaration(name, span))
        elif name not in self.scope.constants:
            advice, fixes = _keyword_advice(name, span) or did_you_mean(name, self.scope.constants, span, name_text)
            example = "T" if self.scope.defines(name) else name_text(name[:60])
            advice = advice or f" Declare one, as in '{self.declaring.constant.format(example)}'."
            message = f"A bound is a number or a constant, and {quoted(name)} is neither.{advice}"
            survey.add(error("unknown-constant", span, message, *fixes))

    def _comparison(self, node: Compare, survey: Survey, level: int) -> None:
        mode = mode_word(node, self.scope)
        if mode and (mode[0].type == "enum" or mode[0].type is None or mode[0].name in self.undeclared):
            signal, word = mode
            self._sort(node.right if word is node.left else node.left, survey, level)
            survey.size += 1
            survey.names.add(word_text(word))
            if signal.values and signal.name not in self.undeclared and word_text(word) not in signal.values:
                survey.add(_unknown_mode(signal, word))
            elif word_text(word) in self.broken:
                survey.add(broken_declaration(word_text(word), word.span))
        elif node.op not in ("==", "!="):
            for side in (node.left, node.right):
                if self._expect("number", side, survey, level) == "mode":
                    break  # the other side is its value, not an unknown signal
        else:
            left, right = self._sort(node.left, survey, level), self._sort(node.right, survey, level)
            if left and right and left != right and not ("condition" in (left, right) and _has_bit(node)):
                message = (
                    f"{quoted(to_text(node.left))} is a {left} and {quoted(to_text(node.right))} is a {right}, "
                    "so they cannot be compared. Compare like with like."
                )
                survey.add(error("type-mismatch", node.span, message))
        is_simple = isinstance(node.left, Name) and isinstance(node.right, Number) and not node.right.unit
        survey.mixes_values |= not mode and not is_simple

    def _wrong_sort(self, node: Node, sort: Sort, wanted: Sort) -> Diagnostic:
        written = to_text(node)
        message = f"{quoted(written)} is a {sort}, but a {wanted} is needed here."
        signal = self.scope.signals.get(node.name) if isinstance(node, Name) else None
        if sort == "mode" and signal and signal.values:
            tests = [f"{written} == {name_text(value)}" for value in signal.values[:5]]
            fixes = [replacement(f"Write {quoted(test)}", node.span, test) for test in tests if wanted == "condition"]
            return error("type-mismatch", node.span, f"{message} Test its value, as in {quoted(tests[0])}.", *fixes)
        if isinstance(node, tree.Hole):
            other = "?" if node.is_condition else "??"
            return error(
                "type-mismatch", node.span, f"{message} Write {other}.", replacement(f"Write {other}", node.span, other)
            )
        if isinstance(node, Text) and wanted == "condition":
            return error("type-mismatch", node.span, f"{message} Remove the quotation marks around a formula.")
        advice = {
            "number": f"Compare it with something, as in {quoted(written + ' > 0')}.",
            "condition": "A condition stands on its own, or after 'not'.",
            "mode": "Modes are tested with == and != only.",
        }
        return error("type-mismatch", node.span, f"{message} {advice[sort or 'mode']}")


def _has_bit(node: Compare) -> bool:
    """`brake == 1` is how many write a Boolean signal."""
    return any(isinstance(side, Number) and side.value in (0, 1) for side in (node.left, node.right))


def _keyword_advice(name: str, span: tree.Span) -> tuple[str, tuple[Fix, ...]] | None:
    """For `True` and `Inf`, as Python and MATLAB spell them."""
    keyword = {"true": "true", "false": "false", "inf": "inf", "infinity": "inf"}.get(name.lower())
    return did_you_mean(keyword, [keyword], span) if keyword else None


def _unknown_mode(signal: Signal, word: Name | Number | Text) -> Diagnostic:
    advice, fixes = did_you_mean(word_text(word), signal.values, word.span, name_text)
    advice = advice or f" Its values are {', '.join(signal.values[:12])}{', ...' * (len(signal.values) > 12)}."
    return error(
        "unknown-mode", word.span, f"{quoted(word_text(word))} is not a value of {quoted(signal.name)}.{advice}", *fixes
    )
