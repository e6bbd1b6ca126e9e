"""MATLAB's files of version 7.3, which are HDF5 files."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import h5py
from numpy.typing import NDArray

from stlsmith.errors import InputError
from stlsmith.traces.formats.matlab.variables import MatFile, Stored

_NUMERIC = (b"double", b"single", b"logical", b"int", b"uint")


class Version73File(MatFile):
    def variables(self) -> Mapping[str, Any]:
        with self._opened() as file:
            return {name: _value(item) for name, item in _members(file) if not name.startswith("#")}

    def load(self, keys: list[str]) -> Mapping[str, NDArray]:
        with self._opened() as file:
            return {key: file[key][()].T for key in keys}  # MATLAB stores columns first

    @contextmanager
    def _opened(self) -> Iterator[h5py.File]:
        try:
            with h5py.File(self.path, "r", locking=False) as file:
                yield file
        except (OSError, KeyError, ValueError, RuntimeError):  # RecursionError too, for a structure within itself
            raise InputError(f"{self.name} is not a whole MATLAB file. It may be cut off or damaged.") from None


def _members(group: h5py.Group) -> list[tuple[str, Any]]:
    """Without links, which MATLAB never writes and which could lead to other files."""
    return [(name, group[name]) for name in group if isinstance(group.get(name, getlink=True), h5py.HardLink)]


def _value(item: Any) -> Any:
    kind = item.attrs.get("MATLAB_class", b"double")
    kind = kind.encode() if isinstance(kind, str) else kind
    if "MATLAB_empty" in item.attrs or "MATLAB_sparse" in item.attrs:
        return None
    if isinstance(item, h5py.Group):
        members = dict(_members(item))
        if members and all(_is_per_element(member) for member in members.values()):
            columns = ([_value(item.file[each]) for each in member[()].flat] for member in members.values())
            return [dict(zip(members, values, strict=True)) for values in zip(*columns, strict=True)]
        return {name: _value(member) for name, member in members.items()}
    if kind == b"char":
        return item[()].astype("<u2").tobytes().decode("utf-16-le", "replace")
    is_numeric = kind.startswith(_NUMERIC) and item.dtype.kind in "biuf" and item.shape and not item.external
    return Stored(item.name, item.shape[::-1]) if is_numeric else None


def _is_per_element(member: Any) -> bool:
    """Whether it is a field of an array of structures, with a reference for each element."""
    return isinstance(member, h5py.Dataset) and member.dtype == h5py.ref_dtype and "MATLAB_class" not in member.attrs
