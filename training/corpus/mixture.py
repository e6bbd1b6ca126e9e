"""The stream of pairs that the model trains on."""

from __future__ import annotations

import random
from collections.abc import Iterator
from itertools import islice

from .composed import composed_pairs
from .crowd import with_twin
from .generator import generated_pairs
from .pair import Pair
from .untidying import joined
from .variation import varied, with_typo
from .written import declined_pairs, document_pairs, written_pairs

DOCUMENT_SHARE = 0.5
_JOINED_SHARE_OF_DOCUMENTS = 0.05
_OTHER_SHARES = (0.3, 0.3, 0.36, 0.04)  # generated, composed, written and declined
_LONG = 21  # words; real sentences are longer than the written ones, so the long ones count twice
_TWIN_SHARE = 0.1
_TYPO_SHARE = 0.05


def mixed_pairs(document_share: float, rng: random.Random) -> Iterator[Pair]:
    documents = document_pairs()
    documents = documents + [pair for pair in documents if len(pair.english.split()) > _LONG]
    couples = list(islice(joined(documents, rng), len(documents)))
    passes = [shuffled(each, rng) for each in (written_pairs(), declined_pairs(), documents, couples)]
    streams = [generated_pairs(rng), *(varied(each, rng) for each in (composed_pairs(documents, rng), *passes))]
    shares = [(1 - document_share) * share for share in _OTHER_SHARES]
    shares += [document_share * share for share in (1 - _JOINED_SHARE_OF_DOCUMENTS, _JOINED_SHARE_OF_DOCUMENTS)]
    while True:
        pair = next(rng.choices(streams, shares)[0])
        if pair.scope.signals and rng.random() < _TWIN_SHARE:
            pair = with_twin(pair, rng)
        yield with_typo(pair, rng) if rng.random() < _TYPO_SHARE else pair


def shuffled(pairs: list[Pair], rng: random.Random) -> Iterator[Pair]:
    while True:
        yield from rng.sample(pairs, len(pairs))
