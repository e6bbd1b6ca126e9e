"""The monitor's entry points."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from stlsmith import traces
from stlsmith.logic.parser import parse
from stlsmith.logic.tree import Name, Node, walk
from stlsmith.monitor import kernels
from stlsmith.monitor.bounds import finite_bounds
from stlsmith.monitor.evaluation import Evaluation
from stlsmith.monitor.explanation import explain
from stlsmith.monitor.judgement import Verdict, judge, overall, robustness_of
from stlsmith.monitor.obligations import split
from stlsmith.traces.clock import Floats, TimeUnit
from stlsmith.traces.trace import Trace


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


def check(formula: Node | str, trace: object) -> Result:
    """The verdict on a trace: a path, a data frame, a mapping of arrays or a loaded `Trace`."""
    tree, run = _read(formula, trace)
    return result_of(tree, Evaluation(finite_bounds(tree), run))


def robustness(formula: Node | str, trace: object) -> Floats:
    """The margin at each row: positive where the formula holds, negative where not, NaN where that is unknown."""
    tree, run = _read(formula, trace)
    evaluation = Evaluation(finite_bounds(tree), run, remember=False)
    values = evaluation.timeline.at_rows(evaluation.of(tree))
    kernels.to_robustness(values)
    return values


def verdict(formula: Node | str, trace: object) -> Verdict:
    tree, run = _read(formula, trace)
    return verdicts(tree, [run])[0]


def verdicts(formula: Node, runs: Iterable[Trace]) -> list[Verdict]:
    """One formula's verdict on each of many traces."""
    bounds, obligations = finite_bounds(formula), split(formula)
    evaluations = (Evaluation(bounds, run) for run in runs)
    return [overall([judge(obligation, evaluation) for obligation in obligations]) for evaluation in evaluations]


def result_of(formula: Node, evaluation: Evaluation) -> Result:
    judgements = [judge(obligation, evaluation) for obligation in split(formula)]
    clock = evaluation.trace.clock

    def earliest(positions: Iterable[int | None]) -> float | None:
        return min((evaluation.timeline.time_of(each) for each in positions if each is not None), default=None)

    explanation, evidence = explain(judgements, evaluation)
    return Result(
        verdict=overall(judgements),
        robustness=robustness_of(judgements),
        first_violation=earliest(judgement.violation for judgement in judgements),
        open_from=earliest(judgement.open_from for judgement in judgements),
        explanation=explanation,
        duration=clock.duration,
        time_unit=clock.unit,
        evidence=evidence,
    )


def names_in(formula: Node) -> list[str]:
    return list(dict.fromkeys(node.name for node in walk(formula) if isinstance(node, Name)))


def _read(formula: Node | str, source: object) -> tuple[Node, Trace]:
    tree = parse(formula) if isinstance(formula, str) else formula
    return tree, traces.load(source, only=names_in(tree))
