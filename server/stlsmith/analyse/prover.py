"""Refutes claims with PySAT, looking at only a few symbolic moments, so the size of the bounds costs nothing.

`Some` makes a new moment, and `Every` is applied to each moment there is. Both happen only once a model relies on them.
Every clause follows from the claims, so "unsatisfiable" is a proof; running out of moments proves nothing.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pysat.solvers import Solver

from stlsmith.analyse.arithmetic import Theory
from stlsmith.analyse.claims import All, Any, Claim, Every, Holds, Neighbour, Some, Started
from stlsmith.analyse.cnf import TRUE, Clauses
from stlsmith.analyse.leaves import comparisons_in
from stlsmith.analyse.moments import START, Moment, Moments
from stlsmith.analyse.ticks import Ticks

MAX_MOMENTS = 28
MAX_DEPTH = 4
_MAX_ROUNDS = 40
_MAX_CONFLICTS = 20_000


@dataclass
class _Duty:
    """While `literal` is true, `body` holds at each moment unless one of its `excuses` does."""

    literal: int
    body: Claim
    excuses: Callable[[Moment], list[int]]
    applied: int = 0


@dataclass
class _Proof:
    solver: Solver
    theory: Theory
    duties: list[_Duty] = field(default_factory=list)
    waiting: list[tuple[int, Every | Some | Neighbour, Moment]] = field(default_factory=list)
    depths: dict[Moment, int] = field(default_factory=lambda: {START: 0})
    literals: dict[tuple[Claim, Moment], int] = field(default_factory=dict)
    neighbours: dict[tuple[Moment, bool], Moment | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.clauses = Clauses(self.solver.add_clause)
        self.moments = Moments(self.clauses)

    def literal(self, claim: Claim, moment: Moment) -> int:
        if (claim, moment) not in self.literals:
            match claim:
                case Holds(atom, is_true):
                    literal = self.clauses.atom(moment, atom) * (1 if is_true else -1)
                case Started(ticks, is_true):
                    literal = self.moments.is_after(moment, START, ticks) * (1 if is_true else -1)
                case All(members):
                    literal = self.clauses.all_of(self.literal(member, moment) for member in members)
                case Any(members):
                    literal = self.clauses.any_of(self.literal(member, moment) for member in members)
                case _:
                    literal = self.clauses.fresh()
                    self.waiting.append((literal, claim, moment))
            self.literals[claim, moment] = literal
        return self.literals[claim, moment]

    def is_refuted(self, assumptions: list[int]) -> bool:
        for _ in range(_MAX_ROUNDS):
            self.solver.conf_budget(_MAX_CONFLICTS)
            outcome = self.solver.solve_limited(assumptions)
            if not outcome:
                return outcome is False
            model = set(self.solver.get_model())
            if not self._unfold(model) and not self._refine(model):
                break
        return False

    def _unfold(self, model: set[int]) -> bool:
        relied_on = [entry for entry in self.waiting if entry[0] in model]
        self.waiting = [entry for entry in self.waiting if entry[0] not in model]
        for literal, claim, moment in sorted(
            relied_on, key=lambda entry: (self.depths[entry[2]], isinstance(entry[1], Every))
        ):
            match claim:
                case Every():
                    self._unfold_every(literal, claim, moment)
                case Some():
                    self._unfold_some(literal, claim, moment)
                case Neighbour():
                    self._unfold_neighbour(literal, claim, moment)
        moments = list(self.depths)
        has_grown = bool(relied_on)
        for duty in [duty for duty in self.duties if duty.literal in model and duty.applied < len(moments)]:
            for moment in moments[duty.applied :]:
                excuses = [-self.moments.is_after(moment, START), *duty.excuses(moment)]
                if TRUE not in excuses:
                    self.clauses.add(-duty.literal, *excuses, self.literal(duty.body, moment))
            duty.applied, has_grown = len(moments), True
        return has_grown

    def _outside(self, window: Every, now: Moment, other: Moment) -> list[int]:
        is_after = self.moments.is_after
        return [-is_after(other, now, window.low), is_after(other, now, window.high, is_strict=True)]

    def _unfold_every(self, literal: int, claim: Every, now: Moment) -> None:
        self.duties.append(_Duty(literal, claim.body, lambda other: self._outside(claim, now, other)))
        # Two windows that overlap do so at an end of one of them.
        for end in (claim.low, claim.high):
            if abs(end) != math.inf:
                self._new_moment(now, end, end, is_final=end != claim.low)

    def _unfold_some(self, literal: int, claim: Some, now: Moment) -> None:
        witness = self._new_moment(now, claim.low, claim.high)
        if witness is None:
            return
        is_after = self.moments.is_after
        self.clauses.add(-literal, is_after(witness, START))
        self.clauses.add(-literal, self.literal(claim.body, witness))
        if claim.between and claim.high > 0:
            self.duties.append(_Duty(literal, claim.between, lambda x: [-is_after(x, now), is_after(x, witness)]))
        elif claim.between:
            self.duties.append(_Duty(literal, claim.between, lambda x: [-is_after(now, x), is_after(witness, x)]))
        if window := claim.so_far:
            self.duties.append(
                _Duty(literal, window.body, lambda x: [*self._outside(window, now, x), -is_after(witness, x)])
            )
        if isinstance(claim.body, Every) and claim.high != math.inf:
            self._new_moment(now, claim.high, claim.high, is_final=True)

    def _unfold_neighbour(self, literal: int, claim: Neighbour, now: Moment) -> None:
        if (now, claim.is_next) not in self.neighbours:
            window = (0, math.inf) if claim.is_next else (-math.inf, 0)
            self.neighbours[now, claim.is_next] = self._new_moment(now, *window)
        if neighbour := self.neighbours[now, claim.is_next]:
            self.clauses.add(-literal, self.moments.is_after(neighbour, START))
            self.clauses.add(-literal, self.literal(claim.body, neighbour))

    def _new_moment(self, now: Moment, low: Ticks, high: Ticks, *, is_final: bool = False) -> Moment | None:
        """None if there are too many already. Nothing is unfolded further from a final moment."""
        if low == high and (known := self.moments.within(now, low, high)) in self.depths:
            return known
        if len(self.depths) >= MAX_MOMENTS or self.depths[now] >= MAX_DEPTH:
            return None
        moment = self.moments.within(now, low, high)
        self.depths[moment] = max(self.depths[now] + 1, (MAX_DEPTH - 1) * is_final)
        return moment

    def _refine(self, model: set[int]) -> bool:
        """Rules out the model where its comparisons contradict each other arithmetically."""
        is_refined = False
        for atoms in self.clauses.atoms.values():
            truths = comparisons_in({atom: variable in model for atom, variable in atoms.items()})
            if (clash := self.theory.clash(truths)) is not None:
                self.clauses.add(*(-atoms[atom] if truths[atom] else atoms[atom] for atom in clash))
                is_refined = True
        return is_refined


def refute(given: Sequence[Claim], optional: Sequence[Claim], theory: Theory) -> list[int] | None:
    """The indexes of `optional` claims that cannot hold at the start together with the given ones, none of them spare.

    None if no contradiction was found.
    """
    with Solver(name="minisat22") as solver:
        proof = _Proof(solver, theory)
        for claim in given:
            proof.clauses.add(proof.literal(claim, START))
        switches = [proof.clauses.fresh() for _ in optional]
        for switch, claim in zip(switches, optional, strict=True):
            proof.clauses.add(-switch, proof.literal(claim, START))
        if not proof.is_refuted(switches):
            return None
        core = [n for n, switch in enumerate(switches) if switch in (solver.get_core() or ())]
    # A smaller problem leaves room for more moments, so each member is tried afresh.
    for spare in core:
        rest = [n for n in core if n != spare]
        if (smaller := refute(given, [optional[n] for n in rest], theory)) is not None:
            return [rest[n] for n in smaller]
    return core
