"""Pads a sentence's declarations with lookalikes, as in a large plant's file."""

from __future__ import annotations

import random
from dataclasses import replace
from functools import cache

from stlsmith.logic.declarations import Scope, Signal
from stlsmith.translator.linking.entries import terms_of

from . import spelling
from .pair import Pair
from .vocabulary import domains

_PLACES = "aux spare rig bench annex pilot backup trailer module bay".split()


def crowded(pair: Pair, size: int) -> Pair:
    if not pair.scope.signals or size <= len(pair.scope.signals):
        return pair
    signals = list((crowd(size - len(pair.scope.signals)) | pair.scope.signals).items())
    random.Random(pair.english).shuffle(signals)
    return replace(pair, scope=Scope(dict(signals), pair.scope.constants))


def with_twin(pair: Pair, rng: random.Random) -> Pair:
    """Adds a signal like one of the pair's own but at another place, which the sentence does not mention."""
    place = rng.choice([place for place in _PLACES if place not in pair.english.lower()])
    signals = list(pair.scope.signals.values())
    original = rng.choice(signals)
    words = original.about or " ".join(terms_of(original.name))
    twin = replace(original, name=spelling.identifier(f"{place} {words}", rng, rng.random()), about="")
    signals.insert(rng.randint(0, len(signals)), twin)
    return replace(pair, scope=Scope({signal.name: signal for signal in signals}, pair.scope.constants))


@cache
def crowd(size: int) -> dict[str, Signal]:
    """Each is a quantity or thing of some domain at another place, so many share words with the real ones."""
    rng = random.Random(0)
    concepts = [concept for domain in domains() for concept in domain.concepts if concept.kind != "mode"]
    signals: dict[str, Signal] = {}
    while len(signals) < size:
        concept = rng.choice(concepts)
        state = concept.detail.split()[0] if concept.kind == "thing" else ""
        name = spelling.identifier(f"{rng.choice(_PLACES)}{rng.randint(1, 9)} {concept.phrases[0]} {state}", rng, 0)
        signals[name] = Signal(name, "real", concept.detail or None) if concept.kind == "real" else Signal(name, "bool")
    return signals
