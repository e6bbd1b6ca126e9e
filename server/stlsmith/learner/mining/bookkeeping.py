"""Columns that say nothing about behaviour: clocks, counters and constants."""

from __future__ import annotations

import re

import numpy as np

from stlsmith.learner.data.shared_signals import Feature, SharedSignals

_EPOCH = 1e9  # no measurement that only ever rises is this large
_STAMP = re.compile(r"time_?stamp", re.IGNORECASE)
_TIME_WORD = re.compile(r"(?<![a-z])(time|uptime|clock|ticks?|stamp|utc|epoch)(?![a-z])", re.IGNORECASE)
_COUNT_WORD = re.compile(r"(?<![a-z])(count|counter|cnt|seq|sequence|index)(?![a-z])", re.IGNORECASE)
_MOSTLY = 0.9
_FEWEST_STEPS = 8


def reason_to_skip(feature: Feature, rows: SharedSignals) -> str | None:
    """A flag that is never set is kept, since that is often the requirement."""
    is_known = np.isfinite(feature.values)
    values, owners = feature.values[is_known], rows.owners[is_known]
    if not feature.is_real:
        return "constant" if values.all() else None
    within = np.diff(owners) == 0
    steps = np.diff(values)[within]
    if not (moves := steps[steps != 0]).size:
        return "constant" if within.any() or values.min() == values.max() else None
    rising = moves[moves > 0]
    # A slow or jittery clock has too few even steps to be known by them, so for what only rises the name counts too.
    field, only_rises = feature.signal.rpartition(".")[2], len(rising) == len(moves)
    if _STAMP.search(field) or (only_rises and (np.abs(values).max() >= _EPOCH or _TIME_WORD.search(field))):
        return "a clock"
    if only_rises and _COUNT_WORD.search(field):
        return "a counter"
    if len(moves) < _FEWEST_STEPS or len(rising) < _MOSTLY * len(moves):
        return None
    if (moves == np.rint(moves)).all() and (rising == 1).mean() >= _MOSTLY and (moves != -1).all():
        return "a counter"
    changes = np.flatnonzero(within)[steps != 0] + 1
    with np.errstate(all="ignore"):
        rates = (moves[1:] / np.diff(rows.time[is_known][changes]))[np.diff(owners[changes]) == 0]
        is_steady = len(rates) > 0 and (np.abs(rates / np.median(rates) - 1) < 0.2).mean() >= _MOSTLY
    return "a clock" if is_steady else None
