"""With good and bad runs: the dial positions with the least weighted loss, by MaxSAT.

Each run is a soft clause. The hard clauses are the template's structure as the monitor shows it: a good run that
fails at some positions fails at all tighter ones, so to get it right some dial must be looser; a bad run the other
way round. They are added as solutions run into them, so the encoding does not grow with the length of the logs.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations, count, islice
from typing import NamedTuple

import numpy as np
from pysat.card import CardEnc
from pysat.formula import WCNF

from stlsmith.learner.engines.maxsat.solver import BoundedSolver, Unsolved, interrupting
from stlsmith.learner.templates.dials import Point, moved
from stlsmith.learner.templates.space import Space, furthest, furthest_for_all

_LESSONS_PER_ROUND = 6
_ROUNDS_PER_SCORE = 4


class _Lesson(NamedTuple):
    """The trace is wrong wherever every dial is within its range."""

    trace: int
    ranges: tuple[tuple[int, int], ...]


class Separator:
    def __init__(self, space: Space, good: np.ndarray, weights: np.ndarray) -> None:
        self.space, self.good, self.weights = space, good.tolist(), weights
        self._lessons: list[_Lesson] = []
        self._random = np.random.default_rng(0)

    def is_wrong(self, point: Point, trace: int) -> bool:
        return self.space.fails(point, trace) == self.good[trace]

    def errors(self, point: Point) -> int:
        return sum(int(weight) for trace, weight in enumerate(self.weights) if self.is_wrong(point, trace))

    def search(self, most_tests: int, allowed: int, offer: Callable[[Point, int], None]) -> None:
        """Offers ever better points with at most `allowed` errors. If it returns, the last was the best."""
        with BoundedSolver(WCNF(), solver="minisat22") as solver, interrupting(solver, self.space.limit):
            encoding = _Encoding(self.space, solver, self.weights, most_tests)
            for lesson in self._lessons:
                encoding.add(lesson)
            with suppress(Unsolved):
                for round in count():
                    solver.allowed = allowed
                    if allowed < solver.cost or (solution := encoding.solve()) is None:
                        break
                    point, right = solution
                    point = self._central(point, set(right))
                    shuffled = self._random.permutation(right).tolist()
                    wrong = list(islice((each for each in shuffled if self.is_wrong(point, each)), _LESSONS_PER_ROUND))
                    is_scored = len(wrong) < _LESSONS_PER_ROUND or round % _ROUNDS_PER_SCORE == 0
                    if is_scored and (errors := self.errors(point)) <= allowed:
                        offer(point, errors)
                        allowed = errors - 1
                    for trace in wrong:
                        self._lessons.append(self._lesson(point, trace))
                        encoding.add(self._lessons[-1])

    def _lesson(self, point: Point, trace: int) -> _Lesson:
        """As wide as it can be made, one dial after another. Tests that are left out go first, as they say most."""
        dials, is_good = self.space.dials, self.good[trace]
        order = self._random.permutation(len(dials)).tolist()
        for index in sorted(order, key=lambda index: self.space.absent.get(index) == point[index]):
            if dials[index].direction:
                end = dials[index].last if is_good else 0
                reach = furthest(point[index], end, lambda at: self.is_wrong(moved(point, index, at), trace))  # noqa: B023
                point = moved(point, index, reach)
        ranges = (
            (at, at) if not dial.direction else (0, at) if is_good else (at, dial.last)
            for dial, at in zip(dials, point, strict=True)
        )
        return _Lesson(trace, tuple(ranges))

    def _central(self, point: Point, right: set[int]) -> Point:
        """Moved to the middle of what the lessons leave open, so that the next ones halve it."""
        ranges = np.array([each.ranges for each in self._lessons if each.trace in right]).reshape(-1, len(point), 2)
        for index, dial in enumerate(self.space.dials):
            if dial.parts > 1 and self.space.absent.get(index) != point[index]:
                inside = (ranges[:, :, 0] <= point) & (point <= ranges[:, :, 1])
                lows, highs = ranges[np.delete(inside, index, axis=1).all(axis=1), index].T
                low = int(highs[highs < point[index]].max(initial=-1)) + 1
                high = int(lows[lows > point[index]].min(initial=dial.last + 1)) - 1
                point = moved(point, index, (low + high) // 2)
        return point

    def room(self, point: Point, index: int, right: list[int]) -> Iterator[int]:
        """How far a dial can turn either way before one of those runs is wrong."""

        def stays(position: int, trace: int) -> bool:
            verdict = self.space.verdict(moved(point, index, position), trace)
            return verdict in ("pass", "untriggered") if self.good[trace] else verdict == "fail"

        for end, is_good in ((0, True), (self.space.dials[index].last, False)):
            end = furthest_for_all(point[index], end, (each for each in right if self.good[each] == is_good), stays)
            yield furthest_for_all(point[index], end, right, stays)


class _Encoding:
    """A variable says that a dial is at some position or above. Only the positions that a clause names get one."""

    def __init__(self, space: Space, solver: BoundedSolver, weights: np.ndarray, most_tests: int) -> None:
        self.space, self.solver, self._numbers = space, solver, count(1)
        self.true = next(self._numbers)
        solver.add_clause([self.true])
        self.right = [next(self._numbers) for _ in weights]
        self._taught: set[int] = set()
        self.weights = weights.tolist()
        self.positions = [[0, dial.last + 1] for dial in space.dials]
        self.literals = [[self.true, -self.true] for _ in space.dials]
        present = {
            index: -self.at_least(index, absent) if absent else self.at_least(index, 1)
            for index, absent in space.absent.items()
        }
        for place in space.template.conditions:
            solver.add_clause([each for index, each in present.items() if space.dials[index].span == place.hole.span])
        if len(present) > most_tests:
            limit = CardEnc.atmost(list(present.values()), most_tests, top_id=next(self._numbers))
            self._numbers = count(max(limit.nv + 1, next(self._numbers)))
            for clause in limit.clauses:
                solver.add_clause(clause)

    def at_least(self, index: int, position: int) -> int:
        positions, literals = self.positions[index], self.literals[index]
        place = bisect_left(positions, position)
        if positions[place] != position:
            positions.insert(place, position)
            literals.insert(place, next(self._numbers))
            for weaker, stronger in combinations(literals[place - 1 : place + 2], 2):
                self.solver.add_clause([weaker, -stronger])
        return literals[place]

    def add(self, lesson: _Lesson) -> None:
        if lesson.trace not in self._taught:
            self._taught.add(lesson.trace)
            self.solver.add_clause([self.right[lesson.trace]], weight=self.weights[lesson.trace])
        outside = [
            literal
            for index, (low, high) in enumerate(lesson.ranges)
            for literal in (-self.at_least(index, low), self.at_least(index, high + 1))
        ]
        self.solver.add_clause([-self.right[lesson.trace], *(each for each in outside if each != -self.true)])

    def solve(self) -> tuple[Point, list[int]] | None:
        """The positions, and the traces that no lesson says they get wrong."""
        if (model := self.solver.compute(expect_interrupt=True)) is None:
            return None
        true = set(model)
        point = tuple(
            max(at for at, literal in zip(positions, literals, strict=True) if literal in true)
            for positions, literals in zip(self.positions, self.literals, strict=True)
        )
        return point, [trace for trace, each in enumerate(self.right) if each in true or trace not in self._taught]
