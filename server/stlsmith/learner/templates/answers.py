"""From dial positions to round numbers, the monitor's score for them, and a statement of their margins."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from stlsmith import monitor
from stlsmith.learner.data.round_numbers import round_between
from stlsmith.learner.judge import Judge
from stlsmith.learner.result import Alternative, Fill
from stlsmith.learner.templates.dials import Dial, Point, moved
from stlsmith.learner.templates.separating import Separator
from stlsmith.learner.templates.space import OutOfTime, Setting, Space
from stlsmith.logic.printer import number_text, to_text
from stlsmith.logic.tree import Connective, Node, Span
from stlsmith.monitor.entry_points import check_resolved


@dataclass(frozen=True)
class Answer:
    found: Alternative
    errors: int  # weighted
    is_triggered: bool
    idle_share: float  # of the runs, which never trigger it
    notes: tuple[str, ...]


def with_margins(space: Space, point: Point, judge: Judge) -> Answer:
    """For the tightest point that holds on good runs."""
    tight = space.setting(point)
    widened = tuple(
        dial.with_margin(value, dial.direction) if value is not None and dial.parts > 1 else value
        for dial, value in zip(space.dials, tight, strict=True)
    )
    setting, verdicts = _confirmed(space, judge, widened, tight)
    held = np.flatnonzero(~judge.disagrees(verdicts)).tolist()
    runs = f"all {len(held)} runs" if len(held) == len(verdicts) else f"{len(held)} of {len(verdicts)} runs"
    remarks = {}
    for index, (dial, value, limit) in enumerate(zip(space.dials, setting, tight, strict=True)):
        if dial.parts == 1 or value is None or limit is None:
            continue
        remarks[index] = f"holds on {runs if len(verdicts) > 1 else 'the run' if held else 'no run'}"
        if dial.is_bound and point[index] == 0:
            continue
        tighter = moved(point, index, max(0, point[index] - 1))
        if (deciding := next((each for each in held if space.fails(tighter, each)), None)) is None:
            remarks[index] += ", but so would tighter numbers: the logs do not settle it"
            continue
        run = judge.traces[deciding].name
        margin = _amount(dial, abs(value - limit), 2)
        remarks[index] += f", with a margin of {margin}: {run} needs {_amount(dial, limit)}"
        if dial.is_bound and _is_only_left_open(space, point, tighter, deciding):
            remarks[index] += ", and only because it ends then, with the response still missing"
    return _answer(space, judge, setting, verdicts, remarks)


def _is_only_left_open(space: Space, point: Point, tighter: Point, trace: int) -> bool:
    formulas = space.resolved(space.setting(point)), space.resolved(space.setting(tighter))
    if formulas[0] is None or formulas[1] is None:
        return False
    holding, failing = (check_resolved(formula, space.template.traces[trace]) for formula in formulas if formula)
    return None not in (holding.open_from, failing.first_violation) and holding.open_from == failing.first_violation


def in_the_middle(separator: Separator, point: Point, judge: Judge) -> Answer:
    """Each number in turn goes to a round one in the middle of the room that the rightly classified runs leave."""
    space, remarks = separator.space, {}
    found = space.setting(point)
    setting = list(found)
    right = np.flatnonzero(~judge.disagrees(_verdicts(space, found))).tolist()
    with suppress(OutOfTime):
        for index, dial in enumerate(space.dials):
            if dial.parts == 1 or found[index] is None:
                continue
            tight, loose = separator.room(point, index, right)
            ends = dial.value(tight), dial.value(loose)
            if tight > 0 and loose == dial.last:
                value, room = dial.with_margin(ends[0], dial.direction), f"anything beyond {_amount(dial, ends[0])}"
            elif tight == 0 and loose < dial.last and not dial.is_bound:
                value, room = dial.with_margin(ends[1], -dial.direction), f"anything beyond {_amount(dial, ends[1])}"
            elif tight == 0 and loose == dial.last:
                value, room = round_between(*dial.usual), "any number"
            else:
                value = round_between(*sorted(ends))
                room = f"anything from {_amount(dial, min(ends))} to {_amount(dial, max(ends))}"
            position = min(max(dial.position(value), tight), loose)
            setting[index] = dial.value(position) if dial.is_bound else value
            point, remarks[index] = moved(point, index, position), f"was chosen, and {room} does as well"
    confirmed, verdicts = _confirmed(space, judge, tuple(setting), found)
    return _answer(space, judge, confirmed, verdicts, remarks if confirmed != found else {})


def _verdicts(space: Space, setting: Setting) -> np.ndarray:
    formula, runs = space.resolved(setting), space.template.traces
    return np.array(monitor.verdicts(formula, runs) if formula else ["inconclusive"] * len(runs))


def _confirmed(space: Space, judge: Judge, *settings: Setting) -> tuple[Setting, np.ndarray]:
    """The first of those with the fewest errors."""
    scored = [(setting, _verdicts(space, setting)) for setting in dict.fromkeys(settings)]
    return min(scored, key=lambda pair: judge.weights[judge.disagrees(pair[1])].sum())


def _answer(space: Space, judge: Judge, setting: Setting, verdicts: np.ndarray, remarks: Mapping[int, str]) -> Answer:
    wrong, values = judge.disagrees(verdicts), space.values(setting)
    amounts = {
        dial.span: _amount(dial, value, 15)
        for dial, value in zip(space.template.dials, setting, strict=False)
        if value is not None
    }
    fills = tuple(Fill(space.template.mark(span), _text(values[span]), amounts.get(span)) for span in sorted(values))
    said = [
        f"{_subject(space.dials[index], sorted(values))}: "
        f"{_amount(space.dials[index], setting[index] or 0, 15)} {remark}."
        for index, remark in remarks.items()
    ]
    if doubtful := int((verdicts == "inconclusive").sum()):
        said.append(f"{doubtful} of the runs are inconclusive, which counts as wrong. `check` says why.")
    if idle := int((verdicts[judge.good] == "untriggered").sum()):
        said.append(f"{idle} of the {int(judge.good.sum())} good runs never trigger it.")
    found = replace(judge.alternative(space.formula(setting), wrong), fills=fills)
    is_triggered = bool(np.isin(verdicts, ("pass", "fail")).any()) and space.is_well_formed(setting)
    return Answer(found, int(judge.weights[wrong].sum()), is_triggered, idle / len(verdicts), tuple(said))


def _subject(dial: Dial, spans: list[Span]) -> str:
    if dial.test is not None:
        return f"In `{to_text(dial.test)}`"
    return f"Hole {spans.index(dial.span) + 1}" if len(spans) > 1 else "The hole"


def _text(value: float | Node) -> str:
    """Bracketed where what surrounds the hole could bind more tightly."""
    if isinstance(value, float | int):
        return number_text(value)
    text = to_text(value)
    return f"({text})" if isinstance(value, Connective) else text


def _amount(dial: Dial, value: float, digits: int = 6) -> str:
    is_short = dial.unit == "s" and 0 < abs(value) < 1
    value, unit = (value * 1000, "ms") if is_short else (value, dial.unit)
    return number_text(float(f"{value:.{min(digits, 13)}g}")) + (f" {unit}" if unit else "")
