"""Writes a checkpoint as a model folder: int8 ONNX graphs, the tokenizer and `model.json`.

python -m training.export runs/model.pt server/stlsmith/translator/model
"""

from __future__ import annotations

import argparse
import json
import tempfile
import warnings
from dataclasses import asdict
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from tokenizers import Tokenizer
from torch import Tensor, nn

from stlsmith.translator.network.beam_search import FORMAT
from stlsmith.translator.network.prompt import FEATURES_PER_TOKEN

from .model import Memory, Translator
from .pretrained import load_tokenizer
from .train import resume

UNCALIBRATED = {"log_odds": 1.0}
_ENCODER_AXES = {
    "tokens": {1: "token"},
    "features": {1: "token"},
    "pooling": {1: "item", 2: "token"},
    "links": {1: "item", 2: "item"},
}
_DECODER_AXES = {
    "keys": {3: "token"},
    "values": {3: "token"},
    "targets": {2: "item"},
    "links": {1: "item", 2: "item"},
    "chosen": {0: "beam"},
    "slots": {0: "beam"},
    "step": {},
    "used": {0: "beam", 2: "item"},
    "past": {1: "beam", 3: "step"},
}


class _Encode(nn.Module):
    def __init__(self, model: Translator) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: Tensor, features: Tensor, pooling: Tensor, links: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.model.remember(self.model.read(tokens, features, None), pooling, links))


class _DecodeStep(nn.Module):
    def __init__(self, model: Translator) -> None:
        super().__init__()
        self.model = model

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        keys, values, targets, links, chosen, slots, step, used, past = inputs
        states = self.model.read_back(chosen, slots, step)
        return self.model.decode(Memory(keys, values, chosen, targets, used), links, states, used, past)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    model = resume(options.checkpoint).model
    export(model, load_tokenizer(model.config.pretrained), UNCALIBRATED, options.folder)
    print(f"{options.folder}: {sum(path.stat().st_size for path in options.folder.iterdir()) / 1e6:.1f} MB")


def export(model: Translator, tokenizer: Tokenizer, calibration: dict[str, float], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model.cpu().eval()
    tokens, items, beam = 7, 5, 2
    source = (
        torch.ones(1, tokens, dtype=torch.long),
        torch.ones(1, tokens, FEATURES_PER_TOKEN, dtype=torch.long),
        torch.rand(1, items, tokens),
        torch.rand(1, items, items),
    )
    with torch.no_grad():
        keys, values, inputs, targets, _ = _Encode(model)(*source)
    layers, _, heads, _, head_width = keys.shape
    step = (
        *(keys, values, targets, source[3], inputs[0, :beam, None]),
        *(torch.ones(beam, 1, dtype=torch.long), torch.ones(1, dtype=torch.long), torch.zeros(beam, 1, items)),
        torch.zeros(layers, beam, 2 * heads, 3, head_width),
    )
    _write_graph(_Encode(model), source, _ENCODER_AXES, folder / "encoder.onnx")
    _write_graph(_DecodeStep(model), step, _DECODER_AXES, folder / "decoder.onnx")
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    settings = {"format": FORMAT, "config": asdict(model.config), "calibration": calibration}
    (folder / "model.json").write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")


def _write_graph(module: nn.Module, inputs: tuple[Tensor, ...], axes: dict[str, dict[int, str]], path: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        full = Path(scratch) / "float.onnx"
        torch.onnx.export(module.eval(), inputs, full, input_names=list(axes), dynamic_axes=axes, dynamo=False)
        graph = onnx.load(full)
        _name_weights(graph, module)
        small_tables = [
            node.name for node in graph.graph.node if node.op_type == "Gather" and "words" not in node.input[0]
        ]
        # Seven-bit weights cannot overflow the int8 instructions of processors without VNNI.
        quantize_dynamic(graph, path, ["MatMul", "Gather"], True, reduce_range=True, nodes_to_exclude=small_tables)


def _name_weights(graph: onnx.ModelProto, module: nn.Module) -> None:
    """The exporter transposes and renames matrices; `import_model` needs their own names."""
    own_names = {weight.T.numpy().tobytes(): name for name, weight in module.state_dict().items() if weight.ndim == 2}
    for tensor in graph.graph.initializer:
        if name := own_names.get(tensor.raw_data):
            for node in graph.graph.node:
                node.input[:] = [name + ".T" if given == tensor.name else given for given in node.input]
            tensor.name = name + ".T"


if __name__ == "__main__":
    main()
