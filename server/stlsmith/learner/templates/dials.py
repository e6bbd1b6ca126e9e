"""The values that a hole can take, in order, so that a search needs only whole-number positions."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np

from stlsmith.learner.data.round_numbers import roundest
from stlsmith.logic.tree import Node, Span

Point = tuple[int, ...]  # a position for each dial
_PARTS = 256  # between two recorded values, since a mean or an integral takes values that no row has
_MOST_CHOICES = 48
_MARGIN = 0.05


@dataclass(frozen=True, eq=False)
class Dial:
    """Positions run from the tightest value to the loosest, unless `direction` is 0."""

    span: Span  # of its hole
    knots: np.ndarray = field(repr=False)  # rising
    parts: int  # positions from one knot to the next
    direction: int
    usual: tuple[float, float]  # the values that the traces give cause for
    unit: str | None = None
    is_bound: bool = False
    test: Node | None = None  # for one that is part of a condition: an atom, or a comparison with a hole

    @property
    def last(self) -> int:
        return (len(self.knots) - 1) * self.parts

    def value(self, position: int) -> float:
        knot, part = divmod(self.last - position if self.direction < 0 else position, self.parts)
        if not part:
            return float(self.knots[knot])
        share = part / self.parts
        return float(f"{self.knots[knot] * (1 - share) + self.knots[knot + 1] * share:.13g}")

    def position(self, value: float) -> int:
        rising = round(float(np.interp(value, self.knots, np.arange(len(self.knots)))) * self.parts)
        return self.last - rising if self.direction < 0 else rising

    @property
    def usual_positions(self) -> list[int]:
        return sorted(map(self.position, self.usual))

    def with_margin(self, value: float, outwards: int) -> float:
        """The roundest number up to 5% further out: of the value, or of the values' spread if that is less."""
        spread = self.usual[1] - self.usual[0]
        further = value + outwards * _MARGIN * (min(abs(value), spread) or 1e-3 * spread or abs(value))
        if self.is_bound:
            further = self.value(self.position(further))
        return roundest(min(value, further), max(value, further))


def number_dial(span: Span, seen: np.ndarray, direction: int, unit: str | None, test: Node | None = None) -> Dial:
    """`seen` are the values at which some row changes its mind."""
    seen = seen[np.abs(seen) < 1e300]
    knots = np.unique(seen) if len(seen) else np.zeros(1)
    usual = float(knots[0]), float(knots[-1])
    if not direction:
        choices = _choices(knots, seen)
        return Dial(span, choices, 1, 0, usual, unit, test=test)
    beyond = (usual[1] - usual[0] or abs(usual[0]) or 1) * np.array([0.01, 0.1, 1, 10, 1000])
    knots = np.unique(np.concatenate([usual[0] - beyond, knots, usual[1] + beyond]))
    return Dial(span, knots, _PARTS, direction, usual, unit, test=test)


def _choices(distinct: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """With no direction each value is tried on its own, so there are few: round ones, where the data is."""
    if len(distinct) <= _MOST_CHOICES:
        return distinct
    half = np.linspace(0, 1, _MOST_CHOICES // 2 + 1)
    ends = np.quantile(seen, half), np.interp(half, (0, 1), distinct[[0, -1]])
    return np.unique([roundest(low, high) for each in ends for low, high in zip(each, each[1:], strict=False)])


def bound_dial(span: Span, least: float, most: float, step: float, direction: int, unit: str | None) -> Dial:
    steps = max(1, math.floor((most - least) / step + 1e-6))
    ends = least, float(f"{least + steps * step:.13g}")
    if direction:
        return Dial(span, np.array(ends), steps, direction, ends, unit, is_bound=True)
    spread = np.geomspace(1, steps, _MOST_CHOICES)
    choices = np.unique([float(f"{least + round(roundest(0.9 * each, each)) * step:.13g}") for each in spread])
    return Dial(span, choices, 1, 0, ends, unit, is_bound=True)


def switch(span: Span, test: Node, direction: int) -> Dial:
    """Whether an atom is part of a condition: at 1 it is, and at 0 it is not."""
    return Dial(span, np.array([0.0, 1.0]), 1, direction, (0.0, 1.0), test=test)


def moved(point: Point, index: int, position: int) -> Point:
    return (*point[:index], position, *point[index + 1 :])
