"""Simulation results of Dymola and OpenModelica: a version 4 .mat file of names, aliases and two matrices."""

from __future__ import annotations

import re
import struct
from functools import cached_property
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal
from stlsmith.traces.formats.tabular.table_log import TableLog
from stlsmith.traces.tables.fields import Field
from stlsmith.traces.tables.origin import Cells, Origin
from stlsmith.traces.time.time_columns import TimeColumns, texts_of

_HEADER = struct.Struct("<5i")
_NUMBER_TYPES = ("<f8", "<f4", "<i4", "<i2", "<u2", "u1")
_BLOCK_BYTES = 1 << 22
_UNIT = re.compile(r"\[([^\[\]|:]*)(?:\|[^\[\]:]*)?(:#.*)?\]$")  # as in [Pa|bar] and [:#(type=Boolean)]
_PARAMETERS = 1


class _Contents(NamedTuple):
    names: list[str]
    descriptions: list[str]
    places: NDArray  # for each name, its matrix and its column from 1, negative for an alias of opposite sign
    parameters: NDArray
    is_transposed: bool  # so that each moment's values lie together


class ModelicaResult(TableLog):
    @cached_property
    def fields(self) -> list[Field]:
        names, descriptions = self._contents[:2]
        units = (match[1] if (match := _UNIT.search(text)) else "" for text in descriptions)
        return [
            Field(place, name, name, "s" if not place else None if unit in ("", "1") else unit)
            for place, (name, unit) in enumerate(zip(names, units, strict=True))
            if self._contents.places[place, 0] <= 2
        ]

    def signal(self, field: Field) -> Signal:
        is_truth = "type=Boolean" in self._contents.descriptions[field.place]
        return Signal(field.name, "bool" if is_truth else "real" if field.unit else None, field.unit)

    def time_columns(self) -> TimeColumns:
        return super().time_columns() if self.options.time else TimeColumns(self.fields[0], (self.fields[0],))

    def first_cells(self, place: int, rows: int) -> list[str]:
        return texts_of(self.cells([Field(place, "", "")], None)[0][place], rows)

    def cells(self, wanted: list[Field], time: Field | None) -> tuple[dict[int, Cells], Origin]:
        places = {field.place: self._contents.places[field.place].tolist() for field in wanted}
        varying = sorted({0} | {abs(column) - 1 for matrix, column, *_ in places.values() if matrix != _PARAMETERS})
        found, is_cut_off = self._trajectories(varying)
        trajectories, rows = dict(zip(varying, found, strict=True)), found.shape[1]
        cells: dict[int, Cells] = {}
        for place, (matrix, column, *_) in places.items():
            index = abs(column) - 1
            values = np.full(rows, self._contents.parameters[index]) if matrix == _PARAMETERS else trajectories[index]
            cells[place] = values if column > 0 else 0 - values
        return cells, Origin(self.name, range(1, rows + 1), is_cut_off=is_cut_off)

    @cached_property
    def _contents(self) -> _Contents:
        wanted = ["Aclass", "name", "description", "dataInfo", "data_1"]
        try:
            with self.path.open("rb") as file:
                found = loadmat(file, variable_names=wanted, chars_as_strings=False)
            layout = _texts(found["Aclass"])[3]
            names, descriptions, places, parameters = (
                found[name].T if layout == "binTrans" else found[name] for name in wanted[1:]
            )
        except (LookupError, ValueError, TypeError):
            raise InputError(f"{self.name} is no whole simulation result of Dymola or OpenModelica.") from None
        names = _texts(names)
        return _Contents(names, _texts(descriptions) or [""] * len(names), places, parameters[0], layout == "binTrans")

    def _trajectories(self, columns: list[int]) -> tuple[NDArray, bool]:
        """These columns of the large matrix, which scipy could only load whole, and whether it was cut off."""
        with self.path.open("rb") as file:
            kind, width, rows = self._find_matrix(file)
            start, left = file.tell(), self.path.stat().st_size - file.tell()
            if not self._contents.is_transposed:
                if left < width * rows * kind.itemsize:
                    raise InputError(f"{self.name} was cut off, and some of its variables are lost.")
                offsets = (start + column * width * kind.itemsize for column in columns)
                return np.array([np.fromfile(self.path, kind, width, offset=offset) for offset in offsets]), False
            # A simulation that was killed never filled in the number of rows.
            written = left // (width * kind.itemsize)
            length, step = min(rows or written, written), _BLOCK_BYTES // (width * kind.itemsize) + 1
            found = np.empty((len(columns), length), kind)
            for row in range(0, length, step):
                block = np.fromfile(file, kind, min(step, length - row) * width).reshape(-1, width)
                found[:, row : row + step] = block[:, columns].T
            return found, length != rows

    def _find_matrix(self, file: BinaryIO) -> tuple[np.dtype, int, int]:
        while len(head := file.read(_HEADER.size)) == _HEADER.size:
            code, height, width, _, name_length = _HEADER.unpack(head)
            kind = np.dtype(_NUMBER_TYPES[code // 10 % 10])
            if file.read(name_length) == b"data_2\0":
                return kind, height, width
            file.seek(height * width * kind.itemsize, 1)
        raise InputError(f"{self.name} was cut off before its first result.")


def _texts(letters: NDArray) -> list[str]:
    """scipy gives each byte as a letter."""
    if not letters.size:
        return []
    rows = np.ascontiguousarray(letters).view(f"U{letters.shape[1]}").ravel().tolist()
    return [row.partition("\0")[0].encode("latin-1", "replace").decode(errors="replace").strip() for row in rows]
