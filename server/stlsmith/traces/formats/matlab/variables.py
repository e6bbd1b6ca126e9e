"""MATLAB's variables as tables: each vector is a column, beside the nearest time vector of its length."""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal
from stlsmith.traces.formats.merged import TablesLog
from stlsmith.traces.formats.tabular.table_log import TableLog
from stlsmith.traces.names import meant_by
from stlsmith.traces.tables.fields import Field, read_fields, time_rank
from stlsmith.traces.tables.origin import Cells, Origin
from stlsmith.traces.time.time_columns import texts_of

_MOST_COLUMNS = 1000  # of a matrix; a wider one is a picture or a map
_SIMULINK_TIME = "tout"


class Stored(NamedTuple):
    """An array that has not been read yet."""

    key: str
    shape: tuple[int, ...]


class _Vector(NamedTuple):
    array: Stored | NDArray
    length: int
    selection: tuple[int | slice, ...]  # within the array, once that is squeezed


class MatFile(TablesLog):
    is_cut_off = False

    @abstractmethod
    def variables(self) -> Mapping[str, Any]:
        """Structures as mappings, arrays of them as lists, and other arrays as they are or as `Stored`."""

    @abstractmethod
    def load(self, keys: list[str]) -> Mapping[str, NDArray]: ...

    @cached_property
    def tables(self) -> list[tuple[str, _Table]]:
        arrays = {name: array for key, value in self.variables().items() for name, array in _arrays(key, value)}
        lengths = {max(array.shape) for name, array in arrays.items() if _rank(name) is not None}
        vectors = {own: vector for name, array in arrays.items() for own, vector in _vectors(name, array, lengths)}
        if not vectors:
            raise InputError(
                f"{self.name} holds no vectors of numbers{', as it was cut off' * self.is_cut_off}. Objects such as "
                "timeseries and timetables can be read only by MATLAB: save their columns as plain variables."
            )
        stated = self.options.time
        times = meant_by(stated, vectors) if stated else [name for name in vectors if _rank(name) is not None]
        groups: dict[str | None, dict[str, _Vector]] = {}
        for name, vector in vectors.items():
            fitting = [time for time in times if vectors[time].length == vector.length]
            groups.setdefault(_nearest(name, fitting), {})[name] = vector
        if timed := [(time, _Table(self, own, time)) for time, own in groups.items() if time and len(own) > 1]:
            return timed
        length = Counter(vector.length for vector in vectors.values()).most_common(1)[0][0]
        return [("", _Table(self, {name: own for name, own in vectors.items() if own.length == length}, stated))]


class _Table(TableLog):
    def __init__(self, file: MatFile, vectors: dict[str, _Vector], time: str | None) -> None:
        super().__init__(file.path, file.options._replace(time=time))
        self._file, self._names, self._vectors = file, list(vectors), list(vectors.values())
        self._loaded: dict[str, NDArray] = {}

    @cached_property
    def fields(self) -> list[Field]:
        return [Field(place, name, name) for place, name in enumerate(self._names)]

    def signals(self) -> list[Signal]:
        if self.options.time in self._names:  # which spares reading it
            return [Signal(name) for name in self._names if name != self.options.time]
        return super().signals()

    def first_cells(self, place: int, rows: int) -> list[str]:
        return texts_of(self._columns([place])[place], rows)

    def cells(self, wanted: list[Field], time: Field | None) -> tuple[dict[int, Cells], Origin]:
        rows = range(1, self._vectors[0].length + 1)
        cells: dict[int, Cells] = {**self._columns([field.place for field in wanted])}
        return cells, Origin(self.name, rows, is_cut_off=self._file.is_cut_off)

    def _columns(self, places: list[int]) -> dict[int, NDArray]:
        vectors = {place: self._vectors[place] for place in places}
        if keys := {each.array.key for each in vectors.values() if isinstance(each.array, Stored)} - set(self._loaded):
            self._loaded |= self._file.load(sorted(keys))
        return {
            place: np.squeeze(self._loaded[array.key] if isinstance(array, Stored) else array)[index]
            for place, (array, _, index) in vectors.items()
        }


def _arrays(name: str, value: Any) -> Iterator[tuple[str, Stored | NDArray]]:
    if isinstance(value, Mapping):
        for key, own in value.items():
            if key == "signals" and "time" in value:  # Simulink's "structure with time"
                yield from _labelled(name, own if isinstance(own, list) else [own])
            else:
                yield from _arrays(f"{name}.{key}", own)
    elif isinstance(value, list):
        for index, own in enumerate(value[:_MOST_COLUMNS], 1):
            yield from _arrays(f"{name}[{index}]", own)
    elif isinstance(value, Stored) or isinstance(value, np.ndarray) and value.ndim and _is_usable(value):
        yield name, value


def _labelled(name: str, signals: list[Any]) -> Iterator[tuple[str, Stored | NDArray]]:
    labels = [
        own.get("label") if isinstance(own, Mapping) and isinstance(own.get("label"), str) else "" for own in signals
    ]
    for index, (label, own) in enumerate(zip(labels, signals, strict=True), 1):
        if label and labels.count(label) == 1 and "values" in own:
            yield from _arrays(f"{name}.{label.strip('<>')}", own["values"])
        else:
            yield from _arrays(f"{name}.signals" + (f"[{index}]" if len(signals) > 1 else ""), own)


def _is_usable(array: NDArray) -> bool:
    return array.dtype.kind in "biuf" or array.dtype.kind == "O" and all(isinstance(each, str) for each in array.flat)


def _vectors(name: str, array: Stored | NDArray, time_lengths: set[int]) -> Iterator[tuple[str, _Vector]]:
    """A matrix gives `x[1]`, `x[2]`, …, along the side that is as long as a time vector, or else the longer one."""
    shape = [size for size in array.shape if size != 1]
    if len(shape) == 1 and shape[0]:
        yield name, _Vector(array, shape[0], (slice(None),))
    elif len(shape) == 2:
        axis = max((0, 1), key=lambda axis: (shape[axis] in time_lengths, shape[axis]))
        for column in range(shape[1 - axis] if shape[1 - axis] <= _MOST_COLUMNS else 0):
            index = (column, slice(None)) if axis else (slice(None), column)
            yield f"{name}[{column + 1}]", _Vector(array, shape[axis], index)


def _rank(name: str) -> int | None:
    """The lower, the likelier that the variable is a time. `T` is a temperature."""
    own = name.rpartition(".")[2]
    return 0 if own == _SIMULINK_TIME else None if own == "T" or not own else time_rank(read_fields([own])[0])


def _nearest(name: str, times: list[str]) -> str | None:
    """The time in the variable's own structure, or else in the closest one around it."""
    around = [time for time in times if name.startswith(time[: time.rfind(".") + 1])]
    return min(around, key=lambda time: (-time.count("."), _rank(time) or 0), default=None)
