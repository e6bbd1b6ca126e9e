"""Reading RTAMT specifications, of both the released version and its successor, which ends formulas with `;`."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

from stlsmith.logic import tree
from stlsmith.logic.checks import Declaring
from stlsmith.logic.declarations import Constant, Signal
from stlsmith.logic.diagnostic import MOST_REPORTED, Diagnostic, Fix, error, insertion, quoted, replacement, warning
from stlsmith.logic.sorts import sort_of
from stlsmith.logic.syntax.spellings import STARTS_OPERAND, TAKES_NUMBER
from stlsmith.logic.syntax.tree_builder import number_of, span_of
from stlsmith.logic.tree import Arithmetic, Call, Compare, Node, Number, Window
from stlsmith.spec.formats import SpecFormat
from stlsmith.spec.formats.statements import File, Statement, Tokens, extent, foreign_blocks

FUNCTIONS = frozenset({"sqrt", "exp", "pow", "ln", "log"})
_NUMERIC_TYPES = frozenset({"float", "int", "long", "complex"})
_MODIFIERS = frozenset({"input", "output", "internal"})
_FIXED_LENGTH = {"specification": 2, "from": 4, "@": 7}
_KEYWORDS = _NUMERIC_TYPES | _MODIFIERS | {"const", *_FIXED_LENGTH}
_RTAMT_SPELLING = {"&&": "and", "||": "or", "=>": "->", "!=": "!=="}


def _read(file: File) -> None:
    variables: list[Tokens] = []
    definitions: list[Statement] = []
    values: set[str] = set()  # named formulas that are numbers
    conditions: set[str] = set()
    for statement, is_formula in _statements(file.tokens):
        if is_formula:
            head = statement[:2] if _is_assignment(statement, 0) else []
            definition = file.define(head, statement[len(head) :], _objections, _respelled)
            is_value = definition.name is not None and _is_number(definition.parsed.tree, conditions)
            definitions.append(definition)
            (values if is_value else conditions).add(str(definition.name or ""))
        elif statement[0] == "const":
            _declare_constant(file, statement)
        elif statement[0] in _FIXED_LENGTH:
            if len(statement) < _FIXED_LENGTH[statement[0]]:
                file.reject(statement, "'specification NAME', 'from MODULE import TYPE' or '@topic(NAME, TOPIC)'")
        elif len(statement) == 2 and statement[1].type == "NAME" and statement[0] not in ("bool", "real"):
            variables.append(statement)
        else:
            file.reject(statement, "'float NAME'; RTAMT has no bool or real, and reserves letters such as F and G")
    if definitions:
        values.discard(str(definitions[-1].name))  # the last formula is the result, whatever it is
    file.add_formulas([_typed(definition, values, conditions) for definition in definitions], values)
    _declare_signals(file, variables, definitions)


FORMAT = SpecFormat(
    "rtamt", partial(foreign_blocks, "rtamt", _read), declaring=Declaring("float {}", "const float {} = 0.1")
)


def _statements(tokens: Tokens) -> Iterator[tuple[Tokens, bool]]:
    """Each statement, and whether it is a formula. Line ends mean nothing to RTAMT."""
    types = {*_NUMERIC_TYPES, "bool", "real"}
    start = 0
    while start < len(tokens):
        first = tokens[start]
        if first == ";" or first in _MODIFIERS:
            start += 1
            continue
        if first == "const":
            longest = _constant_length(tokens, start)
        elif first in types and not _is_assignment(tokens, start):
            longest = 2
        else:
            longest = _FIXED_LENGTH.get(first, 0)
        end = _declaration_end(tokens, start, longest) if longest else _formula_end(tokens, start, types)
        statement = tokens[start:end]
        if first == "from" and len(statement) == 4:
            types.add(statement[3])
        yield statement, not longest
        start = end


def _constant_length(tokens: Tokens, start: int) -> int:
    """It takes in a calculation such as `2 * 3`, which must be refused rather than count as 2."""
    end = start + 5 + ("-" in tokens[start + 4 : start + 5])
    while end < len(tokens) and tokens[end].type in TAKES_NUMBER and tokens[end].line == tokens[start].line:
        end += 2
    return end - start


def _declaration_end(tokens: Tokens, start: int, longest: int) -> int:
    """A half-typed declaration stops at the end of its line, rather than swallow the next."""
    end = start + 1
    while end < min(start + longest, len(tokens)) and tokens[end].line == tokens[start].line:
        end += 1
    return end


def _formula_end(tokens: Tokens, start: int, types: Collection[str]) -> int:
    open_brackets = 0
    for index in range(start + 1, len(tokens)):
        last, token = tokens[index - 1], tokens[index]
        open_brackets += (last.type in ("LPAR", "LSQB")) - (last.type in ("RPAR", "RSQB"))
        is_complete = open_brackets <= 0 and last.type in ("NAME", "NUMBER", "RPAR", "TRUE", "FALSE")
        starts_another = is_complete and token.type in STARTS_OPERAND and token.line != last.line
        is_assignment = _is_assignment(tokens, index) and (token.line != last.line or is_complete)
        if token == ";" or token in _KEYWORDS or token in types or is_assignment or starts_another:
            return index
    return len(tokens)


def _is_assignment(tokens: Tokens, index: int) -> bool:
    return tokens[index].type == "NAME" and index + 1 < len(tokens) and tokens[index + 1] == "="


def _objections(tokens: Tokens) -> tuple[Tokens, list[Diagnostic]]:
    found = []
    for token in tokens:
        span = span_of(token)
        if token.type == "FOREIGN" or token == "=":
            right = _RTAMT_SPELLING.get(token, "==")
            message = f"RTAMT does not accept {quoted(token)} here. Write '{right}'."
            found.append(error("syntax", span, message, replacement(f"Write '{right}'", span, right)))
    return tokens, found


def _respelled(node: Node) -> Node:
    match node:
        case Call("pow", (base, exponent)):
            return Arithmetic("^", base, exponent, span=node.span)
        case Call("log", (value, base)):
            return Arithmetic(
                "/", Call("ln", (value,), span=node.span), Call("ln", (base,), span=node.span), span=node.span
            )
    return node


def _typed(definition: Statement, values: Collection[str], conditions: Collection[str]) -> Statement:
    parsed = definition.parsed
    if not parsed.ok:
        return definition
    typed = _retyped(parsed.tree, definition.name in values, conditions)
    warnings = tuple(_version_dependent(parsed.tree))[:MOST_REPORTED]
    return definition._replace(parsed=parsed._replace(tree=typed, diagnostics=parsed.diagnostics + warnings))


def _retyped(node: Node, wants_number: bool, conditions: Collection[str]) -> Node:
    """RTAMT has only numbers: a positive one counts as true, and `once[d:d]` of one is its value d earlier."""
    if wants_number and isinstance(node, Window) and node.interval and node.interval.low == node.interval.high:
        delay = node.interval.low
        if not isinstance(delay.value, str):
            offset = replace(delay, value=-delay.value) if node.op in tree.PAST_OPS else delay
            return tree.Shifted(_retyped(node.operand, True, conditions), offset, span=node.span)
    if isinstance(node, tree.Unary) and node.op == "prev":
        return replace(node, operand=_retyped(node.operand, wants_number, conditions))
    is_number = _is_number(node, conditions)
    node = tree.map_children(node, lambda child: _retyped(child, is_number or isinstance(node, Compare), conditions))
    return Compare(">", node, Number(0.0), span=node.span) if is_number and not wants_number else node


def _is_number(node: Node, conditions: Collection[str]) -> bool:
    return sort_of(node, lambda name: "condition" if name in conditions else "number") == "number"


def _version_dependent(formula: Node) -> Iterator[Diagnostic]:
    for node in tree.walk(formula):
        if isinstance(node, Arithmetic) and isinstance(left := node.left, Arithmetic):
            is_unbracketed = left.span.start == node.span.start
            if is_unbracketed and (left.op, node.op) in (("-", "+"), ("/", "*")):
                message = (
                    f"RTAMT 0.4.10 reads 'a {left.op} b {node.op} c' as 'a {left.op} (b {node.op} c)', whereas later "
                    "versions and stlsmith work from left to right. Add brackets."
                )
                fix = Fix("Bracket from the left", (insertion(left.span.start, "("), insertion(left.span.end, ")")))
                yield warning("ambiguous-arithmetic", node.span, message, fix)


def _declare_constant(file: File, statement: Tokens) -> None:
    is_whole = len(statement) >= 5 and statement[2].type == "NAME" and statement[3] == "="
    is_number = [token.type for token in statement[4:]] in (["NUMBER"], ["MINUS", "NUMBER"])
    if is_whole and is_number and math.isfinite(value := number_of(statement[-1])):
        file.declare(statement, statement[2], Constant(str(statement[2]), -value if len(statement) == 6 else value))
    elif is_whole:
        problem = error("malformed-declaration", extent(statement[4:]), "A constant is one number. Write its value.")
        file.declare(statement, statement[2], problem)
    else:
        file.reject(statement, "'const float NAME = 5'")


def _declare_signals(file: File, variables: list[Tokens], definitions: list[Statement]) -> None:
    """A variable that a formula defines is no signal, and a ROS message stands for those fields that are used."""
    defined = {definition.name for definition in definitions}
    fields: dict[str, dict[str, None]] = {}
    for definition in definitions:
        for token in definition.parsed.tokens:
            if token.type == "NAME" and "." in token:
                fields.setdefault(token.partition(".")[0], {})[token] = None
    for statement in variables:
        kind, name = statement
        for signal in [name] if kind in _NUMERIC_TYPES else fields.get(name, ()):
            if signal not in defined:
                file.declare(statement, name, Signal(str(signal), "real"))
