"""Model sizes and optimiser settings. Checkpoints and model folders record theirs."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    pretrained: str = "intfloat/e5-small-v2"
    vocabulary: int = 30522
    encoder_layers: int = 12
    frozen_layers: int = 4  # the lowest stay as they were pretrained, which also saves their backward pass
    encoder_width: int = 384
    encoder_heads: int = 12
    decoder_layers: int = 3
    decoder_width: int = 256
    decoder_heads: int = 8
    decoder_hidden: int = 512
    encoder_rate: float = 1.5e-4
    decoder_rate: float = 5e-4
    warmup_steps: int = 60
    batch_tokens: int = 1800


CONFIGS = {
    "e5": Config(),
    "minilm": Config("sentence-transformers/all-MiniLM-L6-v2", encoder_layers=6, frozen_layers=0),
}
