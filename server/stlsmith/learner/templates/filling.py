"""From a template and traces to filled formulas, each confirmed by the monitor."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product

import numpy as np

from stlsmith.errors import InputError
from stlsmith.learner import notes
from stlsmith.learner.data.shared_signals import Feature, SharedSignals
from stlsmith.learner.judge import Judge
from stlsmith.learner.limit import TimeLimit
from stlsmith.learner.result import SLACK, Learned, Options, Progress
from stlsmith.learner.templates.answers import Answer, in_the_middle, with_margins
from stlsmith.learner.templates.conditions import tests_for
from stlsmith.learner.templates.dials import Point
from stlsmith.learner.templates.separating import Separator
from stlsmith.learner.templates.space import OutOfTime, Space
from stlsmith.learner.templates.template import Template
from stlsmith.learner.templates.tightening import Tightener
from stlsmith.logic.declarations import Scope
from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import ConnectiveOp
from stlsmith.monitor.obligations import names_in

Report = Callable[[Progress], None]
_MOST_SHOWN = 9
_EXTRA_TESTS = 2  # beyond one for each condition
_JOINS: tuple[ConnectiveOp, ...] = ("and", "or")
_MANY_TRACES = 50
_NEARLY_ALWAYS = 0.9


def fill(judge: Judge, scope: Scope, options: Options, limit: TimeLimit, report: Report) -> Learned:
    assert options.template is not None
    template = Template(options.template, scope, judge.traces)
    rows = SharedSignals(template.traces, options.signals) if template.conditions else None
    features = rows.features if rows else []
    allowed = int(((options.max_loss or 0) + SLACK) * judge.weights.sum())
    limit.reserve = limit.seconds / 5
    if judge.good.all():
        answers = _from_good_runs(template, features, judge, allowed, limit, report)
        pick = answers[0] if answers else None
    else:
        answers = _from_both_classes(template, features, judge, allowed, limit, report)
        pick = _recommended(answers, judge, None if options.max_loss is None else allowed) if answers else None
    if pick is None:
        raise InputError(notes.NOT_FILLED_IN_TIME if limit.cut_short else notes.NOT_FILLED)
    said = [*(rows.notes if rows else ()), *pick.notes]
    if judge.good.all() and len(answers) > 1 and len(template.dials) > 1 and not template.conditions:
        said.append(notes.TRADE_OFF)
    return Learned(**vars(pick.found), alternatives=tuple(each.found for each in answers), notes=tuple(said))


def _from_good_runs(
    template: Template, features: list[Feature], judge: Judge, allowed: int, limit: TimeLimit, report: Report
) -> list[Answer]:
    """Best first: within the loss, triggered in most runs, then the tightest and most telling."""
    ranked: dict[str, tuple[tuple[float, ...], Answer]] = {}
    with suppress(OutOfTime):
        for space, values in _single_tests(template, features, limit):
            tightener = Tightener(space, judge.weights, allowed)
            for loosest in tightener.choices():
                if template.conditions and not tightener.may_hold(loosest):
                    continue
                for place, point in enumerate(tightener.points(loosest)):
                    answer = with_margins(space, point, judge)
                    if (blandness := _blandness(space, point, values)) is None or not answer.is_triggered:
                        continue
                    rank = (
                        max(answer.errors, allowed),
                        round(4 * answer.idle_share),
                        place,
                        _looseness(space, point) + blandness,
                    )
                    ranked.setdefault(answer.found.formula, (rank, answer))
                    best = min(ranked.values(), key=lambda pair: pair[0])[1].found
                    report(Progress(best.formula, best.size, best.weighted_loss))
    order = sorted(ranked.values(), key=lambda pair: pair[0])
    return [answer for rank, answer in order if rank[0] == order[0][0][0]][:_MOST_SHOWN]


def _single_tests(
    template: Template, features: list[Feature], limit: TimeLimit
) -> Iterator[tuple[Space, list[np.ndarray]]]:
    """A signal that the template names would only explain itself."""
    others = [feature for feature in features if feature.signal not in template.names]
    for tests in product(*(list(tests_for(place, others, "and")) for place in template.conditions)):
        names = [name for dial, _ in tests if dial.test for name in names_in(dial.test)]
        if len(set(names)) == len(names):
            yield Space(template, limit, [dial for dial, _ in tests]), [values for _, values in tests]


def _looseness(space: Space, point: Point) -> float:
    dials = space.template.dials
    spreads = (dial.usual[1] - dial.usual[0] or 1 for dial in dials)
    return sum(
        dial.direction * dial.value(at) / spread for dial, at, spread in zip(dials, point, spreads, strict=False)
    )


def _blandness(space: Space, point: Point, values: list[np.ndarray]) -> float | None:
    """A response tells most if it is rare, and a trigger if it is common. None if a condition tells nothing."""
    total, skipped = 0.0, len(space.template.dials)
    for place, dial, at, rows in zip(
        space.template.conditions, space.dials[skipped:], point[skipped:], values, strict=True
    ):
        op = getattr(dial.test, "op", None)
        holds = rows >= dial.value(at) if op == ">=" else rows <= dial.value(at) if op == "<=" else rows == 1
        share = float(holds.mean())
        if share == 0 or (share > _NEARLY_ALWAYS and not _is_whole_body(space)):
            return None
        total += share if place.direction > 0 else -share
    return total


def _is_whole_body(space: Space) -> bool:
    return not space.template.names and len(space.template.conditions) == 1


def _from_both_classes(
    template: Template, features: list[Feature], judge: Judge, allowed: int, limit: TimeLimit, report: Report
) -> list[Answer]:
    """By size. A larger condition is kept only if it makes fewer errors."""
    separators = []
    for ops in product(_JOINS, repeat=len(template.conditions)):
        pairs = list(zip(template.conditions, ops, strict=True))
        tests = [dial for place, op in pairs for dial, _ in tests_for(place, features, op)]
        space = Space(template, limit, tests, {place.hole.span: op for place, op in pairs})
        separators.append(Separator(space, judge.good, judge.weights))
    best: dict[int, tuple[Separator, Point]] = {}
    total = fewest = int(judge.weights.sum())
    least = len(template.conditions)

    def offer(point: Point, errors: int) -> None:
        nonlocal fewest
        best[size], fewest = (separator, point), errors
        report(Progress(to_text(separator.space.formula(separator.space.setting(point))), size, errors / total))

    with suppress(OutOfTime):
        for size in range(least, least + 1 + _EXTRA_TESTS * bool(least)):
            if best and fewest <= allowed:
                break
            for separator in separators[: 1 if size == least else None]:
                separator.search(size, fewest - bool(best), offer)
    limit.reserve = 0
    return [in_the_middle(*best[size], judge) for size in sorted(best, reverse=True)][::-1]


def _recommended(answers: list[Answer], judge: Judge, allowed: int | None) -> Answer:
    """Among many runs, a further test that explains only one or two has probably met wrong labels."""
    count, total = len(judge.good), int(judge.weights.sum())
    if allowed is None:
        price = 2.5 * total / count if count >= _MANY_TRACES else 0
        return min(enumerate(answers), key=lambda pair: pair[1].errors + price * pair[0])[1]
    return min(answers, key=lambda answer: max(answer.errors, allowed))
