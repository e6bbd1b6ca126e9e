"""What the learner needs of numba and PySAT beyond their public interfaces. Run these before raising a ceiling."""

import numpy as np
import pytest
from numba import TypingError, njit
from pysat.formula import WCNF

from stlsmith.learner.data.bits import lean
from stlsmith.learner.engines.maxsat import solver


def allocating(length):
    return np.zeros(length).sum()


def test_a_lean_kernel_has_no_reference_counts():
    assert njit("float64(int64)")(allocating)(3) == 0
    with pytest.raises(TypingError):
        lean("float64(int64)")(allocating)


def contradictions(count):
    problem = WCNF()
    for variable in range(1, count + 1):
        problem.append([variable], weight=1)
        problem.append([-variable], weight=1)
    return problem


def test_the_solver_gives_up_as_soon_as_its_cost_is_too_high():
    with solver.BoundedSolver(contradictions(9), solver="minisat22") as rc2:
        rc2.allowed = 2
        with pytest.raises(solver.Unsolved):
            rc2.compute(expect_interrupt=True)
        assert rc2.cost == 3


def test_the_solver_finishes_within_its_allowance():
    with solver.BoundedSolver(contradictions(9), solver="minisat22") as rc2:
        rc2.allowed = 9
        assert rc2.compute(expect_interrupt=True) and rc2.cost == 9
