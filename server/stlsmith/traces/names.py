"""Which of a log's signals a name means: itself, a `from` alias, or the one name that ends in it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from stlsmith.logic.declarations import Signal


def columns_for(names: Iterable[str], signals: Mapping[str, Signal]) -> set[str]:
    """All that must be read for these names."""
    return {each for name in names for each in (name, *(signals[name].aliases if name in signals else ()))}


def meant_by(name: str, logged: Collection[str]) -> list[str]:
    """Several, if the name is an ending that they share."""
    ending = f".{name}"
    return [name] if name in logged else [each for each in logged if each.endswith(ending)]


def needed(names: Iterable[str], logged: Collection[str]) -> set[str]:
    """The logged names that these mean without doubt."""
    return {found[0] for name in names if len(found := meant_by(name, logged)) == 1}
