"""The parts of a formula that a verdict treats specially: top-level conjuncts, their bodies and their triggers."""

from __future__ import annotations

import math
from typing import NamedTuple

from stlsmith.logic.tree import Connective, Name, Node, Unary, Wait, Window, join, operands, walk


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
    return any(
        isinstance(node, Window | Wait) or isinstance(node, Unary) and node.op not in ("not", "rise", "fall")
        for node in walk(formula)
    )


def is_unbounded(node: Window | Wait) -> bool:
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
