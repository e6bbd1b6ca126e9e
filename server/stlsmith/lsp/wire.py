"""Our own messages as JSON: dataclasses with snake_case fields here, camelCase there."""

import dataclasses
import math
from functools import cache
from pathlib import PurePath
from typing import Any, TypeAlias, TypeVar

import cattrs
from cattrs.gen import make_dict_structure_fn, override

from stlsmith.errors import InputError

T = TypeVar("T")
Json: TypeAlias = dict[str, Any]


def from_json(data: object, kind: type[T]) -> T:
    """Unknown keys are ignored, and a null means the default."""
    try:
        return _converter.structure(data, kind)
    except cattrs.BaseValidationError as error:
        raise InputError("; ".join(cattrs.transform_error(error, path=kind.__name__))) from error


def to_json(value: Any) -> Any:
    """Fields that are None are left out. The protocol's own types pass through, for pygls to convert."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, (list, tuple)):  # a plot has tens of thousands of plain items
        return [
            item if type(item) is str or (type(item) is float and math.isfinite(item)) else to_json(item)
            for item in value
        ]
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    if dataclasses.is_dataclass(value):
        fields = ((field.name, getattr(value, field.name)) for field in dataclasses.fields(value))
        return {_camel_case(name): to_json(item) for name, item in fields if item is not None}
    if isinstance(value, PurePath):
        return str(value)
    if hasattr(value, "tolist"):
        return to_json(value.tolist())
    return value


@cache
def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def _dataclass_reader(kind: type) -> Any:
    names: dict[str, Any] = {field.name: override(rename=_camel_case(field.name)) for field in dataclasses.fields(kind)}
    read: Any = make_dict_structure_fn(kind, _converter, **names)

    def read_object(data: object, _: type) -> Any:
        if not isinstance(data, dict | None):
            raise InputError(f"{kind.__name__} must be an object.")
        return read({key: item for key, item in (data or {}).items() if item is not None}, kind)

    return read_object


_converter = cattrs.Converter()
_converter.register_structure_hook_factory(dataclasses.is_dataclass, _dataclass_reader)
