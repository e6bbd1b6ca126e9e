"""A sample made ready for the kernels: its atoms' tables and room to evaluate formulas."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from stlsmith.learner import light_terms
from stlsmith.learner.data.bits import ALL, pack, unpack
from stlsmith.learner.data.sample import Sample
from stlsmith.learner.engines.stl.evaluate import HELD_TO, NEVER_OPEN, NO_TRIGGER, SCRATCH, evaluate
from stlsmith.learner.engines.stl.tuning import tune
from stlsmith.learner.light_terms import ALWAYS, ATOM, EVENTUALLY, OR, TEMPORAL, UNTIL, Path, Term

MOST_NODES = 16


class Bench:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.words = len(sample.good_words)
        self.work = 0
        cells, rows = sample.steps * self.words, 2 * sample.steps + 1
        self.masks = np.zeros((3, rows * self.words), np.uint64)
        self.masks[0, :cells] = pack(sample.alive).ravel()
        self.masks[1], self.masks[2] = np.tile(~sample.good_words, rows), ALL
        self._tables: np.ndarray = np.zeros((2, MOST_NODES + SCRATCH, rows * self.words), np.uint64)
        self._held: np.ndarray = np.zeros((2, MOST_NODES, 8), np.int64)
        self._verdicts = np.zeros(self.words, np.uint64)
        self._seed = np.ones(1, np.int64)
        self._values: dict[tuple[int, bool], tuple[np.ndarray, np.ndarray]] = {}

    def values(self, family: int, throughout: bool) -> tuple[np.ndarray, np.ndarray]:
        """A family's values, and the words of the steps where a bad trace's value is unknown."""
        key = family, throughout and not self.sample.is_exact
        if key not in self._values:
            values = self.sample.families[family].values(throughout)
            self._values[key] = values, pack(np.isnan(values) & self.sample.alive & ~self.sample.good)
        return self._values[key]

    def table(self, family: int, threshold: float | np.ndarray, throughout: bool) -> np.ndarray:
        values, unknown = self.values(family, throughout)
        return (pack(values > threshold) | unknown).ravel()

    def verdicts(self, term: Term, thresholds: Mapping[Path, np.ndarray] | None = None) -> np.ndarray:
        """Inconclusive counts as wrong. `thresholds` gives atoms one threshold a trace, and the plain truth back."""
        leaves = [(path, part) for path, part in light_terms.places(term) if part.op == ATOM]
        atoms = np.stack(
            [
                self.table(part.family, (thresholds or {}).get(path, part.threshold), is_throughout(term, path))
                for path, part in leaves
            ]
        )
        program = _program(term, {path: (row, 0, 1) for row, (path, _) in enumerate(leaves)}, ())
        if (missing := len(program) - self._held.shape[1]) > 0:  # only MaxSAT makes formulas this large
            self._tables, self._held = (
                np.pad(room, ((0, 0), (0, missing), (0, 0))) for room in (self._tables, self._held)
            )
        evaluate(program, *self._room(atoms), not thresholds, self._verdicts)
        return unpack(self._verdicts, self.sample.count)

    def errors(self, term: Term) -> int:
        return self.sample.errors(self.verdicts(term))

    def _room(self, atoms: np.ndarray) -> tuple:
        self._held[:, :, HELD_TO] = -1
        return atoms, self.masks, self._tables, self._held, not self.sample.is_nested


class Tuner(Bench):
    """A bench with a table for each of a fixed set of thresholds."""

    def __init__(self, sample: Sample, thresholds: list[np.ndarray]) -> None:
        super().__init__(sample)
        self.thresholds = [levels.tolist() for levels in thresholds]
        self.starts = np.cumsum([0, *map(len, thresholds)]).tolist()
        self._unit = float(sample.weights.mean())

    @cached_property
    def atoms(self) -> np.ndarray:
        """Where a step spans several rows, a second set follows for atoms that must hold throughout."""
        kinds = (False,) if self.sample.is_exact else (False, True)
        atoms = np.empty((len(kinds) * self.starts[-1], self.sample.steps * self.words), np.uint64)
        levels = [(family, level) for family, levels in enumerate(self.thresholds) for level in levels]
        for row in range(len(atoms)):
            atoms[row] = self.table(*levels[row % len(levels)], row >= len(levels))
        return atoms

    def tune(self, term: Term, tries: int, new: tuple[Path, ...] = ()) -> tuple[float, Term]:
        """The best numbers found for this shape, and their score. The nodes at `new` start from random numbers."""
        leaves = {}
        for path, part in light_terms.places(term):
            if part.op == ATOM:
                levels = self.thresholds[part.family]
                second_set = self.starts[-1] if not self.sample.is_exact and is_throughout(term, path) else 0
                level = min(bisect_left(levels, part.threshold), len(levels) - 1)
                leaves[path] = second_set + self.starts[part.family], level, len(levels)
        programs = _program(term, leaves, new)[None].repeat(3, axis=0)
        labels = self.sample.planes, self._unit
        score, work = tune(programs, *self._room(self.atoms), self._verdicts, *labels, tries, self._seed)
        self.work += work + 300_000
        return score, self._with_numbers(term, programs[0, ::-1, 3:5].tolist())

    def _with_numbers(self, term: Term, numbers: list[list[int]]) -> Term:
        operands = tuple(self._with_numbers(operand, numbers) for operand in term.operands)
        low, high = numbers.pop()
        if term.op == ATOM:
            return light_terms.atom(term.family, self.thresholds[term.family][low])
        return Term(term.op, operands, low=low, high=high)


def is_throughout(term: Term, path: Path) -> bool:
    """Whether the nearest temporal operator above needs the atom at every moment, rather than at some."""
    throughout = False
    for side in path:
        if term.op in TEMPORAL:
            throughout = term.op != EVENTUALLY and not (term.op == UNTIL and side == 1)
        term = term.operands[side]
    return throughout


def _program(term: Term, leaves: Mapping[Path, tuple[int, int, int]], new: tuple[Path, ...]) -> np.ndarray:
    rows: list[tuple[int, ...]] = []
    at: dict[Path, int] = {}
    temporal: set[Path] = set()
    for path, part in light_terms.places(term):
        at[path] = len(rows)
        if part.op == ATOM:
            table, level, levels = leaves[path]
            rows.append((ATOM, table, 0, level, levels, 0, NEVER_OPEN, path in new))
            continue
        first, last, response_to = (*path, 0), (*path, len(part.operands) - 1), NEVER_OPEN
        if part.op == ALWAYS and first in temporal:
            calm = [at[*first, side] for side in (0, 1) if part.operands[0].op == OR and (*first, side) not in temporal]
            response_to = calm[0] if calm else NO_TRIGGER
        if part.op in TEMPORAL or first in temporal or last in temporal:
            temporal.add(path)
        rows.append((part.op, at[first], at[last], part.low, part.high, 0, response_to, path in new))
    return np.array(rows, np.int64)
