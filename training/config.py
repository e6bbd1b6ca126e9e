"""Model sizes and optimiser settings. Checkpoints record theirs."""

from __future__ import annotations

from dataclasses import dataclass

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Config:
    is_pretrained: bool = True
    vocabulary: int = 30522
    encoder_layers: int = 6
    encoder_width: int = 384
    encoder_heads: int = 12
    decoder_layers: int = 3
    decoder_width: int = 256
    decoder_heads: int = 8
    decoder_hidden: int = 512
    encoder_rate: float = 2e-4
    decoder_rate: float = 8e-4
    warmup_steps: int = 150
    batch_tokens: int = 1200
    dropout: float = 0.0


CONFIGS = {
    "minilm": Config(),
    # The transformer of the DeepSTL paper: 4 + 4 layers of width 128, from scratch.
    "paper": Config(
        is_pretrained=False,
        encoder_layers=4,
        encoder_width=128,
        encoder_heads=8,
        decoder_layers=4,
        decoder_width=128,
        encoder_rate=8e-4,
        warmup_steps=400,
    ),
}
