"""Adds what real documents put around a requirement: labels, references, asides and other sentences."""

from __future__ import annotations

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import chain

from stlsmith.logic.tree import Connective

from .pair import DATA, Pair

_SHARE = 0.15
_SHORT = 130  # characters; longer sentences are not joined
_OPEN_CHOICE = re.compile(r"\{([^{}]*)\}")


def untidied(pair: Pair, rng: random.Random) -> Pair:
    if rng.random() > _SHARE or not pair.english:
        return pair
    aside = _OPEN_CHOICE.sub(lambda found: rng.choice(found[1].split("|")), rng.choice(_asides()))
    aside = re.sub("#", lambda _: str(rng.randint(1, 19)), aside)
    before, mark, after = re.split(r"(<[Ss]>)", aside)
    english = pair.english.rstrip(".;") if after else pair.english
    if mark == "<s>" and re.match(r"(?:The|If|When|While|An?|No|Each|Once|After|During)\b", english):
        english = english[0].lower() + english[1:]
    return replace(pair, english=before + english + after)


def joined(pairs: list[Pair], rng: random.Random) -> Iterator[Pair]:
    """Two short sentences of one document under one ID. One that has no formula is then a note."""
    documents: dict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        if len(pair.english) < _SHORT and pair.english.endswith(".") and ". " not in pair.english:
            documents[pair.group].append(pair)
    usable = [members for members in documents.values() if len(members) > 1]
    while True:
        first, second = rng.sample(rng.choice(usable), 2)
        formulas = first.readings[:1] + second.readings[:1]
        readings = (Connective("and", *formulas),) if len(formulas) == 2 else formulas
        rivals = tuple(dict.fromkeys(chain(*zip(first.rivals, second.rivals, strict=False))))
        yield replace(first, english=f"{first.english} {second.english}", readings=readings, rivals=rivals)


@cache
def _asides() -> list[str]:
    return (DATA / "asides.txt").read_text(encoding="utf-8").splitlines()[1:]
