"""Comparisons and Boolean signals: from columns to truth."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from stlsmith.errors import InputError
from stlsmith.logic.printer import name_text, number_text, to_text
from stlsmith.logic.tree import MIRRORED, Call, Compare, Name, Node, Number, Text, Truth
from stlsmith.monitor.timelines import kernels
from stlsmith.monitor.timelines.dense import Dense
from stlsmith.monitor.timelines.kernels import FALSE, TINY, TRUE, UNKNOWN
from stlsmith.monitor.timelines.ramps import Ramp, Term, held, pointwise, signed
from stlsmith.monitor.timelines.timeline import Steps
from stlsmith.monitor.values.calculation import difference
from stlsmith.monitor.values.evaluator import Evaluator
from stlsmith.monitor.values.modes import check_spelling, code_of
from stlsmith.monitor.values.operands import Codes, Terms, sources
from stlsmith.traces.tables.cells import composed, to_number, truth_of
from stlsmith.traces.time.clock import Floats
from stlsmith.traces.trace import TRUTH_LABELS, Column


class Atom(NamedTuple):
    steps: Steps
    has_unknown: bool


class Atoms:
    def __init__(self, evaluation: Evaluator, terms: Terms) -> None:
        self._trace, self._timeline = evaluation.trace, evaluation.timeline
        self._presence, self._terms = evaluation.presence, terms
        self.undeclared_words: dict[tuple[str, str], None] = {}  # each signal and word that were compared
        self._absent_words: dict[str, float] = {}

    def boolean(self, node: Name | Call) -> Atom:
        """A signal or a function that stands as a condition."""
        if isinstance(node, Call) and node.function in ("bit", "changed"):
            term = self._terms.call(node, self.codes(*node.arguments) if node.function == "changed" else {})
        else:
            for source in sources(node):
                self._require_truths(source)
            term = self._terms.call(node, {}) if isinstance(node, Call) else self._terms.of(node, {})
        return _equal(held(term, self._timeline), 1.0)

    def compare(self, node: Compare) -> Atom:
        op, is_equality = node.op, node.op in ("==", "!=")
        if is_equality and (codes := self.codes(node.left, node.right)):
            left, right = (self._terms.of(side, codes) for side in (node.left, node.right))
        else:
            left, right = self._terms.sides(node.left, node.right)
        if isinstance(left, float):
            op, left, right = MIRRORED[op], right, left
        steps, limit = self._on_shared_keys(left, right)
        if is_equality:
            return _equal(steps, limit, wanted=op == "==")
        values = steps.values
        if isinstance(limit, np.ndarray) or math.isnan(limit):
            values, limit = difference(values, limit), 0.0
        # On a long log new memory costs more than the comparison, so a calculated array is overwritten.
        is_column = any(values is column.values for column in self._trace.columns.values())
        out = np.empty(len(values)) if is_column else values
        sign, tie = 1.0 if ">" in op else -1.0, TINY if "=" in op else -TINY
        return Atom(Steps(out, steps.keys), kernels.margins(out, values if is_column else None, limit, sign, tie))

    def codes(self, *sides: Node) -> Codes:
        """Numbers for the modes that the sides may have, the same for the same word; none if they are no text."""
        parts = [source for side in sides for source in sources(side)]
        names = [part for part in parts if isinstance(part, Name)]
        names.sort(key=lambda part: part.name not in self._trace.columns or not self._trace.columns[part.name].labels)
        if not names:
            return {id(part): self._absent(composed(part.value)) for part in parts if isinstance(part, Text)}
        for signal in names[:2]:
            codes: dict[int, Term] = {}
            for other in [part for part in parts if part is not signal] or parts:
                if pair := self._text_sides(signal.name, other):
                    codes[id(signal)], codes[id(other)] = pair
            if codes:
                return codes
        return {}

    def _on_shared_keys(self, left: Term, right: Term) -> tuple[Steps, Floats | float]:
        timeline = self._timeline
        if isinstance(left, Ramp) or isinstance(right, Ramp):
            apart = pointwise(difference, timeline, left, right)
            assert isinstance(apart, Ramp) and isinstance(timeline, Dense)
            return signed(apart, timeline), 0.0
        if isinstance(right, float):
            return held(left, timeline), right
        values, limits, keys = timeline.align(held(left, timeline), right)
        return Steps(values, keys), limits

    def _require_truths(self, node: Node) -> None:
        if not isinstance(node, Name):
            if not isinstance(node, Truth) and not self._terms.is_condition(node):
                raise not_a_condition(node)
        elif not (column := self._terms.numeric(node.name)).is_binary:
            row = int(np.argmax((column.values != 0) & (column.values != 1) & ~np.isnan(column.values)))
            raise InputError(
                f"{self._trace.name}, column '{node.name}': sample {row + 1} is {number_text(column.values[row])}, "
                "which is neither true nor false. Compare the signal with a value, as in "
                f"`{name_text(node.name)} != 0`."
            )

    def _text_sides(self, name: str, other: Node) -> tuple[Term, Term] | None:
        """Both sides as codes of the signal's values, if this is a comparison of text."""
        other_name = other.name if isinstance(other, Name) else None
        if name not in self._trace.columns and not isinstance(other, Text):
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
            codes = np.array([self._code(word, name) for word in other_column.labels] + [np.nan])
            recoded = codes[np.nan_to_num(other_column.without(other_column.placeholders), nan=-1).astype(np.intp)]
            own = self._presence.held(name, column.without(column.placeholders))
            return own, self._presence.held(other_name, recoded)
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
        code = self._code(word, name)
        check_spelling(word, name, self._trace)
        if column.labels and not column.has_declared_modes:
            self.undeclared_words[name, word] = None
        # `mode != "n/a"` asks about the placeholder itself.
        return self._presence.held(name, column.without(set(column.placeholders) - {word})), code

    def _is_word_for(self, column: Column, name: str) -> bool:
        """Whether a name that is no column stands for one of this column's values, and not for a missing signal."""
        if name in self._trace.declared:
            return False
        return truth_of(name) is not None or tuple(map(str.lower, column.labels)) != TRUTH_LABELS

    @staticmethod
    def _is_spoilt(column: Column) -> bool:
        """Numbers with stray text among them, rather than modes."""
        return column.fault is not None and any(to_number(label) is not None for label in column.labels)

    def _code(self, word: str, name: str) -> float:
        code = code_of(word, name, self._trace)
        return self._absent(word) if code == -1 and self._trace.columns[name].type == "enum" else code

    def _absent(self, word: str) -> float:
        """The code of a word that the column does not hold."""
        return self._absent_words.setdefault(word, -1.0 - len(self._absent_words))


def not_a_condition(node: Node) -> InputError:
    return InputError(f"`{to_text(node)}` is a value, not a condition. Compare it with something.")


def _equal(left: Steps, right: Floats | float, wanted: bool = True) -> Atom:
    result, has_unknown = (left.values == right) - 0.5, False
    result *= TRUE if wanted else FALSE
    for side in (left.values, right):
        if (is_unknown := np.isnan(side)).any():
            result[is_unknown], has_unknown = UNKNOWN, True
    return Atom(Steps(result, left.keys), has_unknown)
