"""Comparisons and Boolean signals: from columns to truth."""

from __future__ import annotations

import math
from typing import TypeAlias, assert_never

import numpy as np

from stlsmith.errors import InputError
from stlsmith.logic.functions import function_of
from stlsmith.logic.printer import name_text, number_text, to_text
from stlsmith.logic.tree import (
    MIRRORED,
    Arithmetic,
    Bound,
    Call,
    Compare,
    Connective,
    Name,
    Negate,
    Node,
    Number,
    Shifted,
    Text,
    Truth,
    Unary,
    Wait,
    Window,
)
from stlsmith.monitor import kernels
from stlsmith.monitor.kernels import FALSE, TINY, TRUE
from stlsmith.monitor.modes import check_spelling, code_of
from stlsmith.monitor.presence import Presence
from stlsmith.monitor.timeline import Steps, Timeline
from stlsmith.traces.rounding import snapped
from stlsmith.traces.tables.cells import composed, to_number, truth_of
from stlsmith.traces.time.clock import Floats
from stlsmith.traces.trace import TRUTH_LABELS, Column, Trace

Term: TypeAlias = Steps | float


class Atoms:
    def __init__(self, trace: Trace, timeline: Timeline, ticks: dict[Bound, int], presence: Presence) -> None:
        self._trace, self._timeline, self._ticks, self._presence = trace, timeline, ticks, presence
        self.met_missing_data = False
        self.undeclared_words: dict[tuple[str, str], None] = {}  # each signal and word that were compared

    def boolean(self, name: str, missing: float) -> Steps:
        column = self._numeric(name)
        if not column.is_binary:
            row = int(np.argmax((column.values != 0) & (column.values != 1) & ~np.isnan(column.values)))
            raise InputError(
                f"{self._trace.name}, column '{name}': sample {row + 1} is {number_text(column.values[row])}, which "
                f"is neither true nor false. Compare the signal with a value, as in `{name_text(name)} != 0`."
            )
        values, keys = self._presence.held(name, column.values)
        return Steps(self._equal(values, 1.0, missing), keys)

    def compare(self, node: Compare, missing: float) -> Steps:
        """`missing` is the result wherever data is missing."""
        op, (left, right) = node.op, self._sides(node)
        if not isinstance(left, Steps):
            op, left, right = MIRRORED[op], (right if isinstance(right, Steps) else self._constant(right)), left
        values, limit, keys = self._aligned(left, right)
        if op in ("==", "!="):
            return Steps(self._equal(values, limit, missing, wanted=op == "=="), keys)
        if isinstance(limit, np.ndarray) or math.isnan(limit):
            with np.errstate(all="ignore"):
                values, limit = np.where(values == limit, 0.0, values - limit), 0.0
        # On a long log new memory costs more than the comparison, so a calculated array is overwritten.
        is_column = any(values is column.values for column in self._trace.columns.values())
        out = np.empty(len(values)) if is_column else values
        sign, tie = 1.0 if ">" in op else -1.0, TINY if "=" in op else -TINY
        self.met_missing_data |= kernels.margins(values, limit, sign, tie, missing, out)
        return Steps(out, keys)

    def term(self, node: Node) -> Term:
        """A number at each moment, NaN where it is unknown."""
        match node:
            case Number(value) | Truth(value):
                return float(value)
            case Name(name):
                return self._presence.held(name, self._numeric(name).values)
            case Negate(operand):
                term = self.term(operand)
                return term.negated() if isinstance(term, Steps) else -term
            case Call(_, (operand,)):
                term, apply = self.term(operand), function_of(node).apply
                return Steps(apply(term.values), term.keys) if isinstance(term, Steps) else float(apply(term))
            case Shifted(operand, offset):
                return self._shifted(self.term(operand), offset)
            case Arithmetic(op, left, right):
                left_values, right_values, keys = self._aligned(self.term(left), self.term(right))
                values = _calculate(op, left_values, right_values)
                return Steps(values, keys) if values.ndim else float(values)
            case Call() | Text() | Compare() | Unary() | Connective() | Window() | Wait():
                raise InputError(f"`{to_text(node)}` is not a number, so it cannot be compared or calculated with.")
        assert_never(node)

    def _equal(self, left: Floats, right: Floats | float, missing: float, wanted: bool = True) -> Floats:
        result = (left == right) - 0.5
        result *= TRUE if wanted else FALSE
        for side in (left, right):
            if (is_missing := np.isnan(side)).any():
                result[is_missing] = missing
                self.met_missing_data = True
        return result

    def _sides(self, node: Compare) -> tuple[Term, Term]:
        if node.op in ("==", "!="):
            for signal, other in ((node.left, node.right), (node.right, node.left)):
                if sides := self._text_sides(signal, other):
                    return sides
        return self.term(node.left), self.term(node.right)

    def _text_sides(self, signal: Node, other: Node) -> tuple[Term, Term] | None:
        """Both sides as codes of `signal`'s values, if this is a comparison of text."""
        name, other_name = _name_in(signal), _name_in(other)
        if name is None or (name not in self._trace.columns and not isinstance(other, Text)):
            return None
        column = self._trace.column(name)
        if column.fault and column.type != "enum":
            raise InputError(column.fault)
        if other_name is not None and other_name in self._trace.columns:
            other_column = self._trace.column(other_name)
            if not (column.type == "enum" and other_column.labels) or self._is_spoilt(column):
                return None
            for word in set(other_column.labels) - {*column.labels, *other_column.placeholders}:
                check_spelling(word, name, self._trace)
            codes = np.array([code_of(word, name, self._trace) for word in other_column.labels] + [np.nan])
            recoded = codes[np.nan_to_num(other_column.without(other_column.placeholders), nan=-1).astype(np.intp)]
            return self._coded(signal, column.without(column.placeholders)), self._coded(other, recoded)
        if isinstance(other, Text):
            word = composed(other.value)
        elif isinstance(other, Name) and column.labels:
            if not self._is_word_for(column, other.name):
                raise self._trace.missing(other.name)
            word = composed(other.name)
        elif isinstance(other, Number) and column.type == "enum" and column.fault is None:
            word = number_text(other.value)
        else:
            return None
        code = code_of(word, name, self._trace)
        check_spelling(word, name, self._trace)
        if column.labels and not column.has_declared_modes:
            self.undeclared_words[name, word] = None
        # `mode != "n/a"` asks about the placeholder itself.
        return self._coded(signal, column.without(set(column.placeholders) - {word})), code

    def _is_word_for(self, column: Column, name: str) -> bool:
        """Whether a name that is no column stands for one of this column's values, and not for a missing signal."""
        if name in self._trace.declared:
            return False
        return truth_of(name) is not None or tuple(map(str.lower, column.labels)) != TRUTH_LABELS

    @staticmethod
    def _is_spoilt(column: Column) -> bool:
        """Numbers with stray text among them, rather than modes."""
        return column.fault is not None and any(to_number(label) is not None for label in column.labels)

    def _coded(self, node: Node, codes: Floats) -> Term:
        if isinstance(node, Shifted):
            return self._shifted(self._coded(node.operand, codes), node.offset)
        return self._presence.held(_name_in(node) or "", codes)

    def _shifted(self, term: Term, offset: Bound) -> Term:
        return self._timeline.shift(term, self._ticks[offset], np.nan) if isinstance(term, Steps) else term

    def _numeric(self, name: str) -> Column:
        column = self._trace.column(name)
        if column.fault or column.type == "enum":
            raise InputError(column.fault or f"'{name}' holds text. Compare it with one of its values.")
        return column

    def _constant(self, value: float) -> Steps:
        return self._timeline.from_rows(np.full(len(self._trace), value))

    def _aligned(self, left: Term, right: Term) -> tuple:
        if isinstance(left, Steps):
            return self._timeline.align(left, right) if isinstance(right, Steps) else (left.values, right, left.keys)
        return (left, right.values, right.keys) if isinstance(right, Steps) else (left, right, None)


_OPERATIONS: dict[str, np.ufunc] = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}


def _calculate(op: str, left: Floats | float, right: Floats | float) -> Floats:
    with np.errstate(all="ignore"):
        result = _OPERATIONS[op](left, np.where(right == 0, np.nan, right) if op == "/" else right)
        # A difference inherits the rounding errors of its operands, however small it is itself.
        return snapped(result, np.abs(left) + np.abs(right) if op in "+-" else 2 * np.abs(result))


def _name_in(node: Node) -> str | None:
    return _name_in(node.operand) if isinstance(node, Shifted) else node.name if isinstance(node, Name) else None
