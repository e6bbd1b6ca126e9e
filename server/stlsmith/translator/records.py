"""What the translator is told beside a sentence, from a line of `stlsmith translate --jsonl` or from a file."""

from __future__ import annotations

from typing import Any

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Constant, Scope, Signal
from stlsmith.spec import Spec
from stlsmith.translator.translation import Precedent


def scope_of(record: dict[str, Any]) -> Scope:
    signals = [_signal(entry) for entry in _named_entries(record, "signals")]
    constants = [_constant(entry) for entry in _named_entries(record, "constants")]
    return Scope({signal.name: signal for signal in signals}, {constant.name: constant for constant in constants})


def precedents_in(spec: Spec) -> list[Precedent]:
    return [Precedent(each.english, each.formula) for each in spec.requirements if each.english and each.formula]


def _named_entries(record: dict[str, Any], key: str) -> list[dict[str, Any]]:
    entries = record.get(key) or []
    if not isinstance(entries, list) or not all(isinstance(entry, dict) and _text(entry, "name") for entry in entries):
        raise InputError(f'"{key}" must be a list of objects that each have a "name"')
    return entries


def _signal(entry: dict[str, Any]) -> Signal:
    values = entry.get("values") or []
    if not isinstance(values, list):
        raise InputError(f'"values" of {entry["name"]} must be a list')
    unit = _text(entry, "unit")
    kind: Any = (_text(entry, "type") or "").lower() or ("enum" if values else "real" if unit else None)
    if kind not in (None, "real", "bool", "enum"):
        raise InputError(f'"type" of {entry["name"]} must be "real", "bool" or "enum", not "{kind}"')
    return Signal(entry["name"], kind, unit, tuple(map(str, values)), _text(entry, "about") or "")


def _constant(entry: dict[str, Any]) -> Constant:
    if not isinstance(entry.get("value"), int | float):
        raise InputError(f'"value" of {entry["name"]} must be a number')
    return Constant(entry["name"], entry["value"], _text(entry, "unit"))


def _text(entry: dict[str, Any], key: str) -> str | None:
    value = entry.get(key)
    if value is not None and not isinstance(value, str):
        raise InputError(f'"{key}" must be text, not {value!r}')
    return value or None
