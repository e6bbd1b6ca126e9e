"""The torch model back from a model folder of any format, so that training can go on with no checkpoint."""

from __future__ import annotations

import json
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor

from .config import CONFIGS, Config
from .model import Translator

_AFTER_KEYWORDS = 2  # rows of the output layer


def import_model(folder: Path) -> Translator:
    stored = {
        tensor.name.removeprefix("model."): numpy_helper.to_array(tensor).astype(np.float32)
        for graph in ("encoder.onnx", "decoder.onnx")
        for tensor in onnx.load(folder / graph).graph.initializer
    }

    def weight(name: str) -> np.ndarray | None:
        if name + "_quantized" in stored:
            return (stored[name + "_quantized"] - stored[name + "_zero_point"]) * stored[name + "_scale"]
        if name in stored or name.endswith(".T"):
            return stored.get(name)
        return None if (transposed := weight(name + ".T")) is None else transposed.T

    recorded = json.loads((folder / "model.json").read_bytes())["config"]
    known = {field.name: recorded[field.name] for field in fields(Config) if field.name in recorded}
    model = Translator(replace(CONFIGS["minilm"], **known))  # format 1 names no encoder
    for name, fresh in model.state_dict().items():
        if (old := weight(name)) is not None:
            _grow_into(fresh, torch.from_numpy(old), name)
        elif not name.startswith("need."):
            raise ValueError(f"{folder} has no weights for {name}")
    return model


def _grow_into(fresh: Tensor, old: Tensor, name: str) -> None:
    """An older model knows the first of today's keywords, slots and features."""
    if "features" in name:
        fresh.zero_()
    kept = len(old) - _AFTER_KEYWORDS if name.startswith("head.") else len(old)
    fresh[:kept] = old[:kept]
    fresh[len(fresh) - len(old) + kept :] = old[kept:]
