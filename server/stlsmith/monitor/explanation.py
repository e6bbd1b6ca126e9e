"""One sentence that says why a verdict came out as it did, with the times and the values."""

from __future__ import annotations

import math
from itertools import groupby
from typing import NamedTuple, TypeAlias, assert_never

import numpy as np

from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import (
    Arithmetic,
    Call,
    Compare,
    Connective,
    Hole,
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
    children,
    walk,
)
from stlsmith.monitor.computed import is_computed, reading_of, unconverted
from stlsmith.monitor.evaluation import Evaluation
from stlsmith.monitor.gaps import Gaps
from stlsmith.monitor.judgement import Judgement, overall
from stlsmith.monitor.obligations import is_unbounded, reaches_back
from stlsmith.monitor.timelines.timeline import Reach
from stlsmith.traces.wording import duration_text, time_text

_MOST_FACTS = 6
Explanation: TypeAlias = tuple[str, tuple[float, float] | None]


class Fact(NamedTuple):
    position: int
    text: str
    lead: str = "at"  # the words between the text and its time


def explain(formula: Node, judgements: list[Judgement], evaluation: Evaluation) -> Explanation:
    """The sentence (empty for a plain pass), and the first and last moment that it speaks of."""
    reason, evidence = _reason(judgements, evaluation)
    if not evaluation.presence.coverages and not evaluation.needs.looks_back:
        return reason, evidence
    gaps = Gaps(evaluation)
    # Where values decided the verdict, the edges had no part in it.
    edges = gaps.edges(formula) if evidence is None else ()
    return "; ".join(filter(None, (reason, *edges, *gaps.stale(formula)))), evidence


def _reason(judgements: list[Judgement], evaluation: Evaluation) -> Explanation:
    verdict, witness = overall(judgements), Witness(evaluation)
    deciding = [judgement for judgement in judgements if judgement.verdict == verdict]
    if verdict == "fail":
        first = min(deciding, key=lambda each: math.inf if each.violation is None else each.violation)
        formula = first.obligation.formula
        node = formula if first.violation is None else children(formula)[0]
        return witness.sentence(witness.why(node, witness.clearest(node, first.violation)))
    if verdict == "inconclusive":
        return witness.doubt(min(deciding, key=lambda each: each.doubt != "missing data"))
    triggers = [each.obligation.trigger for each in judgements if each.verdict == "untriggered"]
    notes = [f"the trigger {to_text(trigger)} never occurred" for trigger in triggers if trigger][:1]
    if opened := [each.open_from for each in judgements if each.open_from is not None]:
        notes.append(f"obligations from {witness.time(min(opened))} on were still open when the log ended")
    return "; ".join(notes), None


class Witness:
    """Finds the values that decided a sub-formula at a moment."""

    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation, self._timeline, self._trace = evaluation, evaluation.timeline, evaluation.trace

    def time(self, position: int) -> str:
        clock = self._trace.clock
        return time_text(self._timeline.time_of(position), clock.unit, float(clock.tick))

    def sentence(self, facts: list[Fact]) -> Explanation:
        facts = list(dict.fromkeys(facts))
        facts = facts[: _MOST_FACTS - 1] + facts[_MOST_FACTS - 1 :][-1:]
        moments = groupby(facts, key=lambda fact: f"{fact.lead} {self.time(fact.position)}")
        text = "; ".join(f"{' and '.join(fact.text for fact in group)} {when}" for when, group in moments)
        times = [self._timeline.time_of(fact.position) for fact in facts]
        return text, (min(times), max(times))

    def clearest(self, body: Node, violation: int | None) -> int:
        """A value that creeps over its limit is still on it when the violation begins, so its peak says more."""
        if violation is None or not self._evaluation.needs.varies:
            return violation or 0
        steps = self._evaluation.of(body)
        first = steps.index_of(violation)
        values = steps.values[first:]
        length = int(np.argmax(values >= 0)) or len(values)
        return max(steps.position(first + int(np.argmin(values[:length]))), violation)

    def doubt(self, judgement: Judgement) -> Explanation:
        formula, _, trigger = judgement.obligation
        if judgement.doubt == "missing data":
            return self._missing(formula, judgement.doubted_at)
        if reason := Gaps(self._evaluation).never_ready(formula):
            return reason, None
        if judgement.doubt == "open triggers" and trigger is not None:
            text, evidence = self.sentence(self.why(trigger, judgement.doubted_at))
            return f"{text}, too near an edge of the log to decide, and no other trigger was decided", evidence
        clock = self._trace.clock
        return f"the log, at {duration_text(clock.duration, clock.unit)}, is too short to decide", None

    def why(self, node: Node, position: int, still: str = "") -> list[Fact]:
        """Facts that account for the node's known value. `still` is "still " at the end of a vain wait."""
        holds = self._value(node, position) > 0
        match node:
            case Unary("not", operand):
                return self.why(operand, position, still)
            case Unary("rise" | "fall"):
                return self._edge(node, position, holds)
            case Unary(op, operand):
                row = self._timeline.row_of(position) + (1 if "next" in op else -1)
                if 0 <= row < len(self._trace):
                    return self.why(operand, self._timeline.position_of(row))
                return [Fact(position, "the log ended first" if row > 0 else "the log had no earlier row")]
            case Connective(op, left, right):
                left_sign = -1 if op == "->" else 1
                if op == "<->" or holds == (op == "and"):
                    return self.why(left, position, still) + self.why(right, position, still)
                left_decides = self._value(left, position) * left_sign * (1 if holds else -1) > 0
                return self.why(left if left_decides else right, position, still)
            case Window():
                return self._window(node, position, holds)
            case Wait():
                return self._wait(node, position, holds)
            case Shifted(operand, offset):
                return self.why(operand, self._moved(position, self._evaluation.ticks[offset]))
            case Call("if", (condition, first, second)):
                chosen = first if (truth := self._value(condition, position)) > 0 else second
                return (self.why(condition, position) if truth else []) + self.why(chosen, position, still)
            case Call("bit", (flags, index)):
                state = f"bit {to_text(index)} of {to_text(flags)} was {still}{'set' if holds else 'clear'}"
                return [Fact(position, state), *self._readings(flags, position, "was ")]
            case Call("changed", (operand,)):
                return self._change(operand, position, holds)
            case Name() | Compare() | Truth() | Call() | Hole() | Number() | Text() | Negate() | Arithmetic():
                readings = self._readings(node, position, f"was {still}")
                return readings or [Fact(position, f"{to_text(node)} {_held(holds)}")]
        assert_never(node)

    def _window(self, node: Window, position: int, holds: bool) -> list[Fact]:
        reach = self._evaluation.reach(node)
        first, last = self._timeline.covered(position, reach)
        if holds == (node.op in ("eventually", "once")):
            found = self._find(node.operand, holds, first, last, reach.is_past)
            return self.why(node.operand, position if found is None else found)
        return self._throughout(node, node.operand, holds, first, last)

    def _wait(self, node: Wait, position: int, holds: bool) -> list[Fact]:
        reach = self._evaluation.reach(node)
        first, last = self._timeline.covered(position, reach)
        whole = self._timeline.covered(position, reach._replace(low=0))
        if holds:
            found = self._find(node.right, True, first, last, reach.is_past)
            return self._throughout(node, node.left, True, *whole) if found is None else self.why(node.right, found)
        broken = self._find(node.left, False, *whole, reach.is_past)
        if broken is None:
            return self._throughout(node, node.right, False, first, last)
        facts = self.why(node.left, broken)
        is_unmet = first <= broken <= last and self._value(node.right, broken) < 0
        return facts + (self.why(node.right, broken, "" if reach.is_past else "still ") if is_unmet else [])

    def _throughout(self, node: Window | Wait, operand: Node, holds: bool, first: int, last: int) -> list[Fact]:
        """Facts about a window in which the operand never changed its truth."""
        end = self._evaluation.presence.span(node)[1] - 1
        is_past = self._evaluation.reach(node).is_past
        if not holds and is_unbounded(node) and not is_past:
            waiting = self.why(operand, end, "still ") if first <= end else []
            return [*waiting, Fact(end, "the log ended first")]
        first, last = min(max(first, 0), end), max(min(last, end), 0)
        if holds or is_past or any(isinstance(part, Unary) and part.op != "not" for part in walk(operand)):
            return [Fact(last, f"{to_text(operand)} {_held(holds)}", f"from {self.time(first)} to")]
        return self.why(operand, last, "still ")

    def _edge(self, node: Unary, position: int, holds: bool) -> list[Fact]:
        verbs = ("rose", "did not rise") if node.op == "rise" else ("fell", "did not fall")
        if isinstance(node.operand, Name):
            return [Fact(position, f"{node.operand.name} {verbs[not holds]}")]
        if holds and isinstance(node.operand, Compare) and (facts := self._readings(node.operand, position, "became ")):
            return facts
        turn = f"{'became' if holds else 'did not become'} {'true' if node.op == 'rise' else 'false'}"
        return [Fact(position, f"{to_text(node.operand)} {turn}")]

    def _change(self, operand: Node, position: int, holds: bool) -> list[Fact]:
        facts = self._readings(operand, position, "changed to " if holds else "stayed ")
        if isinstance(operand, Name) or len(facts) == 1 and is_computed(operand):
            return facts
        return [Fact(position, f"{to_text(operand)} {'changed' if holds else 'did not change'}")]

    def _readings(self, node: Node, position: int, verb: str) -> list[Fact]:
        """The value of each signal in a comparison, and of each function of the past."""
        if isinstance(node, Compare) and not self._evaluation.compares_conditions(node):
            return [fact for side in children(node) for fact in self._side(side, position, verb)]
        if isinstance(node, Call) and node.function in ("changed", "bit") and self._value(node, position):
            return self.why(node, position)
        if reaches_back(node):
            return [Fact(position, reading_of(node, position, verb, self._evaluation))]
        if isinstance(node, Shifted):
            return self._readings(node.operand, self._moved(position, self._evaluation.ticks[node.offset]), "was ")
        if not (isinstance(node, Name) and node.name in self._trace.columns):
            return [fact for child in children(node) for fact in self._readings(child, position, verb)]
        column, position = self._trace.columns[node.name], max(position, self._evaluation.presence.span(node)[0])
        value = column.values[self._timeline.row_of(position)]
        if math.isnan(value):
            return [Fact(position, f"{node.name} had no value")]
        reading = column.labels[int(value)] if column.labels else f"{value:.12g} {column.unit or ''}".rstrip()
        return [Fact(position, f"{node.name} {verb}{reading}")]

    def _side(self, node: Node, position: int, verb: str) -> list[Fact]:
        """What it came to, unless that is plain from its parts, and then those."""
        node = unconverted(node)
        parts = self._readings(node, position, verb)
        if reaches_back(node) or not is_computed(node):
            return parts
        return [Fact(position, reading_of(node, position, verb, self._evaluation)), *parts]

    def _missing(self, formula: Node, position: int) -> Explanation:
        gap = Gaps(self._evaluation).nearest(formula, position)
        if gap is None:
            return self.sentence([Fact(position, "a calculation had no result, as in a division by zero,", "from")])
        return gap.text, (
            self._timeline.time_of(gap.first),
            self._timeline.time_of(min(gap.stop, self._timeline.end - 1)),
        )

    def _value(self, node: Node, position: int) -> float:
        return self._evaluation.of(node).at(position) if position else self._evaluation.at_start(node)

    def _find(self, node: Node, holds: bool, first: int, last: int, backwards: bool) -> int | None:
        """The nearest position from `first` to `last` at which the node has this truth."""
        steps = self._evaluation.of(node)
        first, last = max(first, 0), min(last, self._timeline.end - 1)
        if first > last:
            return None
        start = steps.index_of(first)
        values = steps.values[start : steps.index_of(last) + 1]
        matches = values > 0 if holds else values < 0
        if not matches.any():
            return None
        index = len(matches) - 1 - int(np.argmax(matches[::-1])) if backwards else int(np.argmax(matches))
        return max(steps.position(start + index), first)

    def _moved(self, position: int, offset: int) -> int:
        moved = self._timeline.covered(position, Reach(abs(offset), abs(offset), offset < 0))[1] if offset else position
        return min(max(moved, 0), self._timeline.end - 1)


def _held(holds: bool) -> str:
    return "held" if holds else "did not hold"
