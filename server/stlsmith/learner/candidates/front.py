"""The trade-off of size against errors found so far, what is proved about it, and which formula to recommend."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from stlsmith.learner import light_terms
from stlsmith.learner.candidates.respelling import to_node
from stlsmith.learner.data.sample import Sample
from stlsmith.learner.light_terms import Term
from stlsmith.logic.tree import Compare, Node, children

_NODE_BITS, _THRESHOLD_BITS, _BOUND_BITS = 4.0, 5.0, 4.5
_READING_BITS = 0.01  # only settles ties, in favour of what reads more easily
_MANY_TRACES = 50


class Entry(NamedTuple):
    size: int
    errors: int  # weighted
    term: Term


def formula_size(formula: Node) -> int:
    """Distinct subformulas, a comparison as one."""
    seen, pending = set(), [formula]
    while pending:
        node = pending.pop()
        seen.add(node)
        if not isinstance(node, Compare):
            pending.extend(children(node))
    return len(seen)


@dataclass
class Front:
    sample: Sample
    budget: int | None = None  # the errors allowed, when the user names a loss
    on_better: Callable[[Entry], None] | None = None
    entries: list[Entry] = field(default_factory=list)  # sizes rise and errors fall
    floors: dict[int, int] = field(default_factory=dict)  # proved: nothing of this size or less errs less

    def __post_init__(self) -> None:
        self._costs: dict[Entry, float] = {}
        self.total = int(self.sample.weights.sum())
        self.goal = max(self.budget or 0, self.sample.unavoidable_errors)
        self._guessing_errors = min(
            int(self.sample.weights[side].sum()) for side in (self.sample.good, ~self.sample.good)
        )
        good = int(self.sample.good.sum())
        # With a handful of runs, a wrong label is less likely than a formula that needs a few more nodes.
        self._bit_price = min(1.0, math.sqrt(min(good, self.sample.count - good) / _MANY_TRACES))

    def offer(self, term: Term, errors: int) -> None:
        entry = Entry(formula_size(to_node(self.sample, term)), errors, term)
        rivals = [other for other in self.entries if other.size <= entry.size and other.errors <= errors]
        if any(other[:2] != entry[:2] or self.cost(other.term, errors) <= self.cost(term, errors) for other in rivals):
            return
        kept = [other for other in self.entries if other.size < entry.size or other.errors < errors]
        self.entries = sorted([*kept, entry])
        self._costs[entry] = self.cost(term, errors, entry.size)
        if self.on_better and self.pick() is entry:
            self.on_better(entry)

    def pick(self) -> Entry:
        """The smallest within the budget, else the most accurate; with no budget, the shortest description."""
        if self.budget is None:
            return self.shortest()
        return next((entry for entry in self.entries if entry.errors <= self.goal), self.entries[-1])

    def shortest(self) -> Entry:
        """Of those that beat a guess, if any does."""
        return min(self.entries, key=lambda entry: (entry.errors >= self._guessing_errors, self._costs[entry]))

    def is_satisfied(self) -> bool:
        return bool(self.entries) and self.entries[-1].errors <= self.goal

    def is_settled(self) -> bool:
        """Nothing that a search could still find would be picked instead."""
        return self.is_satisfied() and self.is_minimal(
            self.entries[-1].size if self.budget is None else self.pick().size, self.goal
        )

    def errors_at(self, size: int) -> int:
        return min((entry.errors for entry in self.entries if entry.size <= size), default=self.total + 1)

    def is_minimal(self, size: int, errors: int) -> bool:
        """Whether every smaller formula is proved to make more errors than these."""
        return size == 1 or any(proved >= size - 1 and floor > errors for proved, floor in self.floors.items())

    def cost(self, term: Term, errors: int, size: int | None = None) -> float:
        """Bits to write the formula down, then to name the traces that it gets wrong.

        A clause that only explains a few wrong labels costs more bits than it saves.
        """
        parts = [part for _, part in light_terms.places(term)]
        bits = _NODE_BITS * (size or len(parts))
        for part in parts:
            bits += _THRESHOLD_BITS * (part.op == light_terms.ATOM and self.sample.families[part.family].is_real)
            bits += _BOUND_BITS * ((part.low > 0) + (part.high != light_terms.UNBOUNDED))
            bits += _READING_BITS * (
                1 + (part.op in (light_terms.UNTIL, light_terms.NEXT)) + (part.op == light_terms.NOT) / 2
            )
        return self._bit_price * bits + self._bits_to_name(errors)

    def may_be_chance(self, entry: Entry) -> bool:
        """Whether simply listing the rarer class is as short as the formula and its errors."""
        return self._costs[entry] >= self._bits_to_name(self._guessing_errors)

    def _bits_to_name(self, errors: int) -> float:
        count = self.sample.count
        wrong = min(errors / self.total, 0.5) * count
        choices = math.lgamma(count + 1) - math.lgamma(wrong + 1) - math.lgamma(count - wrong + 1)
        return choices / math.log(2) + math.log2(1 + errors / self.total * count)
