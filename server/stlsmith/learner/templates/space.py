"""One way to fill a template, as a space of dial positions in which the monitor says which traces fail."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

from stlsmith import monitor
from stlsmith.learner.limit import TimeLimit
from stlsmith.learner.templates.dials import Dial, Point
from stlsmith.learner.templates.holes import filled
from stlsmith.learner.templates.template import Template
from stlsmith.logic.diagnostic import FormulaError
from stlsmith.logic.resolve import resolve
from stlsmith.logic.tree import Compare, ConnectiveOp, Hole, Node, Number, Span, Truth, Wait, Window, join, walk

Setting = tuple[float | None, ...]  # a value for each dial; None leaves its test out of the condition


class OutOfTime(Exception):
    pass


class Space:
    def __init__(
        self,
        template: Template,
        limit: TimeLimit,
        tests: Sequence[Dial] = (),
        joins: Mapping[Span, ConnectiveOp] | None = None,
    ) -> None:
        """With `joins`, each test can be left out of its condition. Without, a condition is its one test."""
        self.template, self.limit, self.joins = template, limit, joins
        self.dials = [*template.dials, *tests]
        self.absent = {index: self._absent(dial) for index, dial in enumerate(self.dials) if dial.test and joins}
        self.resolved = lru_cache(maxsize=4096)(self._resolved)
        self._verdict = lru_cache(maxsize=200_000)(self._judged)

    def _absent(self, dial: Dial) -> int:
        """The position at which a test makes no difference: true under `and`, and false under `or`."""
        assert self.joins
        if not has_threshold(dial) or not dial.direction:
            return dial.position(0) if not has_threshold(dial) else 0
        direction = next(place.direction for place in self.template.conditions if place.hole.span == dial.span)
        return dial.last if (direction > 0) == (self.joins[dial.span] == "and") else 0

    def setting(self, point: Point) -> Setting:
        pairs = enumerate(zip(self.dials, point, strict=True))
        return tuple(None if self.absent.get(index) == at else dial.value(at) for index, (dial, at) in pairs)

    def values(self, setting: Setting) -> dict[Span, float | Node]:
        values: dict[Span, float | Node] = {}
        members: dict[Span, list[Node]] = {place.hole.span: [] for place in self.template.conditions}
        for dial, value in zip(self.dials, setting, strict=True):
            if value is None:
                continue
            if dial.test is None:
                values[dial.span] = value
            elif isinstance(dial.test, Compare) and has_threshold(dial):
                members[dial.span].append(Compare(dial.test.op, dial.test.left, Number(value)))
            else:
                members[dial.span].append(dial.test)
        for span, tests in members.items():
            op = self.joins[span] if self.joins else "and"
            values[span] = join(op, tests) if tests else Truth(op == "and")
        return values

    def formula(self, setting: Setting) -> Node:
        return filled(self.template.node, self.values(setting))

    def is_well_formed(self, setting: Setting) -> bool:
        """No window ends before it starts."""
        windows = (
            sum(isinstance(part, Window | Wait) for part in walk(node))
            for node in (self.template.node, self.formula(setting))
        )
        return len(set(windows)) == 1

    def _resolved(self, setting: Setting) -> Node | None:
        """None if a definition's window would end before it starts."""
        try:
            return resolve(self.formula(setting), self.template.scope)
        except FormulaError:
            return None

    def verdict(self, point: Point, trace: int) -> str:
        return self._verdict(point, trace)

    def _judged(self, point: Point, trace: int) -> str:
        if self.limit.expired():
            raise OutOfTime
        formula = self.resolved(self.setting(point))
        return "fail" if formula is None else monitor.verdict(formula, self.template.traces[trace])

    def fails(self, point: Point, trace: int) -> bool:
        """Unlike passing, this only ever goes one way as a dial turns: a long window leaves a verdict open."""
        return self.verdict(point, trace) == "fail"


def has_threshold(dial: Dial) -> bool:
    return isinstance(dial.test, Compare) and isinstance(dial.test.right, Hole)


def furthest(start: int, end: int, holds: Callable[[int], bool]) -> int:
    """The position nearest to `end` up to which something holds that does at `start`."""
    if start == end or holds(end):
        return end
    while abs(end - start) > 1:
        middle = (start + end) // 2
        start, end = (middle, end) if holds(middle) else (start, middle)
    return start


def furthest_for_all(start: int, end: int, traces: Iterable[int], holds: Callable[[int, int], bool]) -> int:
    """Most traces cost one verdict, since they hold where an earlier one set the limit."""
    for trace in traces:
        end = furthest(start, end, lambda position: holds(position, trace))  # noqa: B023
    return end
