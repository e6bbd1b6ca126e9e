"""A plot as one SVG image, styled by the report's style sheet."""

import math
from collections.abc import Callable, Iterator
from html import escape
from typing import TypeAlias

from stlsmith.plot.figure import Band, Panel, Plot, Series

WIDTH = 800
_LEFT, _RIGHT, _CAPTION, _LINE = 140, 140, 18, 14
_MARGIN_LETTERS, _MOST_MODES = 16, 24
_HEIGHTS = {"real": 90, "bool": 30, "enum": 42}
_BAND = 10
_LONGEST_CAPTION = 120
Scale: TypeAlias = Callable[[float], float]


def to_svg(plot: Plot) -> str:
    start, end = plot.view

    def x(time: float) -> float:
        return round(_LEFT + (min(max(time, start), end) - start) / (end - start) * WIDTH, 1)

    parts, top = [], 0
    for panel in plot.panels:
        height = max(_HEIGHTS[panel.kind], _LINE * (len(_modes(panel)) or len(panel.thresholds)))
        parts.append(_caption(panel.label + (f" [{panel.unit}]" if panel.unit else ""), top))
        top += _CAPTION
        parts.append(_box(_LEFT, _LEFT + WIDTH, top, height, "frame"))
        parts += (_box(x(a), x(b), top, height, "violation") for a, b in plot.violations if b >= start and a <= end)
        parts += _panel(panel, x, top, height)
        top += height + 4
    for band in plot.bands:
        parts += [_caption(band.label, top), *_band(band, plot, x, top + _CAPTION)]
        top += _CAPTION + _BAND
    parts += (_text(x(time), top + 16, f"{time:.10g}", "middle") for time in _round_values(start, end))
    parts.append(_text(_LEFT - 25, top + 16, plot.time_unit, "end"))
    size = f"0 0 {_LEFT + WIDTH + _RIGHT} {top + 24}"
    return f'<svg viewBox="{size}" role="img" aria-label="{escape(plot.title)}">{"".join(parts)}</svg>'


def _panel(panel: Panel, x: Scale, top: int, height: int) -> Iterator[str]:
    modes = _modes(panel)
    rows = {code: row for row, code in enumerate(modes)}
    levels = [value for series in panel.series for value in series.values if value is not None]
    levels = [0, len(rows) - 1] if modes else levels + [threshold.value for threshold in panel.thresholds]
    low, high = min(levels, default=0), max(levels, default=0)

    def y(value: float) -> float:
        level = rows.get(value, 0) if modes else value
        share = (level / 2 - low / 2) / (high / 2 - low / 2) if high / 2 > low / 2 else 0.5
        return round(top + height - 6 - share * (height - 12), 1)

    marks = modes or dict(zip((low, high), _told_apart(low, high), strict=True))
    yield from (_text(_LEFT - 6, y(value) + 4, _cut(label, _MARGIN_LETTERS), "end") for value, label in marks.items())
    limits = [] if modes else sorted(panel.thresholds, key=lambda each: -each.value)
    place = top - _LINE + 0.0
    for index, threshold in enumerate(limits):
        yield f'<path class="threshold" d="M{_LEFT} {y(threshold.value)}h{WIDTH}"/>'
        # Labels of close limits move apart, and leave room for those that are still to come.
        place = max(place + _LINE, min(y(threshold.value), top + height - _LINE * (len(limits) - index - 1)))
        yield _text(_LEFT + WIDTH + 4, place + 4, _cut(threshold.label, _MARGIN_LETTERS), "start")
    for index, series in enumerate(panel.series):  # any after the first is a limit
        yield f'<path class="{"threshold" if index else "signal"}" fill="none" d="{_steps(series, x, y)}"/>'


def _modes(panel: Panel) -> dict[float, str]:
    """A row for each label; of many, only for those in view. None for numbers, or where there are too many."""
    labels = dict[float, str](enumerate(panel.labels or (["false", "true"] if panel.kind == "bool" else [])))
    if len(labels) > 6:
        seen = {value for series in panel.series for value in series.values}
        labels = {code: label for code, label in labels.items() if code in seen}
    return labels if len(labels) <= _MOST_MODES else {}


def _told_apart(low: float, high: float) -> tuple[str, str]:
    """With enough digits to show three of their difference."""
    size, spread = max(abs(low), abs(high)), high / 2 - low / 2
    digits = min(max(6, 3 + math.ceil(math.log10(size / spread))), 12) if spread > 0 else 9
    return f"{low:.{digits}g}", f"{high:.{digits}g}"


def _cut(text: str, letters: int) -> str:
    return text if len(text) <= letters else text[: letters - 1] + "…"


def _steps(series: Series, x: Scale, y: Scale) -> str:
    moves, is_drawing = [], False
    for time, value in zip(series.time, series.values, strict=True):
        if is_drawing:
            moves.append(f"H{x(time)}" + ("" if value is None else f"V{y(value)}"))
        elif value is not None:
            moves.append(f"M{x(time)} {y(value)}")
        is_drawing = value is not None
    return "".join(moves)


def _band(band: Band, plot: Plot, x: Scale, top: int) -> Iterator[str]:
    """Short segments are drawn last, so that an instant is not painted over."""
    visible = [segment for segment in band.segments if segment[1] >= plot.view[0] and segment[0] <= plot.view[1]]
    for start, end, truth in sorted(visible, key=lambda segment: segment[0] - segment[1]):
        yield _box(x(start), x(end), top, _BAND, truth)


def _round_values(start: float, end: float) -> list[float]:
    power = 10.0 ** math.floor(math.log10((end - start) / 4))
    step = next(power * factor for factor in (1, 2, 5, 10) if (end - start) / (power * factor) <= 10)
    return [index * step for index in range(math.ceil(start / step), math.floor(end / step) + 1)]


def _box(left: float, right: float, top: int, height: int, style: str) -> str:
    return f'<rect class="{style}" x="{left}" y="{top}" width="{max(right - left, 1.5):.1f}" height="{height}"/>'


def _caption(text: str, top: int) -> str:
    return _text(_LEFT, top + 14, _cut(text, _LONGEST_CAPTION), "start")


def _text(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'
