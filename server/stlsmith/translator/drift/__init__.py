"""Finds where a sentence and its formula have drifted apart: by rules, with no model, and only if it is plain."""

from __future__ import annotations

from stlsmith.logic.declarations import Scope
from stlsmith.logic.tree import Node
from stlsmith.translator.drift.connectives import swapped_connectives
from stlsmith.translator.drift.deadlines import swapped_windows
from stlsmith.translator.drift.direction import reversed_comparisons
from stlsmith.translator.drift.function_drift import function_drift
from stlsmith.translator.drift.name_drift import mode_drift, name_drift
from stlsmith.translator.drift.number_drift import number_drift
from stlsmith.translator.drift.pair import pair_of
from stlsmith.translator.drift.polarity import reversed_states

_RULES = (
    number_drift,
    name_drift,
    mode_drift,
    reversed_comparisons,
    reversed_states,
    swapped_connectives,
    swapped_windows,
    function_drift,
)


def find_drift(english: str, formula: Node, scope: Scope) -> list[str]:
    pair = pair_of(english, formula, scope)
    return list(dict.fromkeys(message for rule in _RULES for message in rule(pair))) if pair else []
