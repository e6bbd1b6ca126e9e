"""Finds two conditions that the sentence joins with "or" and the formula with `and`, or the other way round."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from stlsmith.logic.tree import Connective, ConnectiveOp, Name, Node, Text, Unary, Wait, children, operands, walk
from stlsmith.translator.drift.assertions import Clause, Role
from stlsmith.translator.drift.pair import Pair

_TURNS_ROUND = re.compile(
    r"\b(?:unless|except|only|without|never|one of|prevent\w*|inhibit\w*|prohibit\w*|forbid\w*)\b"
)


def swapped_connectives(pair: Pair) -> Iterator[str]:
    if _TURNS_ROUND.search(pair.sentence):
        return
    for op, members, role in _chains(pair.formula, "demand"):
        names = [{_name(node) for node in walk(member) if isinstance(node, Name | Text)} for member in members]
        # What several members share, as in "in Idle and in Hold", lists cases.
        owners = {name: index for index, own in enumerate(names) for name in own}
        if len(owners) < sum(map(len, names)) and op == "or":
            continue
        owners = {name: index for name, index in owners.items() if sum(name in own for own in names) == 1}
        links = {}
        for one, other in pairwise(pair.clauses):
            first, second = _named(one, owners, pair)[-1:], _named(other, owners, pair)[:1]
            if first and second and owners[first[0]] != owners[second[0]] and one.role == other.role == role:
                links[other.link] = first[0], second[0]
        said = "or" if op == "and" else "and"
        if said in links and op not in links:
            joined = " and ".join(links[said])
            yield f'The sentence joins {joined} with "{said}", but the formula joins them with "{op}".'


def _chains(node: Node, role: Role) -> Iterator[tuple[ConnectiveOp, list[Node], Role]]:
    """Those that stand under no negation, and mix no other connective in."""
    match node:
        case Unary("not" | "fall") | Wait():
            return
        case Connective("and" | "or" as op):
            members = operands(op, node)
            if not any(isinstance(part, Connective) and part.op not in (op, "and") for part in walk(node)):
                yield op, members, role
            for member in members:
                yield from _chains(member, role)
        case Connective("->", left, right):
            yield from _chains(left, "condition")
            yield from _chains(right, role)
        case _:
            for child in children(node):
                yield from _chains(child, role)


def _named(clause: Clause, owners: dict[str, int], pair: Pair) -> list[str]:
    return [pair.anchors[n] for n in clause.positions if pair.anchors.get(n) in owners]


def _name(node: Name | Text) -> str:
    return node.name if isinstance(node, Name) else node.value
