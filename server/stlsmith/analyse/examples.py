"""Small traces that keep or break formulas. MaxSAT finds one with few changes, and the monitor confirms it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

from stlsmith import monitor
from stlsmith.analyse.arithmetic import Theory
from stlsmith.analyse.atoms import Above, Atom, Flag, Mode, UnsupportedError, vocabulary_of
from stlsmith.analyse.claims import Claims, window_of
from stlsmith.analyse.clauses import Clauses
from stlsmith.analyse.grid import MAX_UNEVEN_ROWS, Grid, row_times
from stlsmith.analyse.prover import refute
from stlsmith.analyse.table import Cell, Table
from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal
from stlsmith.logic.tree import Connective, Name, Node, Wait, Window, walk
from stlsmith.monitor.obligations import split

MAX_FORMULA_SIZE = 120
_ATTEMPTS = 12
_STAGING_WEIGHT = 3

Check = Callable[[], None]
Goal = Callable[[Grid, int], tuple[int, list[int]]]  # what must hold, and what would make the example clearer


@dataclass(frozen=True)
class Example:
    table: Table
    verdicts: tuple[str, ...]  # the monitor's, one for each formula


def passing_example(formula: Node, signals: Mapping[str, Signal], check: Check = lambda: None) -> Example | None:
    """One that triggers the formula."""

    def goal(grid: Grid, staged: int) -> tuple[int, list[int]]:
        required, wished = [_kept(grid, formula)], []
        for obligation in split(formula):
            if obligation.trigger and obligation.body:
                met = Connective("and", obligation.trigger, obligation.body)
                required.append(
                    grid.clauses.any_of(grid.literal(met, row, True, True) for row in _rows(grid, obligation.formula))
                )
                wished += [
                    grid.literal(met, staged, True, True),
                    grid.literal(obligation.trigger, staged - 1, False, False),
                ]
            wished += [
                grid.literal(goal, row, False, False) for goal in _awaited(obligation.formula) for row in (0, staged)
            ]
        return grid.clauses.all_of(required), wished

    return _find([formula], signals, goal, lambda verdicts: verdicts == ("pass",), check)


def failing_example(formula: Node, signals: Mapping[str, Signal], check: Check = lambda: None) -> Example | None:
    def goal(grid: Grid, staged: int) -> tuple[int, list[int]]:
        return grid.literal(formula, 0, False, True), _late_failure(grid, formula, staged)

    return _find([formula], signals, goal, lambda verdicts: verdicts == ("fail",), check)


def disagreement(
    first: Node, second: Node, signals: Mapping[str, Signal], check: Check = lambda: None
) -> Example | None:
    """One on which one formula fails and the other passes or is untriggered."""

    def goal(grid: Grid, staged: int) -> tuple[int, list[int]]:
        ways = [
            grid.clauses.all_of([_kept(grid, kept), grid.literal(broken, 0, False, True)])
            for kept, broken in ((first, second), (second, first))
        ]
        return grid.clauses.any_of(ways), _late_failure(grid, first, staged) + _late_failure(grid, second, staged)

    def differ(verdicts: tuple[str, ...]) -> bool:
        return verdicts.count("fail") == 1 and "inconclusive" not in verdicts

    return _find([first, second], signals, goal, differ, check)


def are_proved_equivalent(first: Node, second: Node, signals: Mapping[str, Signal]) -> bool:
    claims, theory = Claims(vocabulary_of([first, second], signals)), Theory()
    return first == second or all(
        refute([claims.of(kept, True, False), claims.of(broken, False, True)], [], theory) is not None
        for kept, broken in ((first, second), (second, first))
    )


def _rows(grid: Grid, outer: Node) -> list[int]:
    assert isinstance(outer, Window)
    return [row for row, time in enumerate(grid.times) if time >= window_of(outer.interval)[0]]


def _kept(grid: Grid, formula: Node) -> int:
    return grid.clauses.all_of(
        grid.everywhere(each.body, _rows(grid, each.formula))
        if each.body
        else grid.literal(each.formula, 0, True, True)
        for each in split(formula)
    )


def _awaited(formula: Node) -> Iterator[Node]:
    """What the formula waits for; an example is clearer if it is seen to arrive."""
    for node in walk(formula):
        if isinstance(node, Window) and node.op == "eventually":
            yield node.operand
        elif isinstance(node, Wait) and node.op != "since":
            yield node.right


def _late_failure(grid: Grid, formula: Node, staged: int) -> list[int]:
    """A failure is clearer after a stretch in which all is well."""
    wished = []
    for each in split(formula):
        if each.body:
            wished += [grid.everywhere(each.body, range(staged)), grid.literal(each.body, staged, False, True)]
        if each.trigger:
            wished.append(grid.literal(each.trigger, 0, False, False))
    return wished


def _find(
    formulas: list[Node],
    signals: Mapping[str, Signal],
    goal: Goal,
    is_wanted: Callable[[tuple[str, ...]], bool],
    check: Check,
) -> Example | None:
    if any(sum(1 for _ in walk(formula)) > MAX_FORMULA_SIZE for formula in formulas):
        raise InputError(f"Examples are made for formulas of up to {MAX_FORMULA_SIZE} parts. Split the requirement.")
    try:
        for fineness in (1, 2):
            for table in _tables(formulas, signals, goal, fineness, check):
                trace = table.as_trace()
                verdicts = tuple(monitor.verdict(formula, trace) for formula in formulas)
                if is_wanted(verdicts):
                    return Example(table, verdicts)
    except UnsupportedError:
        return None
    return None


def _tables(
    formulas: list[Node], signals: Mapping[str, Signal], goal: Goal, fineness: int, check: Check
) -> Iterator[Table]:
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
            clashes = [(row, clash) for row in truths if (clash := theory.clash(_comparisons(row)))]
            for truth, clash in {frozenset(clash): (row, clash) for row, clash in clashes}.values():
                for row in rows:
                    solver.add_clause([-row[atom] if truth[atom] else row[atom] for atom in clash])
            if not clashes:
                if table := _fill(times, truths, formulas, signals, theory):
                    yield table
                solver.add_clause([-v if v in model else v for row in rows for v in row.values()] or [-1])


def _comparisons(truths: Mapping[Atom, bool]) -> dict[Above, bool]:
    return {atom: is_true for atom, is_true in truths.items() if isinstance(atom, Above)}


def _fill(
    times: list[int],
    truths: list[dict[Atom, bool]],
    formulas: list[Node],
    signals: Mapping[str, Signal],
    theory: Theory,
) -> Table | None:
    rows: list[dict[str, Cell]] = []
    numbers: dict[str, float] | None = {}
    for n, truth in enumerate(truths):
        if numbers is not None and (comparisons := _comparisons(truth)) and (n == 0 or truth != truths[n - 1]):
            numbers = theory.problem(comparisons).values(numbers)
        if numbers is None:
            return None
        row: dict[str, Cell] = {atom.name: is_true for atom, is_true in truth.items() if isinstance(atom, Flag)}
        row |= {atom.name: "OTHER" for atom in truth if isinstance(atom, Mode)}
        row |= {atom.name: atom.value for atom, is_true in truth.items() if isinstance(atom, Mode) and is_true}
        rows.append(row | numbers)
    # A signal that cancels out, as in `x - x`, still needs its column.
    names = dict.fromkeys(node.name for formula in formulas for node in walk(formula) if isinstance(node, Name))
    columns = {name: [row.get(name, 0.0) for row in rows] for name in names}
    return Table(times, columns, {name: unit for name in names if name in signals and (unit := signals[name].unit)})
