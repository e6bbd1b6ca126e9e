"""Pairs to batches of padded tensors."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.utils.data import IterableDataset, get_worker_info

from stlsmith.translator.network.actions import ACTION, FIRST_POINTER
from stlsmith.translator.network.prompt import (
    FEATURES_PER_TOKEN,
    MAX_TOKENS,
    Encoded,
    Pieces,
    encode,
    pieces_of,
    read_source,
)
from stlsmith.translator.network.targets import NoSourceError, Step, slots_of, target_steps

from .corpus.pair import Pair, read_pairs

_SMALLEST_POOL = 1200
_PARTS_PER_BATCH = 2


@dataclass(frozen=True)
class Example:
    encoded: Encoded
    steps: list[Step]
    slots: list[int]
    words: int


class Padded(NamedTuple):
    tokens: Tensor
    features: Tensor
    pooling: Tensor
    links: Tensor
    slots: Tensor  # [example, step]
    previous: Tensor  # [example, step]: the action before
    accepted: Tensor  # [example, step, action]: several where the sentence repeats a word
    is_entry: Tensor  # [example, item]


def to_example(pair: Pair, pieces: Pieces) -> Example:
    source = read_source(pair.english, pair.scope)
    steps = target_steps(pair.formula, source)
    encoded = encode(source, pieces)
    if len(encoded.tokens) >= MAX_TOKENS:
        raise NoSourceError("so long a sentence")
    return Example(encoded, steps, slots_of(steps, source), len(source.words))


def usable_examples(pairs: Iterable[Pair], pieces: Pieces) -> Iterator[Example]:
    for pair in pairs:
        try:
            yield to_example(pair, pieces)
        except NoSourceError:
            continue


def batches(pairs: Iterable[Pair], pieces: Pieces, tokens: int, rng: random.Random) -> Iterator[list[Padded]]:
    """Each batch has parts of different lengths; within a part lengths are alike, so little is padding."""
    examples, pool_size = usable_examples(pairs, pieces), max(_SMALLEST_POOL, tokens // 8)
    while pool := sorted(islice(examples, pool_size), key=lambda example: len(example.encoded.tokens)):
        parts: list[list[Example]] = [[]]
        for example in pool:
            if (
                parts[-1]
                and (len(parts[-1]) + 1) * _rounded_up(len(example.encoded.tokens)) > tokens / _PARTS_PER_BATCH
            ):
                parts.append([])
            parts[-1].append(example)
        rng.shuffle(parts)
        for start in range(0, len(parts), _PARTS_PER_BATCH):
            yield [pad(part) for part in parts[start : start + _PARTS_PER_BATCH]]


@dataclass
class CorpusBatches(IterableDataset[list[Padded]]):
    """A corpus file from line `skip` on, shared out among a loader's workers."""

    path: Path
    skip: int
    tokenizer: Tokenizer
    tokens: int

    def __iter__(self) -> Iterator[list[Padded]]:
        worker = get_worker_info()
        first, step = (self.skip + worker.id, worker.num_workers) if worker else (self.skip, 1)
        return batches(read_pairs(self.path, first, step), pieces_of(self.tokenizer), self.tokens, random.Random(first))


def pad(examples: list[Example]) -> Padded:
    tokens, pooling, links = (
        _stacked([getattr(example.encoded, name) for example in examples]) for name in ("tokens", "pooling", "links")
    )
    features = _stacked([example.encoded.features for example in examples])[..., :FEATURES_PER_TOKEN]
    slots = _stacked([np.array(example.slots) for example in examples])
    previous = _stacked([np.array([ACTION["START"], *(step[0] for step in each.steps[:-1])]) for each in examples])
    accepted = np.zeros((*slots.shape, FIRST_POINTER + links.shape[1]), bool)
    for row, example in enumerate(examples):
        for position, step in enumerate(example.steps):
            accepted[row, position, step] = True
    is_entry = _stacked([np.arange(len(example.encoded.links)) >= example.words for example in examples])
    return Padded(tokens, features, pooling, links, slots, previous, torch.from_numpy(accepted), is_entry)


def _rounded_up(size: Any) -> Any:
    """The CPU's matrix kernels are compiled for each shape, so shapes should recur."""
    return -(-size // 4) * 4


def _stacked(arrays: list[np.ndarray]) -> Tensor:
    shape = _rounded_up(np.max([array.shape for array in arrays], axis=0))
    result = np.zeros((len(arrays), *shape), arrays[0].dtype)
    for row, array in zip(result, arrays, strict=True):
        row[tuple(slice(size) for size in array.shape)] = array
    return torch.from_numpy(result)
