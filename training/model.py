"""A BERT encoder and a small decoder that writes keywords and points at items."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from stlsmith.translator.network.actions import FIRST_POINTER, MAX_ACTIONS, Slot
from stlsmith.translator.network.prompt import FEATURE_COUNT, MAX_TOKENS

from .config import Config

MASKED = -1e4
_FEATURE_GAIN = 4  # a layer's states are that much larger than word vectors


class Memory(NamedTuple):
    """All that the decoder needs of one input."""

    keys: Tensor  # [layer, batch, head, token, width / heads]
    values: Tensor
    inputs: Tensor  # [batch, action, width]: what the decoder reads back after each action
    targets: Tensor  # [batch, 2, item, width]: what pointing, and looking for a mention, are scored against
    needed: Tensor  # [batch, item]: log-odds that the formula uses it, judged without the decoder


def split_heads(states: Tensor, heads: int) -> Tensor:
    return states.unflatten(-1, (heads, -1)).transpose(-3, -2)


def attend(query: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None) -> Tensor:
    # On a CPU in bfloat16, torch's fused attention takes three times as long as this.
    scores = (query * query.shape[-1] ** -0.5) @ keys.transpose(-1, -2)
    weights = (scores if mask is None else scores + mask.to(scores.dtype)).softmax(-1)
    return (weights @ values).transpose(1, 2).flatten(2)


class EncoderLayer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        width, self.heads = config.encoder_width, config.encoder_heads
        self.qkv = nn.Linear(width, 3 * width)
        self.mix = nn.Linear(width, width)
        self.mix_norm = nn.LayerNorm(width, eps=1e-12)
        self.up = nn.Linear(width, 4 * width)
        self.down = nn.Linear(4 * width, width)
        self.down_norm = nn.LayerNorm(width, eps=1e-12)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        query, keys, values = split_heads(self.qkv(states), 3 * self.heads).split(self.heads, dim=1)
        states = self.mix_norm(states + self.mix(attend(query, keys, values, mask)))
        return self.down_norm(states + self.down(functional.gelu(self.up(states))))


class Encoder(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        width = config.encoder_width
        self.frozen_layers = config.frozen_layers
        self.words = nn.Embedding(config.vocabulary, width)
        self.positions = nn.Embedding(MAX_TOKENS, width)
        self.features = nn.Embedding(FEATURE_COUNT, width, padding_idx=0)
        self.norm = nn.LayerNorm(width, eps=1e-12)
        self.layers = nn.ModuleList(EncoderLayer(config) for _ in range(config.encoder_layers))
        for table in (self.words, self.positions, self.features):
            table.weight.data *= 0.02

    def forward(self, tokens: Tensor, features: Tensor, mask: Tensor | None) -> Tensor:
        positions = self.positions.weight[: tokens.shape[1]]
        states, marks = self.words(tokens) + positions, self.features(features).sum(2)
        # Features enter below the first layer that can learn to read them.
        states = self.norm(states if self.frozen_layers else states + marks)
        if torch.is_autocast_enabled("cpu"):
            states = states.bfloat16()  # or every layer would cast it again
        for n, layer in enumerate(self.layers):
            if n == self.frozen_layers > 0:
                states = states + _FEATURE_GAIN * marks.to(states.dtype)
            states = layer(states, mask)
        return states

    def freeze(self) -> None:
        """Frozen word vectors keep unseen words near their trained synonyms."""
        lower = [self.positions, self.norm, *self.layers[: self.frozen_layers]] if self.frozen_layers else []
        for module in (self.words, *lower):
            module.requires_grad_(False)


class DecoderLayer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        width, self.heads = config.decoder_width, config.decoder_heads
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.qkv = nn.Linear(width, 3 * width)
        self.mix = nn.Linear(width, width)
        self.source_query = nn.Linear(width, width)
        self.source_mix = nn.Linear(width, width)
        self.up = nn.Linear(width, config.decoder_hidden)
        self.down = nn.Linear(config.decoder_hidden, width)

    def forward(
        self, states: Tensor, source: tuple[Tensor, Tensor, Tensor | None], past: Tensor | None, causal: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        query, present = split_heads(self.qkv(self.norms[0](states)), 3 * self.heads).split(
            [self.heads, 2 * self.heads], dim=1
        )
        if past is not None:
            present = torch.cat([past, present], dim=2)
        keys, values = present.split(self.heads, dim=1)
        states = states + self.mix(attend(query, keys, values, causal))
        query = split_heads(self.source_query(self.norms[1](states)), self.heads)
        states = states + self.source_mix(attend(query, *source))
        return states + self.down(functional.gelu(self.up(self.norms[2](states)))), present


class Translator(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        width = config.decoder_width
        self.encoder = Encoder(config)
        self.bridge = nn.Linear(config.encoder_width, width)
        self.source_features = nn.Embedding(FEATURE_COUNT, width, padding_idx=0)
        self.source_positions = nn.Embedding(MAX_TOKENS, width)
        self.bridge_norm = nn.LayerNorm(width)
        self.source_kv = nn.Linear(width, 2 * width * config.decoder_layers)
        self.item_roles = nn.Linear(width, 3 * width)
        self.need = nn.Linear(width, 1)
        self.keywords = nn.Embedding(FIRST_POINTER, width)
        self.steps = nn.Embedding(MAX_ACTIONS, width)
        self.slots = nn.Embedding(len(Slot), width)
        self.layers = nn.ModuleList(DecoderLayer(config) for _ in range(config.decoder_layers))
        self.norm = nn.LayerNorm(width)
        self.head = nn.Linear(width, 2 * width + FIRST_POINTER + 2)
        for table in (self.source_features, self.keywords, self.steps, self.slots):
            table.weight.data *= 0.3
        # Sinusoids let attention step to a neighbouring word from the first update on.
        angles = torch.arange(MAX_TOKENS)[:, None] / 200 ** torch.linspace(0, 1, width // 2)
        self.source_positions.weight.data = 0.3 * torch.cat([angles.sin(), angles.cos()], dim=1)

    def read(self, tokens: Tensor, features: Tensor, mask: Tensor | None) -> Tensor:
        states = self.bridge(self.encoder(tokens, features, mask))
        states = states + self.source_features(features).sum(2) + self.source_positions.weight[: tokens.shape[1]]
        return self.bridge_norm(states)

    def remember(self, states: Tensor, pooling: Tensor, links: Tensor) -> Memory:
        config = self.config
        heads = split_heads(self.source_kv(states), 2 * config.decoder_layers * config.decoder_heads)
        keys, values = heads.unflatten(1, (2, config.decoder_layers, config.decoder_heads)).permute(1, 2, 0, 3, 4, 5)
        items = pooling @ states
        # An entry also carries the words that suggest it, which tells the decoder where in the sentence it is.
        mentions = links.transpose(1, 2)
        items = items + (mentions / mentions.sum(2, keepdim=True).clamp(min=1)) @ items
        roles = split_heads(self.item_roles(items), 3)
        keywords = self.keywords.weight.expand(states.shape[0], -1, -1)
        return Memory(keys, values, torch.cat([keywords, roles[:, 0]], dim=1), roles[:, 1:], self.need(items)[..., 0])

    def decode(
        self,
        memory: Memory,
        links: Tensor,
        states: Tensor,
        used: Tensor,
        past: Tensor | None = None,
        masks: tuple[Tensor, Tensor, Tensor] | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Log-probabilities of the next action, and the attention cache. `masks` are for padded batches."""
        token_mask, item_mask, causal = masks or (None, None, None)
        presents = []
        for n, layer in enumerate(self.layers):
            source = (memory.keys[n], memory.values[n], token_mask)
            states, present = layer(states, source, None if past is None else past[n], causal)
            presents.append(present)
        width, states = self.config.decoder_width, self.norm(states)
        queries, keywords, follow, avoid = self.head(states).split([2 * width, FIRST_POINTER, 1, 1], dim=-1)
        scores = (split_heads(queries, 2) @ memory.targets.transpose(-1, -2)).float() * width**-0.5
        if item_mask is not None:
            scores = scores + item_mask
        suggested = scores[:, 1].softmax(-1) @ links
        pointers = scores[:, 0] + 4 * functional.softplus(follow + 1) * suggested + avoid * used
        return torch.cat([keywords.float(), pointers.float()], dim=-1).log_softmax(-1), torch.stack(presents)

    def read_back(self, chosen: Tensor, slots: Tensor, steps: Tensor) -> Tensor:
        return chosen + self.slots(slots) + self.steps(steps)
