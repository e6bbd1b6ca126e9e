"""What learning takes and gives, as plain values."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Scope
from stlsmith.logic.printer import to_text
from stlsmith.logic.readback import explain
from stlsmith.logic.tree import Interval, Node, Span, Wait, Window, bounds_of, map_children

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
    template: str | None = None
    signals: tuple[str, ...] | None = None
    label: str | None = None

    def __post_init__(self) -> None:
        if self.max_loss is not None and not 0 <= self.max_loss < 1:
            raise InputError(f"The loss is a share of the traces, from 0 to below 1 (5% is 0.05), not {self.max_loss}.")
        if not 0 < self.timeout < math.inf:
            raise InputError(f"The time limit must be a positive number of seconds, not {self.timeout}.")
        if not 0.5 < self.min_score <= 1:
            raise InputError(f"The minimum score must be above 0.5 and at most 1, not {self.min_score}.")
        if self.engine not in ("auto", "maxsat"):
            raise InputError(f"There is no engine '{self.engine}'. Choose auto or maxsat.")
        if self.template is not None and self.tree:
            raise InputError("A template fixes the formula's shape, so it cannot be learned as a tree.")
        if self.signals is not None and not self.signals:
            raise InputError("Name at least one signal, as in --signals speed,brake.")
        if self.label in (self.signals or ()):
            raise InputError(f"The column {self.label} holds the labels, so it cannot also be a signal to learn from.")


class Fill(NamedTuple):
    """What one hole of a template became."""

    span: Span  # in the template
    text: str
    amount: str | None  # a number as a sentence would give it, such as "180 ms"


@dataclass(frozen=True)
class Alternative:
    node: Node
    size: int
    loss: float  # the share of traces that `check` classifies wrongly
    weighted_loss: float
    minimal: bool
    misclassified: tuple[str, ...]
    is_in_seconds: bool  # its bare bounds; else they count rows, or a time column's own numbers
    fills: tuple[Fill, ...] = ()
    held_out: float | None = None  # of a mined rule: the share of runs that pass when its numbers are set without them

    @property
    def formula(self) -> str:
        return to_text(self.node)

    def english(self, scope: Scope | None = None) -> str:
        return explain(_in_seconds(self.node) if self.is_in_seconds else self.node, scope)


def _in_seconds(node: Node) -> Node:
    node = map_children(node, _in_seconds)
    if not isinstance(node, Window | Wait) or node.interval is None:
        return node
    if any(bound.unit or isinstance(bound.value, str) for bound in bounds_of(node)):
        return node
    low, high = (replace(bound, unit="s") for bound in bounds_of(node))
    return replace(node, interval=Interval(low, high))


@dataclass(frozen=True)
class Branch:
    """A decision tree's inner node; a leaf is True for good."""

    test: Node
    yes: Branch | bool
    no: Branch | bool


def tree_lines(tree: Branch | bool, lead: str = "", indent: str = "") -> list[str]:
    if isinstance(tree, bool):
        return [f"{indent}{lead}{'good' if tree else 'bad'}"]
    yes, no = tree_lines(tree.yes, "yes: ", indent + "  "), tree_lines(tree.no, "no: ", indent + "  ")
    return [f"{indent}{lead}{to_text(tree.test)}?", *yes, *no]


@dataclass(frozen=True)
class Learned(Alternative):
    """The recommended formula, with all that was found."""

    alternatives: tuple[Alternative, ...] = ()  # by size, or by rank for good runs only; includes the recommended one
    notes: tuple[str, ...] = ()
    minimal_among: str | None = None
    is_within_loss: bool = True
    is_cut_short: bool = False
    is_guess: bool = False  # no better than giving every trace the commoner label
    tree: Branch | bool | None = None


@dataclass(frozen=True)
class Progress:
    """The best formula so far. Its loss is the search's own, weighted figure."""

    formula: str
    size: int
    loss: float

    def __str__(self) -> str:
        return f"Best so far, {self.loss:.1%} wrong: {self.formula}"
