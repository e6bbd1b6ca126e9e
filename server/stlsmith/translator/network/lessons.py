"""Corrects the decoder at the steps where it would have gone wrong on a similar sentence whose formula is known."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stlsmith.translator.network.actions import FIRST_POINTER, KEYWORDS

# Sentences of one pattern differ in these, and in their names and numbers.
_ALIKE = {keyword: group[0] for group in (("IS", "IS_NOT"), ("<", "<=", ">=", ">"), ("+", "-")) for keyword in group}
_SHAPES = [_ALIKE.get(keyword, keyword) for keyword in KEYWORDS]


class Lesson(NamedTuple):
    """One known formula, step by step."""

    shape: tuple[str, ...]
    labels: tuple[Hashable, ...]  # None for a word that only that sentence has
    surprises: tuple[float, ...]  # the probability that the model gave to all other actions
    weight: float = 1.0


def shape_of(actions: Sequence[int]) -> tuple[str, ...]:
    return tuple(_SHAPES[action] if action < FIRST_POINTER else "item" for action in actions)


def corrected(
    scores: NDArray[np.float32], so_far: Sequence[int], lessons: Sequence[Lesson], labels: list[Hashable]
) -> NDArray[np.float32]:
    """One step's log-probabilities. Lessons that held no surprise defend the model against those that did."""
    shape, step = shape_of(so_far), len(so_far)
    fitting = [lesson for lesson in lessons if lesson.shape[:step] == shape and len(lesson.shape) > step]
    if not fitting:
        return scores
    total = max(sum(lesson.weight for lesson in fitting), 1)
    taught = np.zeros_like(scores)
    for lesson in fitting:
        if (label := lesson.labels[step]) is not None and label in labels:
            taught[labels.index(label)] += lesson.weight / total * lesson.surprises[step]
    return np.log((1 - min(taught.sum(), 1)) * np.exp(scores) + taught + 1e-30)
