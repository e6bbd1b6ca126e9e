"""Results that stay valid through edits, for as long as the names in scope stay the same."""

from collections.abc import Container, Hashable
from typing import Any

from stlsmith.logic.declarations import Scope


class Memo:
    """One file's tables of results. Threads may share it, since a new scope gets new tables."""

    def __init__(self) -> None:
        self._state: tuple[Scope, dict[str, tuple[Hashable, dict]]] = Scope(), {}

    def table(self, scope: Scope, purpose: str, variant: Hashable) -> dict[Any, Any]:
        known, tables = self._state
        if not have_same_names(known, scope):
            tables = {}
        self._state = scope, tables
        entry = tables.get(purpose)
        if entry is None or entry[0] != variant:
            entry = tables[purpose] = variant, {}
        return entry[1]


def have_same_names(one: Scope, other: Scope) -> bool:
    """Equal, and in the same order, which is the order in which the model reads them."""
    return one is other or one == other and [*one.signals, *one.constants] == [*other.signals, *other.constants]


def keep_only(table: dict[Any, Any], live: Container[Any]) -> None:
    for key in table.copy():
        if key not in live:
            table.pop(key, None)
