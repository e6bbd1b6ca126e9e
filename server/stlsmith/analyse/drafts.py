"""Logs that meet a goal with few changes, by MaxSAT. They are drafts until the monitor has confirmed them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from itertools import pairwise

from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

from stlsmith.analyse.arithmetic import Theory
from stlsmith.analyse.cnf import Clauses
from stlsmith.analyse.example_log import Cell, ExampleLog
from stlsmith.analyse.grid import MAX_UNEVEN_ROWS, Grid, row_times
from stlsmith.analyse.leaves import Above, Atom, Flag, Mode, comparisons_in, vocabulary_of
from stlsmith.logic.declarations import Signal
from stlsmith.logic.tree import Name, Node, walk

_ATTEMPTS = 12
_STAGING_WEIGHT = 3

Check = Callable[[], None]
Goal = Callable[[Grid, int], tuple[int, list[int]]]  # what must hold, and what would make the example clearer


def drafts(
    formulas: list[Node], signals: Mapping[str, Signal], goal: Goal, fineness: int, check: Check
) -> Iterator[ExampleLog]:
    times, staged = row_times(formulas, fineness)
    if len(times) > 2 * MAX_UNEVEN_ROWS:
        return
    problem = WCNF()
    clauses = Clauses(problem.append)
    required, wished = goal(Grid(times, vocabulary_of(formulas, signals), clauses), staged)
    clauses.add(required)
    atoms = list(dict.fromkeys(atom for known in clauses.atoms.values() for atom in known))
    rows = [{atom: clauses.atom(row, atom) for atom in atoms} for row in range(len(times))]
    for literal in wished:
        problem.append([literal], weight=_STAGING_WEIGHT)
    for atom in atoms:
        if len(declared := _declared_truths(atom, signals)) == 1:
            for row in rows:
                problem.append([row[atom] if True in declared else -row[atom]], weight=1)
        for before, after in pairwise(rows):
            same = clauses.fresh()
            clauses.add(-same, -before[atom], after[atom])
            clauses.add(-same, before[atom], -after[atom])
            problem.append([same], weight=1)

    theory = Theory()
    with RC2(problem, solver="minisat22", adapt=False, exhaust=False, minz=True) as solver:
        for _ in range(_ATTEMPTS):
            check()
            if (found := solver.compute()) is None:
                return
            model = set(found)
            truths = [{atom: variable in model for atom, variable in row.items()} for row in rows]
            clashes = [(row, clash) for row in truths if (clash := theory.clash(comparisons_in(row)))]
            for truth, clash in {frozenset(clash): (row, clash) for row, clash in clashes}.values():
                for row in rows:
                    solver.add_clause([-row[atom] if truth[atom] else row[atom] for atom in clash])
            if not clashes:
                if table := _fill(times, truths, formulas, signals, theory):
                    yield table
                solver.add_clause([-v if v in model else v for row in rows for v in row.values()] or [-1])


def _declared_truths(atom: Atom, signals: Mapping[str, Signal]) -> set[bool]:
    """What a comparison of a numbered mode comes to at its declared values, which an example should keep to."""
    if not (isinstance(atom, Above) and atom.quantity.is_one_signal):
        return set()
    [name] = atom.quantity.signals
    values = map(Fraction, signals[name].values) if name in signals and signals[name].has_numeric_values else ()
    return {value > atom.limit if atom.is_strict else value >= atom.limit for value in values}


def _fill(
    times: list[int],
    truths: list[dict[Atom, bool]],
    formulas: list[Node],
    signals: Mapping[str, Signal],
    theory: Theory,
) -> ExampleLog | None:
    rows: list[dict[str, Cell]] = []
    numbers: dict[str, float] = {}
    unnamed = "OTHER"  # the mode for a row in which none of those that the formulas name holds
    while any(isinstance(atom, Mode) and atom.value == unnamed for atom in truths[0]):
        unnamed += "_"
    for n, truth in enumerate(truths):
        if (comparisons := comparisons_in(truth)) and (n == 0 or truth != truths[n - 1]):
            if (solved := theory.problem(comparisons).values(numbers, signals)) is None:
                return None
            numbers = solved
        row: dict[str, Cell] = {atom.name: is_true for atom, is_true in truth.items() if isinstance(atom, Flag)}
        row |= {atom.name: unnamed for atom in truth if isinstance(atom, Mode)}
        row |= {atom.name: atom.value for atom, is_true in truth.items() if isinstance(atom, Mode) and is_true}
        rows.append(row | numbers)
    # A signal that cancels out, as in `x - x`, still needs its column.
    names = dict.fromkeys(node.name for formula in formulas for node in walk(formula) if isinstance(node, Name))
    columns = {name: [row.get(name, 0.0) for row in rows] for name in names}
    return ExampleLog(times, columns, {name: signals[name] for name in names if name in signals})
