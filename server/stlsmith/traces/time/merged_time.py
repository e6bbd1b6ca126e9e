"""The timestamps of several logs of one run, on one scale."""

from __future__ import annotations

import numpy as np

from stlsmith.errors import InputError
from stlsmith.logic.tree import SECONDS_PER_UNIT
from stlsmith.traces.time.stamps import UNSTATED, Stamps


def on_one_scale(parts: list[Stamps], name: str) -> Stamps:
    """All timestamps, one log after another."""
    if len({part.counts_from for part in parts if isinstance(part.counts_from, str)}) > 1:
        raise InputError(
            f"{name}: these logs cannot be lined up, since their dates could be read in several ways. State the format "
            'with --time-format FORMAT or `trace "…" format "FORMAT"`, such as "%d/%m/%Y %H:%M:%S".'
        )
    return _in_one_unit([_on_the_same_day(part, parts) for part in parts], name)


def _on_the_same_day(part: Stamps, parts: list[Stamps]) -> Stamps:
    """Times without a date belong to the day that makes them overlap most with a dated log, or else the first."""
    if not isinstance(period := part.counts_from, int):
        return part
    anchors = [each for each in parts if each.counts_from]
    anchor = max(anchors, key=lambda each: np.inf if isinstance(each.counts_from, str) else each.counts_from or 0)
    start, end, own_start, own_end = (int(each.values[row]) for each in (anchor, part) for row in (0, -1))
    nearest = period * round((start - own_start) / period)

    def overlap(shift: int) -> int:
        return min(end, own_end + shift) - max(start, own_start + shift)

    return part._replace(values=part.values + max((nearest, nearest + period, nearest - period), key=overlap))


def _in_one_unit(parts: list[Stamps], name: str) -> Stamps:
    found = [part.known_unit() for part in parts]
    if not any(part.unit for part in parts) and len({part.is_fine_epoch for part in parts}) == 1:
        # Decimals in one log show that the whole numbers of a slower one are seconds too.
        in_seconds = any(unit and len(part.values) > 1 for unit, part in zip(found, parts, strict=True))
        return Stamps(np.concatenate([part.values for part in parts]), "s" if in_seconds else UNSTATED)
    if None in found:
        raise InputError(
            f"{name}: the unit of time is known for only some of these logs. State it: `time COLUMN [UNIT]`, or, if "
            "they differ, in each heading, as in `time [ms]`."
        )
    sizes = {unit: SECONDS_PER_UNIT[unit] for unit in found if unit}
    is_whole = all(part.values.dtype.kind == "i" for part in parts)
    unit = (min if is_whole else max)(sizes, key=sizes.__getitem__)
    ratios = [sizes[each or unit] / sizes[unit] for each in found]
    if is_whole:
        return Stamps(np.concatenate([p.values * int(r) for p, r in zip(parts, ratios, strict=True)]), unit)
    return Stamps(np.concatenate([p.values / float(1 / r) for p, r in zip(parts, ratios, strict=True)]), unit)
