"""From truth over time to a verdict."""

from __future__ import annotations

import math
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from stlsmith.logic.tree import Name, Node, Shifted, Unary, Wait, Window, children
from stlsmith.monitor.evaluation import Evaluation
from stlsmith.monitor.obligations import Obligation, is_unbounded
from stlsmith.monitor.timelines.kernels import ALL, ANY, FALSE, TINY, TRUE
from stlsmith.monitor.timelines.timeline import Reach, Steps

Verdict: TypeAlias = Literal["pass", "fail", "inconclusive", "untriggered"]
Doubt: TypeAlias = Literal["missing data", "too short", "open triggers"]


class Judgement(NamedTuple):
    """The outcome of one obligation. Moments are positions on the evaluation's timeline."""

    obligation: Obligation
    verdict: Verdict
    margin: float = 0.0  # encoded like any value
    violation: int | None = None
    open_from: int | None = None
    doubt: Doubt | None = None
    doubted_at: int = 0
    worst: int | None = None  # the first moment with that margin, in an outer `always`


def judge(obligation: Obligation, evaluation: Evaluation) -> Judgement:
    formula, body, trigger = obligation
    if body is None:
        return _judge_at_start(obligation, evaluation)
    assert isinstance(formula, Window)
    start = evaluation.timeline.covered(0, evaluation.reach(formula))[0]
    if start >= evaluation.timeline.end:
        return Judgement(obligation, "inconclusive", doubt="too short")
    steps = _onwards(evaluation.of(body), start)
    values = steps.values
    is_unknown, (margin, worst) = values == 0, _lowest(steps, start)
    has_unknown = bool(is_unknown.any())
    missing_at, open_from = _unknown_moments(obligation, evaluation, start) if has_unknown else (None, None)
    if margin < 0:
        violation = start + steps.position(int(np.argmax(values < 0)))
        return Judgement(obligation, "fail", margin, violation, open_from, worst=worst)
    if missing_at is not None:
        return Judgement(obligation, "inconclusive", open_from=open_from, doubt="missing data", doubted_at=missing_at)
    if has_unknown and is_unknown.all():
        return Judgement(obligation, "inconclusive", open_from=open_from, doubt="too short")
    if trigger is not None:
        triggers = _onwards(evaluation.of(trigger), start)
        if triggers.values.max() <= 0:
            return Judgement(obligation, "untriggered", margin, open_from=open_from, worst=worst)
        if has_unknown and evaluation.timeline.combine(ALL, triggers, steps).values.max() <= 0:
            first = start + triggers.position(int(np.argmax(triggers.values > 0)))
            return Judgement(obligation, "inconclusive", open_from=open_from, doubt="open triggers", doubted_at=first)
    return Judgement(obligation, "pass", margin, open_from=open_from, worst=worst)


def overall(judgements: list[Judgement]) -> Verdict:
    verdicts = {judgement.verdict for judgement in judgements}
    if "fail" in verdicts:
        return "fail"
    if "inconclusive" in verdicts:
        return "inconclusive"
    triggered = {judgement.verdict for judgement in judgements if judgement.obligation.trigger is not None}
    return "untriggered" if triggered == {"untriggered"} else "pass"


def robustness_of(judgements: list[Judgement]) -> float:
    margin = min(judgement.margin for judgement in judgements)
    return math.nan if margin == 0 else 0.0 if abs(margin) == TINY else margin


def _lowest(steps: Steps, start: int = 0) -> tuple[float, int | None]:
    """The lowest known value and its first position; none if all that is known is true beyond measure."""
    values = steps.values
    index = int(np.argmin(values))
    if values[index] == 0:
        values = np.where(values == 0, TRUE, values)
        index = int(np.argmin(values))
    return float(values[index]), None if values[index] == TRUE else start + steps.position(index)


def _onwards(steps: Steps, start: int) -> Steps:
    """The steps from a position on, with positions counted from there."""
    if start == 0:
        return steps
    first = steps.index_of(start)
    return Steps(steps.values[first:], None if steps.keys is None else np.maximum(steps.keys[first:] - start, 0))


def _judge_at_start(obligation: Obligation, evaluation: Evaluation) -> Judgement:
    formula = obligation.formula
    value = evaluation.at_start(formula)

    if value and isinstance(formula, Window) and formula.op == "always":
        return _judge_bounded(obligation, formula, value, evaluation)
    if value:
        return Judgement(obligation, "pass" if value > 0 else "fail", value)
    if all(evaluation.at_start(formula, missing) == 0 for missing in (TRUE, FALSE)):
        return Judgement(obligation, "inconclusive", doubt="too short")
    opens = evaluation.timeline.covered(0, evaluation.reach(formula))[0] if isinstance(formula, Window | Wait) else 0
    return Judgement(
        obligation, "inconclusive", doubt="missing data", doubted_at=min(max(opens, 0), evaluation.timeline.end - 1)
    )


def _judge_bounded(obligation: Obligation, always: Window, value: float, evaluation: Evaluation) -> Judgement:
    """For a bounded outer `always` whose value is known."""
    steps, start, _ = evaluation.within_reach(always.operand, always)
    worst = _lowest(steps, start)[1] if len(steps.values) else None

    def first_where(steps: Steps, found: NDArray) -> int | None:
        return start + steps.position(int(np.argmax(found))) if found.any() else None

    if value < 0:
        return Judgement(obligation, "fail", value, first_where(steps, steps.values < 0), worst=worst)
    if obligation.trigger is not None:
        triggers = evaluation.within_reach(obligation.trigger, always)[0]
        if (first := first_where(triggers, triggers.values > 0)) is None:
            return Judgement(obligation, "untriggered", value, worst=worst)
        if evaluation.timeline.combine(ALL, triggers, steps).values.max() <= 0:
            return Judgement(obligation, "inconclusive", doubt="open triggers", doubted_at=first)
    return Judgement(obligation, "pass", value, worst=worst)


def _unknown_moments(obligation: Obligation, evaluation: Evaluation, start: int) -> tuple[int | None, int | None]:
    """The first moment that missing data leaves unknown, and the first that the end of the trace leaves open."""
    assert obligation.body is not None
    steps = _onwards(evaluation.of(obligation.body), start)
    is_open, missing_at = steps.values == 0, None
    if evaluation.met_missing_data:
        # A moment is unknown only because of the edges if it stays so however the missing data is filled in.
        best, worst = (_onwards(evaluation.of(obligation.body, missing), start) for missing in (TRUE, FALSE))
        doubt = evaluation.timeline.combine(ANY, worst, best, negate_left=True)
        values, doubts, keys = evaluation.timeline.align(steps, doubt)
        steps, is_open, is_missing = Steps(values, keys), (values == 0) & (doubts == 0), (values == 0) & (doubts != 0)
        if is_missing.any():
            missing_at = start + steps.position(int(np.argmax(is_missing)))
    # Earlier unknown moments lack history, which leaves nothing open.
    late_start, early_end = evaluation.presence.span(obligation.body)
    earliest = max(_first_to_see_the_end(obligation.body, evaluation), start, late_start)
    first = steps.index_of(earliest - start)
    if earliest == evaluation.timeline.end or not is_open[first:].any():
        return missing_at, None
    open_from = max(earliest, start + steps.position(first + int(np.argmax(is_open[first:]))))
    return missing_at, open_from if open_from < early_end else None


def _first_to_see_the_end(node: Node, evaluation: Evaluation) -> int:
    """The earliest moment whose value can depend on what follows the trace; the timeline's end if none can."""
    timeline = evaluation.timeline
    if isinstance(node, Name):
        return evaluation.presence.span(node)[1]
    first = min((_first_to_see_the_end(child, evaluation) for child in children(node)), default=timeline.end)
    if isinstance(node, Unary) and node.op.endswith("next"):
        return (
            timeline.position_of(max(timeline.row_of(first - 1), 0))
            if first < timeline.end or node.op == "next"
            else first
        )
    if isinstance(node, Shifted):
        distance = evaluation.ticks[node.offset]
    elif isinstance(node, Window | Wait) and not (reach := evaluation.reach(node)).is_past:
        distance = 0 if is_unbounded(node) and first == timeline.end else reach.high
    else:
        return first
    return max(timeline.covered(first, Reach(0, distance, is_past=True))[0], 0) if distance > 0 else first
