"""Fits the confidence of a model folder to development sentences that it was not trained on.

python -m training.calibrate server/stlsmith/translator/model training/data/blind/development*.jsonl
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from stlsmith.translator.encoding import read_source
from stlsmith.translator.evidence import features
from stlsmith.translator.network import load_network
from stlsmith.translator.pipeline import decode
from training.corpus.pair import Pair, read_pairs
from training.score import judge

# With little data the fit stays near the model's own probability.
_PRIOR = {"log_odds": 1.0, "left_out": -1.0, "guessed": -1.0}
_PRIOR_STRENGTH = 1.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()
    weights = fit(options.model, (pair for path in options.files for pair in read_pairs(path)))
    settings_file = options.model / "model.json"
    settings = json.loads(settings_file.read_bytes()) | {"calibration": weights}
    settings_file.write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")
    print(weights)


def fit(model: Path, pairs: Iterable[Pair]) -> dict[str, float]:
    """Logistic regression of "the first suggestion is right" on its evidence, by Newton's method."""
    rows, outcomes = [], []
    for pair in pairs:
        outcome, source = judge(pair, model), read_source(pair.english, pair.scope)
        if outcome.translation.candidates and (decoded := decode(source, pair.scope, load_network(model))):
            best = decoded[0][0]
            rows.append(features(best.probability, best.grounding, source))
            outcomes.append(outcome.is_right)
    names = list(rows[0])
    evidence = np.array([list(row.values()) for row in rows])
    weights = prior = np.array([_PRIOR.get(name, 0.0) for name in names])
    for _ in range(200):
        predicted = 1 / (1 + np.exp(-evidence @ weights))
        gradient = evidence.T @ (predicted - outcomes) + _PRIOR_STRENGTH * (weights - prior)
        curvature = (evidence.T * predicted * (1 - predicted)) @ evidence + _PRIOR_STRENGTH * np.eye(len(names))
        weights = weights - 0.3 * np.linalg.solve(curvature, gradient)
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


if __name__ == "__main__":
    main()
