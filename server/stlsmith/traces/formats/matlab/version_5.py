"""MATLAB's files up to version 7, read by scipy."""

from __future__ import annotations

import struct
import warnings
from collections.abc import Callable, Mapping
from io import BytesIO
from typing import Any

from numpy.typing import NDArray
from scipy.io import loadmat, whosmat

from stlsmith.errors import InputError
from stlsmith.traces.formats.matlab.variables import MatFile, Stored

_HEADER_BYTES = 128
_NUMERIC = ("double", "single", "logical", "int", "uint")


class Version5File(MatFile):
    def variables(self) -> Mapping[str, Any]:
        listed = self._with(whosmat)
        nested = [name for name, _, kind in listed if kind in ("struct", "cell")]
        stored = {name: Stored(name, shape) for name, shape, kind in listed if kind.startswith(_NUMERIC)}
        loaded = self.load(nested) if nested else {}
        return stored | {name: loaded[name] for name in nested}

    def load(self, keys: list[str]) -> Mapping[str, NDArray]:
        return self._with(lambda file: loadmat(file, variable_names=keys, simplify_cells=True))

    def _with(self, read: Callable[[Any], Any]) -> Any:
        with self.path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            whole = _whole_bytes(file)
            self.is_cut_off = whole < file.seek(0, 2)
            file.seek(0)
            try:
                return read(BytesIO(file.read(whole)) if self.is_cut_off else file)
            except MemoryError:
                raise
            except Exception:  # scipy and zlib raise many kinds
                raise InputError(f"{self.name} is not a MATLAB file, or is damaged.") from None


def _whole_bytes(file: Any) -> int:
    """Where the last complete variable ends."""
    header, size = file.read(_HEADER_BYTES), file.seek(0, 2)
    if header[-2:] != b"IM" or not header.startswith(b"MATLAB"):
        return size
    end = file.seek(_HEADER_BYTES)
    while len(tag := file.read(8)) == 8 and (length := struct.unpack("<II", tag)[1]) and end + 8 + length <= size:
        end = file.seek(length, 1)
    return end
