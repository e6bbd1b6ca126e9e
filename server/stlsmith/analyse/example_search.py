"""Small traces that keep or break formulas, each confirmed by the monitor."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from stlsmith import monitor
from stlsmith.analyse.arithmetic import Theory
from stlsmith.analyse.claims import Claims
from stlsmith.analyse.drafts import Check, Goal, drafts
from stlsmith.analyse.example_log import ExampleLog
from stlsmith.analyse.grid import Grid
from stlsmith.analyse.leaves import UnsupportedError, vocabulary_of
from stlsmith.analyse.prover import refute
from stlsmith.analyse.ticks import window_of
from stlsmith.analyse.trials import trials
from stlsmith.analyse.unknowns import has_unknowns
from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal
from stlsmith.logic.tree import (
    Connective,
    Name,
    Node,
    Truth,
    Unary,
    Wait,
    Window,
    has_own_hole,
    walk,
)
from stlsmith.monitor.obligations import Obligation, split

MAX_FORMULA_SIZE = 120


@dataclass(frozen=True)
class Example:
    table: ExampleLog
    verdicts: tuple[str, ...]  # the monitor's, one for each formula


def passing_example(formula: Node, signals: Mapping[str, Signal], check: Check = lambda: None) -> Example | None:
    """A short log on which the formula passes, with its trigger seen to occur."""

    def goal(grid: Grid, staged: int) -> tuple[int, list[int]]:
        required, wished = [_kept(grid, formula)], []
        for obligation in split(formula):
            if obligation.trigger and not obligation.body:
                rows = _rows(grid, obligation.formula)
                required.append(grid.clauses.any_of(grid.literal(obligation.trigger, row, True, True) for row in rows))
            if obligation.trigger and obligation.body:
                met = Connective("and", obligation.trigger, obligation.body)
                required.append(_is_met_once(grid, obligation))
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
    """A log on which one formula fails and the other passes or is untriggered."""

    def goal(grid: Grid, staged: int) -> tuple[int, list[int]]:
        ways = [
            grid.clauses.all_of([_kept(grid, kept), grid.literal(broken, 0, False, True)])
            for kept, broken in ((first, second), (second, first))
        ]
        return grid.clauses.any_of(ways), _late_failure(grid, first, staged) + _late_failure(grid, second, staged)

    def differ(verdicts: tuple[str, ...]) -> bool:
        return verdicts.count("fail") == 1 and "inconclusive" not in verdicts

    return _find([first, second], signals, goal, differ, check)


def disagreement_at_the_end(
    first: Node, second: Node, signals: Mapping[str, Signal], check: Check = lambda: None
) -> Example | None:
    """A log that ends too soon to decide one formula, and yet passes the other."""

    def goal(grid: Grid, staged: int) -> tuple[int, list[int]]:
        pairs = ((first, second), (second, first))
        ways = [grid.clauses.all_of([_kept(grid, kept), _not_kept(grid, other)]) for kept, other in pairs]
        return grid.clauses.any_of(ways), []

    return _find([first, second], signals, goal, lambda found: found.count("inconclusive") == 1, check)


def are_proved_equivalent(first: Node, second: Node, signals: Mapping[str, Signal]) -> bool:
    _refuse_holes([first, second])
    if first == second:
        return True
    claims, theory = Claims(vocabulary_of([first, second], signals)), Theory()
    for kept, broken in ((first, second), (second, first)):
        if refute([claims.of(kept, True, False), claims.of(broken, False, True)], [], theory) is None:
            return False
    # The proof is for endless time, and a log's end may still tell the two apart.
    if _obstacle([first, second]):
        return True
    return not (disagreement(first, second, signals) or disagreement_at_the_end(first, second, signals))


def _rows(grid: Grid, outer: Node) -> list[int]:
    assert isinstance(outer, Window)
    low, high = window_of(outer.interval)
    return [row for row, time in enumerate(grid.times) if low <= time <= high]


def _kept(grid: Grid, formula: Node) -> int:
    """The verdict is `pass` or `untriggered`: a trigger whose every response is left open would be inconclusive."""
    required = []
    for each in split(formula):
        if each.body is None:
            required.append(grid.literal(each.formula, 0, True, True))
            continue
        rows = _rows(grid, each.formula)
        required.append(grid.everywhere(each.body, rows))
        if each.trigger:
            is_untriggered = grid.everywhere(Unary("not", each.trigger), rows)
            required.append(grid.clauses.any_of([is_untriggered, _is_met_once(grid, each)]))
    return grid.clauses.all_of(required)


def _not_kept(grid: Grid, formula: Node) -> int:
    """A part is false or undecided, or is triggered with no response ever seen to be complete."""
    ways = []
    for each in split(formula):
        if each.body is None:
            ways.append(grid.literal(each.formula, 0, False, False))
            continue
        rows, met = _rows(grid, each.formula), Connective("and", each.trigger or Truth(True), each.body)
        is_triggered = grid.clauses.any_of(grid.literal(each.trigger or Truth(True), row, True, True) for row in rows)
        ways.append(grid.clauses.all_of([is_triggered, grid.everywhere(Unary("not", met), rows)]))
    return grid.clauses.any_of(ways)


def _is_met_once(grid: Grid, obligation: Obligation) -> int:
    assert obligation.trigger and obligation.body
    met = Connective("and", obligation.trigger, obligation.body)
    return grid.clauses.any_of(grid.literal(met, row, True, True) for row in _rows(grid, obligation.formula))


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
    _refuse_holes(formulas)
    if obstacle := _obstacle(formulas):
        raise InputError(obstacle)
    for table in _candidates(formulas, signals, goal, check):
        check()
        if is_wanted(verdicts := _verdicts(formulas, table)):
            return Example(table, verdicts)
    return None


def _candidates(formulas: list[Node], signals: Mapping[str, Signal], goal: Goal, check: Check) -> Iterator[ExampleLog]:
    with suppress(UnsupportedError):
        for fineness in (1, 2):
            yield from drafts(formulas, signals, goal, fineness, check)
    if any(map(has_unknowns, formulas)):
        yield from trials(formulas, signals)


def _refuse_holes(formulas: list[Node]) -> None:
    for node in (node for formula in formulas for node in walk(formula)):
        if has_own_hole(node):
            raise InputError("A formula with a hole neither passes nor fails. Fill in each ? first.")


def _obstacle(formulas: list[Node]) -> str | None:
    if any(sum(1 for _ in walk(formula)) > MAX_FORMULA_SIZE for formula in formulas):
        return f"Examples are made for formulas of up to {MAX_FORMULA_SIZE} parts. Split the requirement."
    if any(isinstance(node, Name) and node.name.lower() == "time" for formula in formulas for node in walk(formula)):
        return "An example cannot hold a signal named 'time', which is the name of its time column. Rename the signal."
    return None


def _verdicts(formulas: list[Node], table: ExampleLog) -> tuple[str, ...]:
    try:
        trace = table.as_trace()
        return tuple(monitor.verdict(formula, trace) for formula in formulas)
    except InputError:
        return ()  # such as a mode "nan", which a log reads as no value
