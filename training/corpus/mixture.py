"""The stream of pairs that the model trains on."""

from __future__ import annotations

import random
from collections.abc import Iterator

from training.corpus.crowd import with_twin
from training.corpus.generator import generated_pairs
from training.corpus.pair import Pair
from training.corpus.variation import varied, with_typo
from training.corpus.written import declined_pairs, written_pairs

WRITTEN_SHARE = 0.55
_DECLINED_SHARE_OF_WRITTEN = 0.11
_TWIN_SHARE = 0.25
_TYPO_SHARE = 0.05


def mixed_pairs(written_share: float, rng: random.Random) -> Iterator[Pair]:
    if not written_share:
        yield from generated_pairs(rng)
    streams = [generated_pairs(rng), varied(written_pairs(), rng), varied(declined_pairs(), rng)]
    declined = written_share * _DECLINED_SHARE_OF_WRITTEN
    while True:
        pair = next(rng.choices(streams, [1 - written_share, written_share - declined, declined])[0])
        if pair.scope.signals and rng.random() < _TWIN_SHARE:
            pair = with_twin(pair, rng)
        yield with_typo(pair, rng) if rng.random() < _TYPO_SHARE else pair
