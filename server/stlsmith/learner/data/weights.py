"""Traces' weights as small whole numbers, which the kernels count one bit at a time."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from stlsmith.errors import InputError

_LEVELS = 100_000


def whole_weights(weights: Sequence[float], count: int) -> np.ndarray:
    try:
        given = np.array(weights, float)
    except (TypeError, ValueError):
        given = np.empty(0)
    if given.shape != (count,) or not (np.isfinite(given) & (given >= np.finfo(np.float32).tiny)).all():
        raise InputError(f"Give one positive weight for each of the {count} traces, the good ones first.")
    return _rounded(given)


def balanced_weights(good: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Rescaled so that both classes weigh the same: exactly, unless balancing again could then overflow."""
    scaled = _reduced(weights * np.where(good, weights[~good].sum(), weights[good].sum()))
    return scaled if scaled.max() <= 10 * _LEVELS else _rounded(scaled)


def _rounded(weights: np.ndarray) -> np.ndarray:
    scale = 10.0 ** math.floor(math.log10(_LEVELS / weights.max()))
    return _reduced(np.maximum(1, np.rint(weights * scale)).astype(np.int64))


def _reduced(weights: np.ndarray) -> np.ndarray:
    return weights // np.gcd.reduce(weights)
