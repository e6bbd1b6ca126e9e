"""Results that stay valid through edits, for as long as the names in scope stay the same."""

from collections.abc import Hashable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Generic, TypeVar

from stlsmith.editor.document import Document
from stlsmith.logic.declarations import Scope

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Memo(Generic[Key, Value]):
    """One table for each recently used file. Threads may share it: a new scope gets a new table."""

    def __init__(self) -> None:
        def new_slot(_: Path | None) -> list[tuple[Scope, Hashable, dict[Key, Value]]]:
            return [(Scope(), None, {})]

        self._slot = lru_cache(maxsize=32)(new_slot)

    def table(self, document: Document, variant: Hashable = None) -> dict[Key, Value]:
        """`variant` is whatever else the results depend on."""
        slot = self._slot(document.path)
        scope, old_variant, table = slot[0]
        if variant != old_variant or (scope is not document.scope and scope != document.scope):
            table = {}
        slot[0] = (document.scope, variant, table)
        return table


def keep_only(table: dict[Key, Value], live: Iterable[Key]) -> None:
    for key in set(table.copy()).difference(live):
        table.pop(key, None)
