"""`stlsmith finetune`."""

from __future__ import annotations

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from stlsmith.errors import InputError


def finetune(
    files: Annotated[list[Path], typer.Argument(help=".req files whose requirements have accepted formulas.")],
    out: Annotated[Path, typer.Option(help="The folder for the new model.")],
    base: Annotated[Path | None, typer.Option(help="The model folder to start from.")] = None,
    pairs: Annotated[int | None, typer.Option(min=1, help="How many to train on; it grows with the files.")] = None,
) -> None:
    """Teach the translator your team's wording."""
    if not all(map(find_spec, ("torch", "onnx", "huggingface_hub", "safetensors"))):
        raise InputError('Fine-tuning needs the training extra. In your clone, run: pip install ".[training]"')
    # The one place where the runtime reaches training, which is packaged beside it.
    import_module("stlsmith.training.finetune").finetune(files, base, out, pairs)
