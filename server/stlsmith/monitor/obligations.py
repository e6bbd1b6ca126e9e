"""The parts of a formula that a verdict treats specially: top-level conjuncts, their bodies and their triggers."""

from __future__ import annotations

import math
from typing import NamedTuple

from stlsmith.logic.functions import function_of
from stlsmith.logic.sorts import sort_of
from stlsmith.logic.tree import (
    Call,
    Compare,
    Connective,
    Name,
    Node,
    Unary,
    Wait,
    Window,
    children,
    join,
    operands,
    walk,
)


class Obligation(NamedTuple):
    formula: Node
    body: Node | None = None  # of the outer unbounded `always`
    trigger: Node | None = None  # of the outer `always`, bounded or not


def split(formula: Node) -> list[Obligation]:
    """One obligation for each top-level conjunct of a formula whose `let`s are expanded."""
    return [_obligation(conjunct) for conjunct in operands("and", formula)]


def names_in(formula: Node) -> list[str]:
    return list(dict.fromkeys(node.name for node in walk(formula) if isinstance(node, Name)))


def is_temporal(formula: Node) -> bool:
    """A test on values is not, even if they are remembered or taken over a window."""
    if isinstance(formula, Window | Wait) or isinstance(formula, Unary) and formula.op not in ("not", "rise", "fall"):
        return True
    parts = children(formula)
    if isinstance(formula, Compare) or isinstance(formula, Call) and formula.function != "if":
        return isinstance(formula, Compare) and any(
            sort_of(part) == "condition" and is_temporal(part) for part in parts
        )
    return any(map(is_temporal, parts))


def looks_back(formula: Node) -> bool:
    """Whether any of its values may depend on earlier ones."""
    return any(map(reaches_back, walk(formula)))


def reaches_back(node: Node) -> bool:
    """Whether it is itself a function of earlier values."""
    return isinstance(node, Call) and function_of(node).reach != "now" or isinstance(node, Unary) and node.op == "prev"


def is_unbounded(node: Window | Wait | Call) -> bool:
    return node.interval is None or node.interval.high.value == math.inf


def _obligation(conjunct: Node) -> Obligation:
    if isinstance(conjunct, Window) and conjunct.op == "always":
        return Obligation(conjunct, conjunct.operand if is_unbounded(conjunct) else None, _trigger(conjunct.operand))
    return Obligation(conjunct)


def _trigger(body: Node) -> Node | None:
    if isinstance(body, Connective) and body.op == "->":
        return body.left
    members = operands("or", body)
    escapes = [member for member in members if not is_temporal(member)]
    return Unary("not", join("or", escapes)) if 0 < len(escapes) < len(members) else None
