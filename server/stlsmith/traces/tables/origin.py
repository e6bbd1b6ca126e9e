"""Raw cells, and where they came from."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from numpy.typing import NDArray

if TYPE_CHECKING:
    import polars as pl

Cells: TypeAlias = "NDArray | pl.Series"


class Origin(NamedTuple):
    """Where cells came from: for messages, and for reading their numbers."""

    name: str
    rows: Sequence[int] | NDArray  # each row's number as its user sees it
    has_decimal_commas: bool = False
    may_have_decimal_commas: bool = False
    is_cut_off: bool = False

    def cell(self, index: int, column: str) -> str:
        return f"{self.name}, row {self.rows[index]}, column '{column}'"
