"""Reading Breach specifications."""

from __future__ import annotations

import math
import operator
import re
from collections import ChainMap
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import partial

from lark import Token

from stlsmith.logic.checks import Declaring
from stlsmith.logic.declarations import Constant, Signal
from stlsmith.logic.diagnostic import Diagnostic, FormulaError, error, quoted, warning
from stlsmith.logic.syntax.parser import parse_tokens
from stlsmith.logic.syntax.tree_builder import span_of
from stlsmith.logic.tree import Arithmetic, Call, Name, Negate, Node, Number, Span, walk
from stlsmith.spec.formats import SpecFormat
from stlsmith.spec.formats.req.layout import plain_lines
from stlsmith.spec.formats.statements import File, Tokens, extent, foreign_blocks, unsupported

_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_COMMENT = re.compile(r"#.*|//.*|/\*[\s\S]*?(?:\*/|\Z)")
_STATEMENT = re.compile(r":=|^[^\S\n]*+(?:param|(?:(?:in|out)put[^\S\n]++)?signal)[^\S\n]++\w", re.MULTILINE)
_FUNCTIONS = frozenset(
    "abs sqrt exp log log10 sin cos tan asin acos atan atan2 floor ceil round sign min max power mod".split()
)
_DECLARING = ("param", "signal", "input", "output")
Amount = Fraction | float  # exact, so that 3*0.1 is a whole number of 0.1 s periods; a float only when infinite


def _recognises(text: str) -> bool:
    text = plain_lines(text).removeprefix("\ufeff")
    code = _COMMENT.sub("", text)
    return bool(_STATEMENT.search(code)) or text.lstrip().startswith("#") and not code.strip()


def _read(file: File) -> None:
    statements = list(_statements(file.tokens))
    formulas = [statement for statement in statements if ":=" in statement[1:2]]
    reader = _Reader(file, {str(statement[0]) for statement in formulas})
    for statement in statements:
        if ":=" not in statement[1:2]:
            reader.declare(statement)
    file.add_formulas(
        [file.define(statement[:2], statement[2:], reader.prepare, reader.respell) for statement in formulas]
    )


FORMAT = SpecFormat(
    "breach",
    partial(foreign_blocks, "breach", _read),
    _recognises,
    lists_every_signal=False,
    declaring=Declaring("signal {}", "param {} = 0.1"),
)


def _statements(tokens: Tokens) -> Iterator[Tokens]:
    """A statement runs on, over line ends too, until a line starts with `NAME :=` or a declaring word."""
    statement: list[Token] = []
    for index, token in enumerate(tokens):
        starts_line = index > 0 and token.line != tokens[index - 1].line
        if statement and (
            token == ";" or starts_line and (token in _DECLARING or ":=" in tokens[index + 1 : index + 2])
        ):
            yield statement
            statement = []
        if token != ";":
            statement.append(token)
    if statement:
        yield statement


def _comma_separated(tokens: Tokens) -> list[Tokens]:
    parts: list[list[Token]] = [[]]
    open_brackets = 0
    for token in tokens:
        open_brackets += (token.type in ("LPAR", "LSQB")) - (token.type in ("RPAR", "RSQB"))
        if token.type == "SEPARATOR" and open_brackets <= 0:
            parts.append([])
        else:
            parts[-1].append(token)
    return list(parts)


def _stand_in(kind: str, value: str, span: Span) -> Token:
    return Token(kind, value, start_pos=span.start, end_pos=span.end)


class _Reader:
    def __init__(self, file: File, formula_names: set[str]) -> None:
        self._file = file
        self._known = set(formula_names)
        self._params: dict[str, Amount] = {}
        self._disputed: set[str] = set()

    def declare(self, statement: Tokens) -> None:
        words = statement[1:] if statement[0] in ("input", "output") else statement
        parts = [part for part in _comma_separated(words[1:]) if part]
        if "signal" in words[:1] and all(token.type in ("NAME", "SEPARATOR") for token in words):
            for name in (token for part in parts for token in part):
                self._known.add(name)
                self._file.declare([name], name, Signal(str(name), "real"))
        elif "param" in words[:1] and all(
            len(part) > 2 and part[0].type == "NAME" and part[1] == "=" for part in parts
        ):
            for part in parts:
                self._declare_param(part)
        else:
            self._file.reject(statement, "'signal x, y', 'param a = 1, b = 2' or 'name := formula'")

    def prepare(self, tokens: Tokens) -> tuple[Tokens, list[Diagnostic]]:
        """Works out what stands between [ and ], and names what cannot be evaluated."""
        prepared: list[Token] = []
        found: list[Diagnostic] = []
        index = 0
        while index < len(tokens):
            token, end = tokens[index], index + 1
            if token.type in ("LSQB", "AT_TIME"):
                while end < len(tokens) and tokens[end].type not in ("RSQB", "LSQB", "AT_TIME"):
                    end += 1
                end += "]" in tokens[end : end + 1]
                try:
                    prepared += self._bracket(tokens[index:end], prepared[-1] if prepared else None)
                except FormulaError as failure:
                    found += failure.diagnostics
            elif token in _FUNCTIONS and "(" in tokens[end : end + 1]:
                prepared.append(_stand_in("FUNCTION", token, span_of(token)))
            elif token == "pi" and token not in self._known:
                prepared.append(_stand_in("NUMBER", repr(math.pi), span_of(token)))
            else:
                prepared.append(token)
                found += filter(None, [self._objection(token, tokens[end].type if end < len(tokens) else "")])
            index = end
        return prepared, found

    def respell(self, node: Node) -> Node:
        """MATLAB's functions, and `t` for the time."""
        span = node.span
        match node:
            case Name("t") if "t" not in self._known:
                return Call("time", (), span=span)
            case Call("log", arguments):
                return Call("ln", arguments, span=span)
            case Call("power" | "mod" as name, (left, right)):
                return Arithmetic("^" if name == "power" else "%", left, right, span=span)
            case Call("round", (value,)):  # halves go away from zero, and not to the even number
                size = Arithmetic("+", Call("abs", (value,), span=span), Number(0.5, span=span), span=span)
                return Arithmetic("*", Call("sign", (value,), span=span), Call("floor", (size,), span=span), span=span)
            case Call("min" | "max", (value,)):  # of one number, and not of the signal so far
                return value
        return node

    def _declare_param(self, part: Tokens) -> None:
        name = str(part[0])
        self._known.add(name)
        try:
            value = _exact(float(self._amount(part[2:], self._params)))  # rounded, or squaring could grow without end
        except FormulaError as failure:
            self._file.declare(part, part[0], failure.diagnostics[0])
            return
        if self._params.setdefault(name, value) != value:
            self._disputed.add(name)
        self._file.declare(part, part[0], Constant(name, float(value)))

    def _objection(self, token: Token, following: str) -> Diagnostic | None:
        span = span_of(token)
        if token.type == "FOREIGN":
            return unsupported(span, f"MATLAB's {quoted(token)}")
        if token in self._params and following in ("AT_TIME", "LSQB"):
            message = f"{quoted(token)} is a param, but is read here as a signal. Rename one of the two."
            return error("duplicate-name", span, message)
        if token.type != "NAME" or following in ("AT_TIME", "LSQB"):
            return None
        if following == "LPAR":
            return unsupported(span, f"the function {quoted(token)}")
        if token in self._known or token == "t":
            return None
        message = (
            f"No 'param' gives {quoted(token)} a value, so it is taken for a signal. Add 'param {token[:60]} = ...'."
        )
        return warning("unknown-constant", span, message)

    def _bracket(self, tokens: Tokens, before: Token | None) -> Tokens:
        opening, inside, closing = tokens[0], tokens[1:-1], tokens[-1]
        if closing.type != "RSQB" or not inside:
            return tokens
        if before is not None and before.type == "NAME":
            # `t` must move the reading one for one, as in x[t-2*dt] but not x[2*t] or x[0].
            moment = [_stand_in("NAME", "t", span_of(opening)), *inside] if opening.type == "AT_TIME" else inside
            at_zero, at_one, at_two = (
                self._amount(moment, ChainMap({"t": Fraction(t)}, self._params)) for t in (0, 1, 2)
            )
            if (at_one - at_zero, at_two - at_one) != (1, 1):
                raise FormulaError(
                    [unsupported(extent(tokens), f"{quoted(before)} at a time other than t plus a constant")]
                )
            span = extent(inside)
            shift = [_stand_in("PLUS", "+", span), self._number(at_zero, span)] if at_zero else []
            return [_stand_in("AT_TIME", opening, span_of(opening)), *shift, closing]
        if opening.type == "AT_TIME":  # an interval that starts at a param called t
            inside = [_stand_in("NAME", "t", span_of(opening)), *inside]
        bounds = _comma_separated(inside)
        if len(bounds) == 1 and len(inside) == 2:  # MATLAB's [0 5]
            bounds = [inside[:1], inside[1:]]
        if len(bounds) != 2 or not all(bounds):
            raise FormulaError([error("malformed-interval", extent(tokens), "An interval is written [a, b].")])
        low, high = (
            bound[0]
            if len(bound) == 1 and bound[0] in self._params
            else self._number(self._amount(bound, self._params), extent(bound))
            for bound in bounds
        )
        return [_stand_in("LSQB", "[", span_of(opening)), low, _stand_in("SEPARATOR", ",", span_of(low)), high, closing]

    def _number(self, amount: Amount, span: Span) -> Token:
        return _stand_in("INF" if amount == math.inf else "NUMBER", repr(float(amount)), span)

    def _amount(self, tokens: Tokens, params: Mapping[str, Amount]) -> Amount:
        span = extent(tokens)
        tokens = [_stand_in("FUNCTION", each, span_of(each)) if each == "abs" else each for each in tokens]
        tree, problems = parse_tokens(self._file.grammar, self._file.text, tokens)
        for name in (node for node in walk(tree) if isinstance(node, Name) and not problems):
            if name.name in self._disputed or name.name not in params and name.name != "pi":
                message = (
                    f"No 'param' gives {quoted(name.name)} a single value. Add 'param {name.name[:60]} = ...' once."
                )
                raise FormulaError([error("unknown-constant", name.span, message)])
        try:
            if not problems and not math.isnan(amount := _evaluate(tree, params)):
                return amount
        except (ArithmeticError, TypeError):
            pass
        message = "stlsmith cannot work out this value. Use numbers, params, brackets and + - * / only."
        raise FormulaError([error("unsupported", span, message)])


def _evaluate(node: Node, params: Mapping[str, Amount]) -> Amount:
    match node:
        case Number(value):
            return _exact(value)
        case Name(name):
            return params[name] if name in params else _exact(math.pi)
        case Negate(operand):
            return -_evaluate(operand, params)
        case Call("abs", (operand,)):
            amount = _evaluate(operand, params)
            return -amount if amount < 0 else amount
        case Arithmetic(op, left, right) if op in _OPERATIONS:
            return _OPERATIONS[op](_evaluate(left, params), _evaluate(right, params))
    raise TypeError("not a number")


def _exact(value: float) -> Amount:
    return Fraction(repr(value)) if math.isfinite(value) else value
