"""How far the model is from a batch's formulas."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from stlsmith.translator.network.actions import FIRST_POINTER

from .batches import Padded
from .model import MASKED, Translator

_LINKING_WEIGHT = 0.5


class Teacher(NamedTuple):
    """A trained model whose decoder a new encoder took over. Imitating its states is quicker than finding them."""

    model: Translator
    weight: float


def losses(model: Translator, part: Padded, teacher: Teacher | None = None) -> tuple[Tensor, Tensor]:
    """For each example, its loss and whether every step's best guess was right."""
    device = model.head.weight.device
    tokens, features, pooling, links, slots, previous, accepted, is_entry = (
        each.to(device, non_blocking=True) for each in part
    )
    _, length, actions = accepted.shape
    is_step = accepted.any(-1)
    chosen = functional.one_hot(previous, actions).float()
    used = chosen[:, :, FIRST_POINTER:].cumsum(1).clamp(max=1)
    token_mask = (tokens == 0)[:, None, None] * MASKED
    item_mask = (pooling.sum(2) == 0)[:, None, None] * MASKED
    causal = torch.full((length, length), MASKED, device=device).triu(1)

    read = model.read(tokens, features, token_mask)
    memory = model.remember(read, pooling, links)
    states = model.read_back(chosen @ memory.inputs, slots, torch.arange(length, device=device))
    scores, _ = model.decode(memory, links, states, used, masks=(token_mask, item_mask, causal))
    likelihood = (scores + ~accepted * MASKED).logsumexp(-1)
    is_right = (likelihood > scores.max(-1).values - 1e-6) | ~is_step
    is_needed = accepted[:, :, FIRST_POINTER:].any(1).float()
    linking = functional.binary_cross_entropy_with_logits(memory.needed.float(), is_needed, reduction="none")
    loss = _LINKING_WEIGHT * (linking * is_entry).sum(1) - (likelihood * is_step).sum(1)
    if teacher:
        with torch.no_grad():
            wanted = teacher.model.read(tokens, features, token_mask)
        loss = loss + teacher.weight * ((read.float() - wanted).square().mean(2) * (tokens > 0)).sum(1)
    return loss, is_right.all(1)
