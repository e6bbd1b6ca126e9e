"""Turns what is known about a reading into a calibrated confidence."""

from __future__ import annotations

import math

from stlsmith.logic.tree import walk
from stlsmith.translator.network.readings import Reading, Readings

_MAX_CONFIDENCE = 0.995
_SHORT_SENTENCE = 15


def evidence_for(reading: Reading, readings: Readings) -> dict[str, float]:
    found, source = reading.grounding, readings.source
    return {
        "bias": 1.0,
        "log_odds": _log_odds(reading.probability),
        "agreed": _log_odds(reading.agreed),
        "left_out": float(bool(found.left_out or found.passed_over)),
        "guessed": float(found.is_guessed or found.is_invented),
        "dissent": found.dissent,
        "declared": float(bool(source.entries)),
        "length": math.log(max(len(source.words) / _SHORT_SENTENCE, 1)),
        "size": math.log(sum(1 for _ in walk(reading.formula))),
    }


def confidence(evidence: dict[str, float], weights: dict[str, float]) -> float:
    score = sum(weight * evidence[name] for name, weight in weights.items())
    return round(min(1 / (1 + math.exp(-score)), _MAX_CONFIDENCE), 4)


def _log_odds(probability: float) -> float:
    clamped = min(max(probability, 1e-6), 1 - 1e-4)
    return math.log(clamped / (1 - clamped))
