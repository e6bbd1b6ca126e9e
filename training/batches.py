"""Pairs to padded tensors, and the loss on them."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from stlsmith.translator.actions import ACTION, FIRST_POINTER, MAX_ACTIONS, START, successors
from stlsmith.translator.builder import symbols_of
from stlsmith.translator.encoding import MAX_TOKENS, Encoded, Pieces, encode, read_source
from training.corpus.pair import Pair
from training.model import MASKED, Translator
from training.targets import NoSourceError, Step, target_steps

_SORTING_POOL = 600
_PARTS_PER_BATCH = 2


@dataclass(frozen=True)
class Example:
    encoded: Encoded
    steps: list[Step]
    slots: list[int]


def to_example(pair: Pair, pieces: Pieces) -> Example:
    source = read_source(pair.english, pair.scope)
    steps = target_steps(pair.formula, source)
    encoded = encode(source, pieces)
    if len(steps) > MAX_ACTIONS or len(encoded.tokens) >= MAX_TOKENS:
        raise NoSourceError("too long")
    symbols = symbols_of(source)
    stack, slots = START, []
    for step in steps:
        slots.append(int(stack[0]))
        following = successors(stack).get(symbols[step[0]])
        if following is None:
            raise NoSourceError(f"the grammar has no {symbols[step[0]]} at {stack[0].name}")
        stack = following
    return Example(encoded, steps, slots)


def usable_examples(pairs: Iterable[Pair], pieces: Pieces) -> Iterator[Example]:
    for pair in pairs:
        try:
            yield to_example(pair, pieces)
        except NoSourceError:
            continue


def batches(examples: Iterator[Example], tokens: int, rng: random.Random) -> Iterator[list[list[Example]]]:
    """Each batch has parts of different lengths; within a part lengths are alike, so little is padding."""
    while pool := sorted(islice(examples, _SORTING_POOL), key=lambda example: len(example.encoded.tokens)):
        parts: list[list[Example]] = [[]]
        for example in pool:
            if parts[-1] and (len(parts[-1]) + 1) * len(example.encoded.tokens) > tokens / _PARTS_PER_BATCH:
                parts.append([])
            parts[-1].append(example)
        rng.shuffle(parts)
        for start in range(0, len(parts), _PARTS_PER_BATCH):
            yield parts[start : start + _PARTS_PER_BATCH]


def losses(model: Translator, part: list[Example]) -> tuple[Tensor, Tensor]:
    """For each example, its negative log-likelihood and whether every step's best guess was right."""
    tokens, features, pooling, links = (
        _padded([getattr(example.encoded, name) for example in part])
        for name in ("tokens", "features", "pooling", "links")
    )
    slots = _padded([np.array(example.slots) for example in part])
    count, length = slots.shape
    correct = np.zeros((count, length, FIRST_POINTER + links.shape[1]), np.float32)
    for row, example in enumerate(part):
        for position, step in enumerate(example.steps):
            correct[row, position, step] = 1
    right = torch.from_numpy(correct)
    is_step = right.any(-1)
    previous = torch.tensor(
        [[ACTION["START"], *(step[0] for step in e.steps[:-1])] + [0] * (length - len(e.steps)) for e in part]
    )
    chosen = torch.nn.functional.one_hot(previous, right.shape[2]).float()
    used = chosen[:, :, FIRST_POINTER:].cumsum(1).clamp(max=1)
    token_mask = (tokens == 0)[:, None, None] * MASKED
    item_mask = (pooling.sum(2) == 0)[:, None, None] * MASKED
    causal = torch.full((length, length), MASKED).triu(1)

    memory = model.encode(tokens, features, pooling, links, token_mask)
    states = model.read_back(chosen @ memory.inputs, slots, torch.arange(length))
    scores, _ = model.decode(memory, links, states, used, masks=(token_mask, item_mask, causal))
    likelihood = (scores + (1 - right) * MASKED).logsumexp(-1)
    is_right = (likelihood > scores.max(-1).values - 1e-6) | ~is_step
    return -(likelihood * is_step).sum(1), is_right.all(1)


def _padded(arrays: list[np.ndarray]) -> Tensor:
    shape = np.max([array.shape for array in arrays], axis=0)
    result = np.zeros((len(arrays), *shape), arrays[0].dtype)
    for row, array in zip(result, arrays, strict=True):
        row[tuple(slice(size) for size in array.shape)] = array
    return torch.from_numpy(result)
