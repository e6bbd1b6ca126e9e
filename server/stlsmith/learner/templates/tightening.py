"""With good runs only: the tightest numbers that hold, and the trade-off where they pull against each other."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice, product

import numpy as np

from stlsmith.learner.templates.dials import Point, moved
from stlsmith.learner.templates.space import Space, furthest

_FAVOURS = (3, 10)  # how much faster one dial loosens than the others, along the trade-off
_STEPS = 1024
_NEW_SUSPECTS = 4


class Tightener:
    def __init__(self, space: Space, weights: np.ndarray, allowed: int) -> None:
        """`allowed` is the weight of the runs that may fail."""
        self.space, self.weights, self.allowed = space, weights, allowed
        self.turning = [index for index, dial in enumerate(space.dials) if dial.direction and dial.parts > 1]
        self._suspects: list[int] = []
        self._traces, self._spare = list(range(len(weights))), allowed

    def choices(self) -> Iterator[Point]:
        """The loosest point for each value of the dials that have no direction."""
        ranges = [
            [dial.last] if index in self.turning or dial.test and dial.direction else range(dial.last + 1)
            for index, dial in enumerate(self.space.dials)
        ]
        return product(*ranges)

    def may_hold(self, loosest: Point) -> bool:
        self._spare = self.allowed
        return self._holds(loosest, list(range(len(self.weights))))

    def points(self, loosest: Point) -> Iterator[Point]:
        """The even compromise first. Runs that fail whatever the numbers use up the allowance, and are set aside."""
        hopeless = {trace for trace in range(len(self.weights)) if self.space.fails(loosest, trace)}
        self._traces = [trace for trace in range(len(self.weights)) if trace not in hopeless]
        self._suspects = [trace for trace in self._suspects if trace not in hopeless]
        self._spare = max(0, self.allowed - int(self.weights[list(hopeless)].sum()))
        if not self._traces:
            return
        if len(self.turning) < 2:
            yield self._tightened(loosest)
            return
        loose = self._meaningful(loosest)
        ideal = tuple(self._tightest(loose, index) if index in self.turning else at for index, at in enumerate(loose))
        if self._holds(ideal, self._traces):
            yield ideal
            return
        ends = [self._tightened(moved(loose, index, ideal[index])) for index in self.turning]
        worst = tuple(map(max, zip(*ends, strict=True)))
        for index, favour in [(-1, 1), *product(self.turning, _FAVOURS)]:
            yield self._tightened(self._between(ideal, worst, index, favour))
        yield from ends

    def _meaningful(self, point: Point) -> Point:
        """Pulled back from numbers that no row reaches and windows as long as a run, at which anything holds."""
        for index in self.turning:
            dial = self.space.dials[index]
            end = dial.last // 2 if dial.is_bound else dial.usual_positions[1]
            point = moved(point, index, max(end, self._tightest(point, index)))
        return point

    def _between(self, ideal: Point, worst: Point, favoured: int, favour: int) -> Point:
        """The first point that holds on a line from the ideal, along which the favoured dial gives way slowly."""

        def at(step: int) -> Point:
            point = ideal
            for index in self.turning:
                dial, share = self.space.dials[index], min(1.0, step / _STEPS * (1 if index == favoured else favour))
                value = dial.value(ideal[index]) * (1 - share) + dial.value(worst[index]) * share
                point = moved(point, index, worst[index] if share == 1 else dial.position(value))
            return point

        return at(self._first(at, _STEPS, 0))

    def _tightened(self, point: Point) -> Point:
        for index in self.turning:
            point = moved(point, index, self._tightest(point, index))
        return point

    def _tightest(self, point: Point, index: int) -> int:
        end = min(point[index], self.space.dials[index].usual_positions[0])
        found = self._first(lambda position: moved(point, index, position), point[index], end)
        is_free = found == end and self._holds(moved(point, index, 0), self._traces)
        if found > end or is_free:
            return found
        return self._first(lambda position: moved(point, index, position), end, 0)

    def _first(self, at: Callable[[int], Point], start: int, end: int) -> int:
        """Bisects on the few runs that have set a limit before, and then tries the result on the others."""
        while True:
            end = furthest(start, end, lambda position: self._holds(at(position), self._suspects))
            known, point = set(self._suspects), at(end)
            others = (trace for trace in self._traces if trace not in known and self.space.fails(point, trace))
            new = list(islice(others, _NEW_SUSPECTS + len(known) * bool(self._spare)))
            if not new:
                return end
            self._suspects[:0] = new

    def _holds(self, point: Point, traces: list[int]) -> bool:
        spare = self._spare
        for trace in traces:
            spare -= int(self.weights[trace]) * self.space.fails(point, trace)
            if spare < 0:
                return False
        return True
