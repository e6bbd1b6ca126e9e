"""Finds an average, a rate or the like that only one of the sentence and the formula computes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from stlsmith.translator.drift.pair import Pair


class _Quantity(NamedTuple):
    function: str
    names: str  # words that call for it
    allows: str | None  # further words that it may stand for; None if there are too many to list
    stand_ins: tuple[str, ...] = ()  # other functions that can compute it


_QUANTITIES = (
    _Quantity(
        "mean",
        r"\baverag\w+|\b(?:the|its|a|rolling|moving|running) mean\b(?! square| time| sea)",
        r"mean|avg|filter|smooth|duty|weighted|leq|twa|typical|sustained|continuous|dc\b|offset|bias",
        ("integral", "duration", "count", "rate", "at", "/"),
    ),
    _Quantity("rms", r"\brms\b|\broot[- ]+mean[- ]+square", r"rms|r \. m|r\.m\.s|effective|quadratic", ("sqrt",)),
    _Quantity("integral", r"\bintegral of\b|\bintegrated over\b", None, ("mean", "duration")),
    _Quantity("rate", r"\brate of (?:change|rise|increase|decrease)\b|\bderivative of\b", None, ("prev", "at")),
    _Quantity("abs", r"\babsolute value\b", None, ("sqrt", "and", "or")),
    _Quantity("max", r"\b(?:its|the) highest\b(?= \w+ (?:over|since|during|in the last))", None),
    _Quantity("min", r"\b(?:its|the) lowest\b(?= \w+ (?:over|since|during|in the last))", None),
)


def function_drift(pair: Pair) -> Iterator[str]:
    computed = pair.opened.functions | {getattr(node, "op", "") for node in pair.opened.nodes}
    # A signal may be the quantity already.
    declared = " ".join(term for name in pair.opened.names for term in pair.described(name))
    for function, names, allows, stand_ins in _QUANTITIES:
        said = re.search(names, pair.sentence)
        if said and computed.isdisjoint((function, *stand_ins)):
            if not re.search(rf"{names}|\b(?:{function}|avg|{said[0].split()[-1]}|dot|slope|dt)\b", declared):
                yield f'The sentence says "{said[0]}", but the formula has no {function}().'
        elif not said and allows and function in pair.written.functions and not re.search(allows, pair.sentence):
            yield f"The formula takes {function}(), which the sentence does not ask for."
