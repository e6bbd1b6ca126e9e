"""The pretrained encoder's weights and tokenizer."""

from __future__ import annotations

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer

from stlsmith.translator.network.prompt import MAX_TOKENS

from .model import Encoder

_LAYER_PARTS = {
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "down_norm": "output.LayerNorm",
}


def load_tokenizer(name: str) -> Tokenizer:
    tokenizer = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def load_encoder_weights(encoder: Encoder, name: str) -> None:
    bert = load_file(hf_hub_download(name, "model.safetensors"))
    weights = {
        "words.weight": bert["embeddings.word_embeddings.weight"],
        "positions.weight": bert["embeddings.position_embeddings.weight"][:MAX_TOKENS]
        + bert["embeddings.token_type_embeddings.weight"][0],
        "features.weight": encoder.features.weight.data,
    }
    for part in ("weight", "bias"):
        weights[f"norm.{part}"] = bert[f"embeddings.LayerNorm.{part}"]
        for n in range(len(encoder.layers)):
            layer = f"encoder.layer.{n}"
            projections = [bert[f"{layer}.attention.self.{role}.{part}"] for role in ("query", "key", "value")]
            weights[f"layers.{n}.qkv.{part}"] = torch.cat(projections)
            weights |= {
                f"layers.{n}.{ours}.{part}": bert[f"{layer}.{its}.{part}"] for ours, its in _LAYER_PARTS.items()
            }
    encoder.load_state_dict(weights)
