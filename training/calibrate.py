"""Fits the confidence of a model folder to sentences that it was not trained on, people's above all.

python -m training.calibrate runs/model --people people.jsonl
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from .corpus.pair import DATA, Pair, read_pairs
from .corpus.written import held_out_pairs
from .score import judge

# With little data the fit stays near the model's own probability.
_PRIOR = {"log_odds": 0.5, "agreed": 0.3, "left_out": -0.5, "guessed": -0.5, "dissent": -0.5}
_PRIOR_STRENGTH = 3.0
# Log-odds taken off the fit: the sentences at hand were read while the model was designed, and users' were not.
_CAUTION = 0.4
_PEOPLE_WEIGHT, _DOCUMENT_WEIGHT, _TIDY_WEIGHT = 2.0, 1.0, 1.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--people", type=Path, nargs="*", default=[], help="JSON lines of sentences that people wrote")
    options = parser.parse_args()
    groups = [
        (_PEOPLE_WEIGHT, [pair for path in options.people for pair in read_pairs(path)]),
        (_DOCUMENT_WEIGHT, held_out_pairs()[::2]),
        (
            _TIDY_WEIGHT,
            [pair for path in sorted((DATA / "blind").glob("dev*.jsonl")) for pair in read_pairs(path, step=2)],
        ),
    ]
    rows = [(*row, weight) for weight, pairs in groups for row in observations(options.model, pairs)]
    weights = fit(rows)
    weights["bias"] = round(weights["bias"] - _CAUTION, 3)
    settings_file = options.model / "model.json"
    settings = json.loads(settings_file.read_bytes()) | {"calibration": weights}
    settings_file.write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")
    print(weights)


def observations(model: Path, pairs: Iterable[Pair]) -> Iterable[tuple[dict[str, float], bool]]:
    """The evidence for each first suggestion that no rule holds back, and whether it was right."""
    for pair in pairs:
        outcome = judge(pair, model)
        if outcome.translation.candidates and not outcome.translation.problem:
            yield outcome.translation.candidates[0].evidence, outcome.is_right


def fit(rows: list[tuple[dict[str, float], bool, float]]) -> dict[str, float]:
    """Weighted logistic regression of "the first suggestion is right" on its evidence, by Newton's method."""
    names = list(rows[0][0])
    evidence = np.array([list(row[0].values()) for row in rows])
    outcomes, counts = (np.array([row[n] for row in rows], float) for n in (1, 2))
    prior = np.array([_PRIOR.get(name, 0.0) for name in names])
    weights = prior
    for _ in range(200):
        predicted = 1 / (1 + np.exp(-evidence @ weights))
        gradient = evidence.T @ (counts * (predicted - outcomes)) + _PRIOR_STRENGTH * (weights - prior)
        curvature = (evidence.T * counts * predicted * (1 - predicted)) @ evidence
        weights = weights - 0.3 * np.linalg.solve(curvature + _PRIOR_STRENGTH * np.eye(len(names)), gradient)
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


if __name__ == "__main__":
    main()
