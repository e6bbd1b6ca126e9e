"""Formulas too large to enumerate: keep the few best of each size, and edit each with every small formula."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from stlsmith.learner import light_terms
from stlsmith.learner.candidates.front import Front
from stlsmith.learner.data.bits import weight_planes
from stlsmith.learner.engines.ltl.mutations import DIGEST, EDIT, EDITS, ERRORS, OPERAND, PLACE, add_new, try_edits
from stlsmith.learner.engines.ltl.truth_tables import AND_NOT, Store
from stlsmith.learner.light_terms import ALWAYS, AND, ATOM, EVENTUALLY, IMPLIES, NEXT, NOT, OR, UNTIL, Path, Term, make

_LARGEST = 40
_BANK_FORMULAS, _BANK_WORDS = 20_000, 6_000_000
PLAIN = (NOT, EVENTUALLY, ALWAYS, AND, OR, IMPLIES)
EVERY = (*PLAIN, NEXT, UNTIL)
_EMPTY = 1 << 60


class Beam:
    def __init__(self, front: Front, operators: tuple[int, ...]) -> None:
        self.front, self.operators = front, operators
        self._unary = [op for op in operators if op < AND]
        sample = front.sample
        self._room = len(sample.propositions) + min(
            _BANK_FORMULAS, _BANK_WORDS // (sample.steps * len(sample.good_words))
        )
        self.store = Store(sample, self._room + 12 * _LARGEST)
        self._ends = [0, self.store.count]  # the bank's formulas of tree size n end at _ends[n]
        self._seen = np.zeros(2 * self._room + 1, np.uint64)

    def search(self, width: int, inner_size: int, outer_size: int, weights: np.ndarray, margin: int) -> Iterator[int]:
        """One pass, steered by these weights, which yields its work after each formula it edits.

        Bank formulas up to `inner_size` go anywhere, and those up to `outer_size` among the outermost connectives.
        Formulas may grow `margin` nodes beyond the one with the shortest description.
        """
        while len(self._ends) <= outer_size:
            self._grow_bank()
        planes = weight_planes(weights)
        pool = np.zeros((_LARGEST + 1, width, 5), np.int64)
        pool[:, :, ERRORS], pool[:, :, PLACE] = _EMPTY, -1
        pooled: dict[tuple[int, int], Term] = {}
        edited: set[Term] = set()
        seeds = self._seeds(margin)
        while True:
            pool = pool[: self._size_limit(margin) + 1]
            ranked = (
                pooled[size, row[DIGEST]]
                for size, rows in enumerate(pool.tolist())
                for row in rows
                if row[ERRORS] < _EMPTY
            )
            term = seeds.pop(0) if seeds else next((term for term in ranked if term not in edited), None)
            if term is None:
                return
            edited.add(term)
            if light_terms.node_count(term) <= 2 * _LARGEST:
                yield self._edit(term, self._ends[inner_size], self._ends[outer_size], planes, pool, pooled)

    def _seeds(self, margin: int) -> list[Term]:
        """The best so far, and the parts of the recommended formula: one of them may lack only a last touch."""
        front = self.front
        known = [entry.term for entry in front.entries if entry.size <= self._size_limit(margin)]
        known += [light_terms.atom(front.sample.propositions[0]), *light_terms.boolean_parts(front.pick().term)]
        allowed = (ATOM, *self.operators)
        return [
            term for term in dict.fromkeys(known) if all(part.op in allowed for _, part in light_terms.places(term))
        ]

    def _size_limit(self, margin: int) -> int:
        """One above a formula that meets the goal, so that a detour can lead to a smaller one."""
        limit = min(_LARGEST, self.front.shortest().size + margin)
        return min(limit, self.front.pick().size + 1) if self.front.is_satisfied() else limit

    def _grow_bank(self) -> None:
        store, size = self.store, len(self._ends)
        level = [np.arange(self._ends[max(n - 1, 0)], self._ends[n]) for n in range(size)]
        wanted = [np.stack(np.broadcast_arrays(op, level[-1], level[-1]), axis=1) for op in self._unary]
        for left in range(1, size - 1):
            most = 4 * self._room // max(1, len(level[size - 1 - left])) + 1
            a, b = (grid.ravel() for grid in np.meshgrid(level[left][:most], level[size - 1 - left]))
            for op in self.operators:
                if op < AND:
                    continue
                kept = a < b if op in (AND, OR) else a != b
                wanted.append(np.stack(np.broadcast_arrays(op, a[kept], b[kept]), axis=1))
        start = store.count
        store.count = add_new(
            store.tables, store.alive, store.nodes, np.concatenate(wanted), self._seen, start, self._room
        )
        store.index.update(
            zip(map(tuple, store.nodes[start : store.count].tolist()), range(start, store.count), strict=True)
        )
        self._ends.append(store.count)

    def _edit(
        self,
        term: Term,
        inner: int,
        outer: int,
        planes: np.ndarray,
        pool: np.ndarray,
        pooled: dict[tuple[int, int], Term],
    ) -> int:
        store, sample, bank_end = self.store, self.front.sample, self.store.count
        parts = dict(light_terms.places(term))
        slots = {path: store.add_term(part) for path, part in parts.items()}
        own = {*slots.values(), *(store.add(op, slot, slot) for slot in slots.values() for op in self._unary)}
        reused = sorted(slot for slot in own if slot >= inner)
        operands = np.concatenate([np.array(reused, np.int64), np.arange(outer)])
        sites: list[tuple[Path, Path | None]] = []
        work = 0
        for path, part in parts.items():
            above = [(parts[path[:n]].op, side, slots.get((*path[:n], 1 - side), 0)) for n, side in enumerate(path)]
            ancestors = np.array(above[::-1], np.int64).reshape(-1, 3)
            for kept in (None, path, *([(*path, 0), (*path, 1)] if part.op >= AND else [])):
                arguments = ancestors, len(sites), -1 if kept is None else slots[kept], operands, len(reused) + inner
                work += try_edits(
                    store.tables,
                    store.alive,
                    sample.good_words,
                    planes,
                    store.nodes,
                    *arguments,
                    UNTIL in self.operators,
                    pool,
                )
                sites.append((path, kept))
        found = []
        for size, rank in np.argwhere(pool[:, :, PLACE] >= 0).tolist():
            row = pool[size, rank].tolist()
            (path, kept), new = sites[row[PLACE]], store.term(row[OPERAND])
            op, is_swapped = EDITS[row[EDIT]].tolist()
            if op == AND_NOT:
                op, new = AND, make(NOT, new)
            if kept is not None:
                new = make(op, new, parts[kept]) if is_swapped else make(op, parts[kept], new)
            pooled[size, row[DIGEST]] = light_terms.put(term, path, new)
            found.append((size, pooled[size, row[DIGEST]]))
        pool[:, :, PLACE] = -1
        store.forget_from(bank_end)
        for size, new in found:
            errors = sample.errors(store.verdicts(new))
            if errors <= self.front.errors_at(size):
                self.front.offer(new, errors)
        return work + 50_000 * len(found)
