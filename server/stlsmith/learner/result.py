"""What learning takes and gives, as plain values."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Scope
from stlsmith.logic.printer import to_text
from stlsmith.logic.readback import explain
from stlsmith.logic.tree import Interval, Node, Wait, Window, map_children

Engine: TypeAlias = Literal["auto", "maxsat"]
SLACK = 1e-12  # so that 5 errors in 100 are within a loss of 0.05, however the floats round


@dataclass(frozen=True)
class Options:
    max_loss: float | None = None
    timeout: float = 30.0
    tree: bool = False
    min_score: float = 0.8
    engine: Engine = "auto"
    balanced: bool = False

    def __post_init__(self) -> None:
        if self.max_loss is not None and not 0 <= self.max_loss < 1:
            raise InputError(f"The loss is a share of the traces, from 0 to below 1 (5% is 0.05), not {self.max_loss}.")
        if not 0 < self.timeout < math.inf:
            raise InputError(f"The time limit must be a positive number of seconds, not {self.timeout}.")
        if not 0.5 < self.min_score <= 1:
            raise InputError(f"The minimum score must be above 0.5 and at most 1, not {self.min_score}.")
        if self.engine not in ("auto", "maxsat"):
            raise InputError(f"There is no engine '{self.engine}'. Choose auto or maxsat.")


@dataclass(frozen=True)
class Alternative:
    node: Node
    size: int
    loss: float  # the share of traces that `check` classifies wrongly
    weighted_loss: float
    minimal: bool
    misclassified: tuple[str, ...]
    is_in_seconds: bool  # its bare bounds; else they count rows, or a time column's own numbers

    @property
    def formula(self) -> str:
        return to_text(self.node)

    def english(self, scope: Scope | None = None) -> str:
        return explain(_in_seconds(self.node) if self.is_in_seconds else self.node, scope)


def _in_seconds(node: Node) -> Node:
    node = map_children(node, _in_seconds)
    if not isinstance(node, Window | Wait) or node.interval is None:
        return node
    low, high = (replace(bound, unit="s") for bound in (node.interval.low, node.interval.high))
    return replace(node, interval=Interval(low, high))


@dataclass(frozen=True)
class Branch:
    """A decision tree's inner node; a leaf is True for good."""

    test: Node
    yes: Branch | bool
    no: Branch | bool


@dataclass(frozen=True)
class Learned(Alternative):
    """The recommended formula, with all that was found."""

    alternatives: tuple[Alternative, ...] = ()  # by size, or by rank for good runs only; includes the recommended one
    notes: tuple[str, ...] = ()
    minimal_among: str | None = None
    is_within_loss: bool = True
    is_cut_short: bool = False
    tree: Branch | bool | None = None


@dataclass(frozen=True)
class Progress:
    """The best formula so far. Its loss is the search's own, weighted figure."""

    formula: str
    size: int
    loss: float

    def __str__(self) -> str:
        return f"Best so far, {self.loss:.1%} wrong: {self.formula}"
