"""Labelled traces on one grid of steps, as the engines see them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from stlsmith.learner.data.bits import pack, weight_planes
from stlsmith.logic.tree import Node

_TABLE_BITS = 8 * 100_000_000


@dataclass(frozen=True)
class Family:
    """Atoms about one signal. Each holds where `sign * value > threshold`, so a higher threshold is stricter."""

    subject: Node  # a real signal, or the family's only atom
    highest: np.ndarray  # [step, trace]: the greatest value within each step; NaN where unknown or past the end
    lowest: np.ndarray
    sign: int = 1
    is_real: bool = False
    is_basic: bool = True  # false for what plain LTLf spells with operators: negations and edges

    def values(self, throughout: bool = False) -> np.ndarray:
        """What decides whether an atom holds at some moment of a step, or throughout it."""
        if self.sign > 0:
            return self.lowest if throughout else self.highest
        return (0 if self.is_real else 1) - (self.highest if throughout else self.lowest)

    def thresholds(self, most: int) -> np.ndarray:
        """Cuts between recorded values: all of them, or a spread that also covers each trace's extremes."""
        if not self.is_real:
            return np.array([0.5])
        values = self.values()
        flat = values.ravel()
        pools = [flat[:: len(flat) // 20_000 | 1], np.fmax.reduce(values), np.fmin.reduce(self.values(True))]
        pools = [np.sort(pool[np.isfinite(pool)]) for pool in pools]
        distinct = np.unique(np.concatenate(pools))
        cuts = distinct[:-1] / 2 + distinct[1:] / 2
        if len(cuts) <= most:
            return cuts if len(cuts) else np.zeros(1)
        shares = (most // 2, most // 4, most // 4)
        spread = [
            pool[np.linspace(0, len(pool) - 1, share).astype(int)]
            for pool, share in zip(pools, shares, strict=True)
            if len(pool)
        ]
        return np.unique(cuts[np.searchsorted(distinct, np.concatenate(spread)).clip(max=len(cuts) - 1)])


@dataclass(frozen=True)
class Sample:
    families: tuple[Family, ...]
    lengths: np.ndarray
    good: np.ndarray
    weights: np.ndarray  # whole numbers
    steps: int
    period: Fraction = Fraction(1)
    is_timed: bool = False
    most_thresholds: int = 96
    is_exact: bool = True  # every step is exactly one row
    is_nested: bool = False  # the formula will sit inside another, where `always` does not skip the trace's end

    @property
    def count(self) -> int:
        return len(self.good)

    @cached_property
    def alive(self) -> np.ndarray:
        return np.arange(self.steps)[:, None] < self.lengths

    @cached_property
    def good_words(self) -> np.ndarray:
        return pack(self.good)

    @cached_property
    def planes(self) -> np.ndarray:
        return weight_planes(self.weights)

    @cached_property
    def propositions(self) -> list[int]:
        return [index for index, family in enumerate(self.families) if family.is_basic]

    @cached_property
    def is_boolean(self) -> bool:
        """Two-valued propositions at exact steps, so that LTLf's meaning is the monitor's."""
        families = [self.families[index] for index in self.propositions]
        return self.is_exact and not any(f.is_real or (np.isnan(f.highest) & self.alive).any() for f in families)

    @property
    def is_ltlf(self) -> bool:
        return self.is_boolean and not self.is_timed

    @cached_property
    def thresholds(self) -> list[np.ndarray]:
        affordable = _TABLE_BITS // (2 * len(self.families) * self.steps * 64 * len(self.good_words))
        return [family.thresholds(max(8, min(self.most_thresholds, affordable))) for family in self.families]

    @cached_property
    def groups(self) -> np.ndarray:
        """The same number for traces with the same values, by a 64-bit digest."""
        random = np.random.default_rng(0)
        digest = self.lengths.astype(np.uint64)
        if self.is_exact:
            tables = [self.families[index].highest for index in self.propositions]
        else:
            tables = [table for family in self.families for table in (family.highest, family.lowest)]
        for table in tables:
            bits = np.ascontiguousarray(table).view(np.uint64)
            factors = random.integers(0, 2**64, (self.steps, 1), np.uint64)
            digest += ((bits ^ bits >> np.uint64(32) ^ bits >> np.uint64(52)) * factors).sum(axis=0)
        return np.unique(digest, return_inverse=True)[1]

    @cached_property
    def group_weights(self) -> np.ndarray:
        """The weight of each group's good traces, and of its bad ones."""
        sides = [np.bincount(self.groups, self.weights * side) for side in (self.good, ~self.good)]
        return np.array(sides).astype(np.int64)

    @cached_property
    def unavoidable_errors(self) -> int:
        return int(self.group_weights.min(axis=0).sum())

    def errors(self, verdicts: np.ndarray) -> int:
        return int(self.weights[verdicts != self.good].sum())

    def subset(self, kept: np.ndarray, weights: np.ndarray) -> Sample:
        families = tuple(
            replace(family, highest=family.highest[:, kept], lowest=family.lowest[:, kept]) for family in self.families
        )
        return replace(self, families=families, lengths=self.lengths[kept], good=self.good[kept], weights=weights)
