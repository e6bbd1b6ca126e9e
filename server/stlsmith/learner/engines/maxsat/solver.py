"""The most accurate formula of one size. Traces join the encoding only once a solution gets them wrong."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count, islice

import numpy as np
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

from stlsmith.learner.candidates.front import Front
from stlsmith.learner.engines.maxsat.clauses import Clauses, Encoding, Problem
from stlsmith.learner.light_terms import Term
from stlsmith.learner.limit import TimeLimit

Verdicts = Callable[[Term], np.ndarray]
_MOST_CLAUSES = 10_000_000  # about 1 GB in the solver
_FINAL_CONFLICTS = 3000  # once the size is settled: proving that none of it errs less can take hours
_BATCH = 20_000


class Abandoned(Exception):
    """Time or memory ran out."""


class Unsolved(Exception):
    pass


class BoundedSolver(RC2):
    """Core-guided, so its cost is a lower bound at all times, and it gives up once that is more than allowed."""

    allowed = 0

    def get_core(self) -> None:
        if self.oracle.get_status() is None:
            raise Unsolved
        super().get_core()

    def process_core(self) -> None:
        super().process_core()
        if self.cost > self.allowed:
            raise Unsolved


def solve(
    problem: Problem,
    size: int,
    verdicts: Verdicts,
    groups: np.ndarray,
    front: Front,
    limit: TimeLimit,
    allowed: int,
    conflicts: int = -1,
) -> int:
    """Offers formulas to the front, the best one last if it is within `allowed`; returns a lower bound on its errors.

    Traces in one group look alike to every formula, and become one soft clause with their net weight.
    """
    sample = front.sample
    net = np.bincount(groups, np.where(sample.good, sample.weights, -sample.weights)).astype(np.int64)
    unavoidable = (front.total - int(np.abs(net).sum())) // 2
    members = np.unique(groups, return_index=True)[1]
    waiting, room, names = net != 0, _MOST_CLAUSES, count(1)
    with BoundedSolver(WCNF(), solver="minisat22") as solver, interrupting(solver, limit):

        def add(clauses: Clauses) -> None:
            nonlocal room
            while batch := list(islice(clauses, _BATCH)):
                room -= len(batch)
                if room < 0 or limit.expired():
                    raise Abandoned
                solver.oracle.append_formula(batch)

        solver.allowed = allowed - unavoidable
        solver.oracle.conf_budget(conflicts)
        encoding = Encoding(problem, size, solver.pool.id)
        add(encoding.structure())
        while True:
            try:
                if solver.allowed < 0 or solver.compute(expect_interrupt=True) is None:
                    raise Unsolved
            except Unsolved:
                return min(solver.cost + unavoidable, allowed + 1)
            term = encoding.decode(solver.oracle.get_model())
            truth = verdicts(term)
            front.offer(term, errors := sample.errors(truth))
            if conflicts < 0 and errors <= front.goal:
                conflicts = _FINAL_CONFLICTS
                solver.oracle.conf_budget(conflicts)
            wrong = np.flatnonzero(waiting & (truth[members] != (net > 0)))
            if not len(wrong):
                return solver.cost + unavoidable
            wrong = wrong[np.lexsort((members[wrong], -np.abs(net[wrong])))]
            for group in wrong[: 2 + np.count_nonzero(net[~waiting]) // 4].tolist():
                is_right = solver.add_clause([next(names)], weight=abs(int(net[group])))
                add(encoding.trace(members[group], net[group] > 0, is_right))
                waiting[group] = False


@contextmanager
def interrupting(solver: RC2, limit: TimeLimit) -> Iterator[None]:
    done = threading.Event()

    def watch() -> None:
        while not done.wait(0.02):
            if limit.expired():
                solver.interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
