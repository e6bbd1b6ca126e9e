"""The formats of specification files. Each is a module here with a `FORMAT`, and is registered in `_BY_SUFFIX`."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from stlsmith.logic.checks import Declaring
from stlsmith.spec.model import Placed

# Where several share a suffix, the first that recognises the text reads it. Any other suffix counts as .req.
_BY_SUFFIX = {".req": ("req",), ".stl": ("breach", "rtamt")}


class SpecFormat(NamedTuple):
    name: str
    blocks: Callable[[str, str, list[Placed]], list[Placed]]  # of a text, given the text and the blocks before an edit
    recognises: Callable[[str], bool] = lambda text: True
    lists_every_signal: bool = True  # if it declares any
    declaring: Declaring = Declaring()


def format_for(path: Path | None, text: str) -> SpecFormat:
    names = _BY_SUFFIX.get(path.suffix.lower() if path else "", _BY_SUFFIX[".req"])
    return next(each for name in names if (each := import_module(f"{__name__}.{name}").FORMAT).recognises(text))
