"""The tests from which a `??` is made."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from stlsmith.learner.data.shared_signals import Feature
from stlsmith.learner.templates.dials import Dial, number_dial, switch
from stlsmith.learner.templates.holes import Place
from stlsmith.logic.tree import Compare, ConnectiveOp, Hole, Name, Unary, negation


def tests_for(place: Place, features: list[Feature], op: ConnectiveOp) -> Iterator[tuple[Dial, np.ndarray]]:
    """Each with its values at every row. Adding a test to an `and` makes the condition less true."""
    span, adding = place.hole.span, place.direction * (1 if op == "or" else -1)
    for feature in features:
        subject, values = feature.subject, feature.values
        if feature.is_real:
            for test, side in ((Compare(">=", subject, Hole()), -1), (Compare("<=", subject, Hole()), 1)):
                dial = number_dial(span, values, place.direction * side, None, test)
                # With no direction, a position of its own stands for leaving the test out.
                yield dial if place.direction else replace(dial, knots=np.append(dial.knots[0], dial.knots)), values
            continue
        yield switch(span, subject, adding), values
        if not feature.is_one_of_two:
            yield switch(span, negation(subject), adding), 1 - values
        if place.direction < 0:  # an edge is of use as a trigger
            step = np.diff(values, prepend=values[:1])
            yield switch(span, Unary("rise", subject), adding), (step > 0).astype(float)
            if isinstance(subject, Name):
                yield switch(span, Unary("fall", subject), adding), (step < 0).astype(float)
