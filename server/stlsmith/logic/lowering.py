"""The logical and temporal operators in terms of five, with negation pushed inwards, for reasoning on formulas."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias, assert_never

from stlsmith.logic import tree
from stlsmith.logic.tree import Connective, Interval, Node, Unary, Wait, Window


class Signed(NamedTuple):
    """A condition, with the truth that it is to have."""

    node: Node
    is_true: bool

    def opposite(self) -> Signed:
        return Signed(self.node, not self.is_true)


class Junction(NamedTuple):
    is_all: bool  # or else any
    members: tuple[Signed, ...]


class Turn(NamedTuple):
    """The operand comes to hold now or, unless `is_true`, does not."""

    operand: Signed
    is_true: bool


class Step(NamedTuple):
    is_next: bool  # or else the previous row
    operand: Signed
    without_row: bool | None  # whether it holds if there is no such row; None for unknown


class Over(NamedTuple):
    is_every: bool  # or else at some moment
    is_past: bool
    interval: Interval | None
    operand: Signed


class Until(NamedTuple):
    """`held until goal` or `held since goal` has the truth that both operands are signed with."""

    is_past: bool
    interval: Interval | None
    held: Signed
    goal: Signed


Lowered: TypeAlias = Junction | Turn | Step | Over | Until | Signed  # a leaf stays as it is


def lowered(node: Node, is_true: bool) -> Lowered:
    """One level; the caller lowers the parts as it reaches them."""
    match node:
        case tree.Truth(value):
            return Junction(value == is_true, ())
        case Unary(op, operand):
            if op == "not":
                return lowered(operand, not is_true)
            if op in ("rise", "fall"):
                return Turn(Signed(operand, op == "rise"), is_true)
            return Step(op.endswith("next"), Signed(operand, is_true), not is_true if op.startswith("s_") else None)
        case Connective("<->", left, right):
            return lowered(Connective("and", Connective("->", left, right), Connective("->", right, left)), is_true)
        case Connective(op, left, right):
            return Junction((op == "and") == is_true, (Signed(left, is_true != (op == "->")), Signed(right, is_true)))
        case Window(op, operand, interval):
            return Over((op in tree.UNIVERSAL_OPS) == is_true, op in tree.PAST_OPS, interval, Signed(operand, is_true))
        case Wait("unless", left, right, interval):
            throughout = Window("always", left, interval and Interval(tree.Bound(0), interval.high))
            return lowered(Connective("or", Wait("until", left, right, interval), throughout), is_true)
        case Wait(op, left, right, interval):
            return Until(op == "since", interval, Signed(left, is_true), Signed(right, is_true))
        case tree.Call("if", (condition, *branches)):
            # Negation goes to the branches, so that an unknown condition leaves the whole unknown.
            first, second = (branch if is_true else Unary("not", branch) for branch in branches)
            return lowered(
                Connective("and", Connective("->", condition, first), Connective("or", condition, second)), True
            )
        case tree.Name() | tree.Compare() | tree.Shifted() | tree.Call() | tree.Hole():
            return Signed(node, is_true)
        case tree.Number() | tree.Text() | tree.Negate() | tree.Arithmetic():
            return Signed(node, is_true)  # no condition, which the checks report
    assert_never(node)
