"""Seeded sentences from the frames."""

from __future__ import annotations

import random
from collections.abc import Iterator
from functools import cache

from stlsmith.logic.declarations import Scope
from stlsmith.logic.syntax.parser import parse
from stlsmith.logic.tree import Name, walk

from .cast import Cast, Style
from .frames import DeadEndError, Expander, Frame, load_frames
from .pair import DATA, Pair
from .spelling import tidy
from .terminals import terminals
from .vocabulary import domains

STYLES: dict[Style, int] = {"named": 29, "declared": 38, "undeclared": 10, "paper": 23}
_TRAITS = {
    "named": {"?named", "?names"},
    "declared": {"?declared", "?plain", "?names"},
    "undeclared": {"?plain", "?undeclared"},
    "paper": set(),
}
_UNANSWERABLE_SHARE = 0.07
_NAMED_AND_DECLARED_SHARE = 0.12


def generated_pairs(rng: random.Random) -> Iterator[Pair]:
    while True:
        try:
            yield generate(rng.choices(list(STYLES), list(STYLES.values()))[0], rng)
        except DeadEndError:
            continue


def generate(style: Style, rng: random.Random) -> Pair:
    is_declared = style == "declared" or (style == "named" and rng.random() < _NAMED_AND_DECLARED_SHARE)
    cast = Cast(rng.choice(domains()), style, rng, is_declared)
    is_unanswerable = style != "paper" and rng.random() < _UNANSWERABLE_SHARE
    rule = "unanswerable" if is_unanswerable else "paper" if style == "paper" else "engineer"
    text, formula = Expander(_rules(), terminals(cast), frozenset(_TRAITS[style]), rng).expand(rule)
    readings = () if is_unanswerable else (parse(formula),)
    names = {node.name for reading in readings for node in walk(reading) if isinstance(node, Name)}
    opens_with_name = text.split()[0] in names | cast.signals.keys()
    english = tidy(text, capitalise=not opens_with_name and rng.random() < 0.95)
    return Pair(english, cast.scope() if is_declared else Scope(), readings, "none" if is_unanswerable else style)


@cache
def _rules() -> dict[str, list[Frame]]:
    return load_frames(DATA / "frames")
