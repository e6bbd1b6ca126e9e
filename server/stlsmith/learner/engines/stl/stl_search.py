"""Best-first search over shapes. Every shape gets a short tuning on some of the traces, and the best a long one on all.

Effort is counted in table words and not in seconds, so the same input gives the same answer.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from stlsmith.learner.candidates.front import Entry, Front
from stlsmith.learner.data.bits import unpack
from stlsmith.learner.data.weights import balanced_weights
from stlsmith.learner.engines.stl import shapes
from stlsmith.learner.engines.stl.bench import MOST_NODES, Tuner
from stlsmith.learner.engines.stl.evaluate import ALIVE
from stlsmith.learner.engines.stl.polish import polish
from stlsmith.learner.engines.stl.tuning import best_window
from stlsmith.learner.light_terms import ALWAYS, EVENTUALLY, UNTIL, Term, atom, node_count, places
from stlsmith.learner.limit import TimeLimit

_SCREENED_TRACES = 512
_MOST_FAMILIES = 24
_WORK_PER_SECOND = 1_200_000_000  # about a third of what one core does
_PATIENCE = 3
_SHORT, _MEDIUM, _LONG = 120, 600, 2000  # formulas tried for one shape
_CHEAP_SCAN, _AFFORDABLE_SCAN = 3e7, 2e9


def search(front: Front, limit: TimeLimit, effort: float) -> None:
    _Search(front, limit).run(_WORK_PER_SECOND * effort)


def _atoms(term: Term) -> int:
    return sum(not part.operands for _, part in places(term))


class _Search:
    def __init__(self, front: Front, limit: TimeLimit) -> None:
        self.front, self.limit, sample = front, limit, front.sample
        self.full = Tuner(sample, sample.thresholds)
        # The screen holds both classes alike, so that a rare class still steers.
        rank = np.where(sample.good, np.cumsum(sample.good), np.cumsum(~sample.good))
        kept = np.argsort(rank, kind="stable")[:_SCREENED_TRACES]
        weights = sample.weights[kept]
        if not 0.3 < weights[sample.good[kept]].sum() / weights.sum() < 0.7:
            weights = balanced_weights(sample.good[kept], weights)
        is_whole = np.array_equal(weights, sample.weights[kept]) and len(kept) == sample.count
        self.screen = self.full if is_whole else Tuner(sample.subset(kept, weights), sample.thresholds)
        self.costs: dict[tuple, tuple[float, Term]] = {}  # by shape
        self.expanded: set[tuple] = set()
        self.polished: set[Term] = set()

    def run(self, allowance: float) -> None:
        front, families = self.front, list(range(len(self.front.sample.families)))
        self._scan_atoms()
        self._scan_windows(_CHEAP_SCAN)
        ranked = self._try(shapes.first_shapes(len(families)))
        if len(families) > _MOST_FAMILIES:
            order = [part.family for term in ranked for _, part in places(term) if not part.operands]
            families = list(dict.fromkeys(order))[:_MOST_FAMILIES]
        if not front.is_settled():
            self._try(shapes.pair_shapes(families))
        stale = 0
        while (
            stale < self._patience()
            and sum(tuner.work for tuner in {self.full, self.screen}) < allowance
            and not front.is_settled()
        ):
            waiting = [(cost, term) for shape, (cost, term) in self.costs.items() if shape not in self.expanded]
            if not waiting or self.limit.expired():
                break
            # Every other turn goes to a shorter formula, in case the best one took a wrong turning.
            before = front.pick()
            shorter = [(cost, term) for cost, term in waiting if _atoms(term) < _atoms(before.term)]
            term = min(shorter if shorter and len(self.expanded) % 2 else waiting)[1]
            self.expanded.add(shapes.shape(term))
            self._try([(term, ()), *shapes.edits(term, families, front.sample.steps)])
            stale = 0 if self._is_progress(before, front.pick()) else stale + 1
        for entry in list(front.entries):
            if entry.size <= front.pick().size and not self.limit.expired():
                self._record(self.full.tune(entry.term, 2 * _LONG)[1])
        if front.pick().size == 3 and 2 not in front.floors:
            self._scan_windows(_AFFORDABLE_SCAN)

    def _patience(self) -> int:
        """A missed budget is worth the whole allowance; many errors more likely mean a missing part than noise."""
        front = self.front
        if front.budget is not None and not front.is_satisfied():
            return 1000
        return _PATIENCE * (3 if front.pick().errors > 0.08 * front.total else 1)

    def _is_progress(self, before: Entry, after: Entry) -> bool:
        cost = self.front.cost
        return after.size < before.size or cost(after.term, after.errors) < cost(before.term, before.errors) - 8

    def _try(self, edits: Iterable[shapes.Edit]) -> list[Term]:
        """Tunes ever fewer of the shapes for ever longer; returns them all, best first."""
        distinct = {shapes.shape(term): (term, new) for term, new in edits if node_count(term) <= MOST_NODES}
        ranked = kept = self._rank(self.screen, list(distinct.values()), _SHORT)
        kept = self._rank(self.screen, kept[: max(16, len(kept) // 5)], _MEDIUM)
        kept = self._rank(self.full, kept[:16], _SHORT * 2)
        kept[:4] = self._rank(self.full, kept[:4], _LONG)
        for term, _ in kept:
            self._record(term)
        self._polish_rivals()
        return [term for term, _ in ranked]

    def _polish_rivals(self) -> None:
        """Otherwise a larger formula could win just by making up for the gaps between the thresholds tried."""
        pick = self.front.pick()
        for entry in list(self.front.entries):
            is_rival = entry.size <= pick.size and entry.errors <= pick.errors + self.front.total / 25
            if is_rival and entry.term not in self.polished and not self.limit.expired():
                term = polish(self.full, entry.term)
                self.polished |= {entry.term, term}
                self._record(term)
                for pruned in shapes.prunings(term, self.front.sample.steps):
                    if self.full.errors(pruned) <= entry.errors:
                        self._record(pruned)

    def _rank(self, tuner: Tuner, edits: list[shapes.Edit], tries: int) -> list[shapes.Edit]:
        scored = []
        for term, new in edits:
            if self.limit.expired():
                break
            score, tuned = tuner.tune(term, tries, new)
            scored.append((score + node_count(term) * tuner.sample.count / 1000, tuned, new))
        return [(term, new) for _, term, new in sorted(scored)]

    def _record(self, term: Term) -> None:
        errors = self.full.errors(term)
        self.front.offer(term, errors)
        found, shape = (self.front.cost(term, errors), term), shapes.shape(term)
        self.costs[shape] = min(self.costs.get(shape, found), found)

    def _scan_atoms(self) -> None:
        full, sample = self.full, self.front.sample
        errors = (unpack(full.atoms[: full.starts[-1], : full.words], sample.count) != sample.good) @ sample.weights
        for family, levels in enumerate(full.thresholds):
            self._record(atom(family, levels[errors[full.starts[family] : full.starts[family + 1]].argmin()]))
        if sample.is_exact:
            self.front.floors[1] = self.front.errors_at(1)

    def _scan_windows(self, most_work: float) -> None:
        """Every window over one atom, if that is affordable."""
        full, front, sample = self.full, self.front, self.front.sample
        if not sample.is_exact or full.starts[-1] * full.words * sample.steps**2 * len(sample.planes) > most_work:
            return
        seen = np.zeros(full.words, np.uint64)
        for family, levels in enumerate(full.thresholds):
            atoms = [atom(family, level) for level in levels]
            for op in (EVENTUALLY, ALWAYS):
                found = []
                for row, leaf in enumerate(atoms, full.starts[family]):
                    if self.limit.expired():
                        return
                    errors, low, high = best_window(full.atoms[row], full.masks, sample.planes, op == ALWAYS, seen)
                    found.append((errors, Term(op, (leaf,), low=low, high=high)))
                self._record(min(found)[1])
            if sample.lengths.min() < sample.steps:
                self._record(min(self._best_hold(leaf, row) for row, leaf in enumerate(atoms, full.starts[family]))[1])
        front.floors[2] = front.errors_at(2)

    def _best_hold(self, leaf: Term, row: int) -> tuple[int, Term]:
        """`p until[a:inf] p` is as small as `always[0:a](p)`, but fails where that is unknown: on a short trace."""
        sample = self.front.sample
        holds = self.full.atoms[row] & self.full.masks[ALIVE, : self.full.atoms.shape[1]]
        has_held = unpack(np.bitwise_and.accumulate(holds.reshape(sample.steps, -1)), sample.count)
        errors = (has_held != sample.good) @ sample.weights
        return errors.min(), Term(UNTIL, (leaf, leaf), low=int(errors.argmin()))
