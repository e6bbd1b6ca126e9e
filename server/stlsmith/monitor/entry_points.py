"""The monitor's entry points."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from stlsmith import traces
from stlsmith.logic.declarations import Scope, Signal
from stlsmith.logic.resolve import resolve
from stlsmith.logic.syntax.parser import parse
from stlsmith.logic.tree import Node
from stlsmith.monitor.bounds import Needs, require_clock
from stlsmith.monitor.evaluation import Evaluation
from stlsmith.monitor.explanation import explain
from stlsmith.monitor.gaps import Gaps
from stlsmith.monitor.judgement import Verdict, judge, overall, robustness_of
from stlsmith.monitor.obligations import names_in, split
from stlsmith.monitor.timelines import kernels
from stlsmith.monitor.values.modes import ModeWord, look_for, unseen_words
from stlsmith.monitor.violations import violations_in
from stlsmith.traces.sources import Paths
from stlsmith.traces.time.clock import Floats, TimeUnit
from stlsmith.traces.trace import Trace

_parsed = lru_cache(maxsize=256)(parse)  # a script checks the same formulas on log after log


@dataclass(frozen=True)
class Result:
    """Times count from the first row, in `time_unit`: seconds, rows, or (None) the log's own numbers."""

    verdict: Verdict
    robustness: float
    first_violation: float | None
    open_from: float | None
    explanation: str
    duration: float
    time_unit: TimeUnit
    evidence: tuple[float, float] | None = None  # the first and last moment that the explanation speaks of
    checked_from: float = 0.0  # later if a signal started late, or a function needed history
    violations: int = 0  # separate stretches
    violation_time: float = 0.0  # their total length
    worst_at: float | None = None  # the first moment with the lowest margin
    mode_words: tuple[ModeWord, ...] = field(default=(), repr=False)

    def __bool__(self) -> bool:
        """So that `assert stlsmith.check(...)` holds only for a pass."""
        return self.verdict == "pass"


def check(
    formula: Node | str,
    trace: object,
    *,
    time: str | None = None,
    time_unit: str | None = None,
    time_format: str | None = None,
    dbc: Paths | None = None,
) -> Result:
    """The verdict on a trace: a path, a data frame, a mapping of arrays or a loaded `Trace`."""
    tree, run = _read(formula, trace, time, time_unit, time_format, dbc)
    result = check_resolved(tree, run)
    for message in unseen_words(result.mode_words).values():
        warnings.warn(message, stacklevel=2)
    return result


def check_resolved(formula: Node, run: Trace) -> Result:
    """For a formula whose units are already converted to those of the run's columns."""
    needs = Needs.of(formula)
    run = run.narrowed(needs.names)
    require_clock(formula, run, run.claimed)
    return result_of(formula, Evaluation(needs, run))


def robustness(
    formula: Node | str,
    trace: object,
    *,
    time: str | None = None,
    time_unit: str | None = None,
    time_format: str | None = None,
    dbc: Paths | None = None,
) -> Floats:
    """The margin at each row: positive where the formula holds, negative where not, NaN where that is unknown."""
    tree, run = _read(formula, trace, time, time_unit, time_format, dbc)
    require_clock(tree, run, run.claimed)
    evaluation = Evaluation(Needs.of(tree), run, only_rows_of=tree)
    values = evaluation.timeline.at_rows(evaluation.of(tree))
    kernels.to_robustness(values)
    return values


def verdict(formula: Node, run: Trace) -> Verdict:
    return verdicts(formula, [run])[0]


def verdicts(formula: Node, runs: Iterable[Trace]) -> list[Verdict]:
    """One resolved formula's verdict on each of many traces."""
    needs, obligations = Needs.of(formula), split(formula)
    evaluations = (Evaluation(needs, run.narrowed(needs.names)) for run in runs)
    return [overall([judge(obligation, evaluation) for obligation in obligations]) for evaluation in evaluations]


def result_of(formula: Node, evaluation: Evaluation) -> Result:
    judgements = [judge(obligation, evaluation) for obligation in split(formula)]
    clock = evaluation.trace.clock

    def earliest(positions: Iterable[int | None]) -> float | None:
        return min((evaluation.timeline.time_of(each) for each in positions if each is not None), default=None)

    explanation, evidence = explain(formula, judgements, evaluation)
    for log in evaluation.trace.cut_off:
        explanation += f" {log} was cut off or damaged, and is checked as far as it could be read."
    margin, violations = min(judgement.margin for judgement in judgements), violations_in(judgements, evaluation)
    return Result(
        verdict=overall(judgements),
        robustness=robustness_of(judgements),
        first_violation=earliest(judgement.violation for judgement in judgements),
        open_from=earliest(judgement.open_from for judgement in judgements),
        explanation=explanation,
        duration=clock.duration,
        time_unit=clock.unit,
        evidence=evidence,
        checked_from=evaluation.timeline.time_of(Gaps(evaluation).checked_from(formula)),
        violations=violations.stretches,
        violation_time=violations.time,
        worst_at=earliest(judgement.worst for judgement in judgements if judgement.margin == margin),
        mode_words=tuple(look_for(word, name, evaluation.trace) for name, word in evaluation.atoms.undeclared_words),
    )


def _read(
    formula: Node | str,
    source: object,
    time: str | None,
    time_unit: str | None,
    time_format: str | None,
    dbc: Paths | None,
) -> tuple[Node, Trace]:
    """With the formula's quantities converted to the units that the log states."""
    tree = _parsed(formula) if isinstance(formula, str) else formula
    names = names_in(tree)
    run = traces.load(source, time, time_unit, names, time_format, dbc)
    columns = {name: run.columns[name] for name in names if name in run.columns}
    signals = {name: Signal(name, "real", column.unit) for name, column in columns.items() if not column.labels}
    return resolve(tree, Scope(signals)), run
