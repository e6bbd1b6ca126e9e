"""How far the model is from a batch's formulas."""

from __future__ import annotations

import torch
from torch import Tensor

from stlsmith.translator.actions import FIRST_POINTER
from training.batches import Padded
from training.model import MASKED, Translator


def losses(model: Translator, part: Padded) -> tuple[Tensor, Tensor]:
    """For each example, its negative log-likelihood and whether every step's best guess was right."""
    device = model.head.weight.device
    tokens, features, pooling, links, slots, previous, accepted = (each.to(device, non_blocking=True) for each in part)
    _, length, actions = accepted.shape
    is_step = accepted.any(-1)
    chosen = torch.nn.functional.one_hot(previous, actions).float()
    used = chosen[:, :, FIRST_POINTER:].cumsum(1).clamp(max=1)
    token_mask = (tokens == 0)[:, None, None] * MASKED
    item_mask = (pooling.sum(2) == 0)[:, None, None] * MASKED
    causal = torch.full((length, length), MASKED, device=device).triu(1)

    memory = model.encode(tokens, features, pooling, links, token_mask)
    states = model.read_back(chosen @ memory.inputs, slots, torch.arange(length, device=device))
    scores, _ = model.decode(memory, links, states, used, masks=(token_mask, item_mask, causal))
    likelihood = (scores + ~accepted * MASKED).logsumexp(-1)
    is_right = (likelihood > scores.max(-1).values - 1e-6) | ~is_step
    return -(likelihood * is_step).sum(1), is_right.all(1)
