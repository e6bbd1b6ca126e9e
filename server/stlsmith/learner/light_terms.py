"""The engines' light formulas: atoms are numbers in a sample's families, and windows count grid steps."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

ATOM, NOT, NEXT, EVENTUALLY, ALWAYS, AND, OR, IMPLIES, UNTIL = range(9)  # from AND on, they take two operands
TEMPORAL = (EVENTUALLY, ALWAYS, UNTIL)
UNBOUNDED = 1 << 30

Path = tuple[int, ...]


class Term(NamedTuple):
    op: int
    operands: tuple[Term, ...] = ()
    family: int = 0
    threshold: float = 0.5
    low: int = 0
    high: int = UNBOUNDED


def atom(family: int, threshold: float = 0.5) -> Term:
    return Term(ATOM, family=family, threshold=threshold)


def make(op: int, *operands: Term) -> Term:
    return Term(op, operands)


def places(term: Term, path: Path = ()) -> Iterator[tuple[Path, Term]]:
    """Every occurrence of a subterm, operands before their operator."""
    for side, operand in enumerate(term.operands):
        yield from places(operand, (*path, side))
    yield path, term


def node_count(term: Term) -> int:
    """Unlike a formula's size, this counts a shared part each time."""
    return 1 + sum(map(node_count, term.operands))


def put(term: Term, path: Path, new: Term) -> Term:
    if not path:
        return new
    operands = list(term.operands)
    operands[path[0]] = put(operands[path[0]], path[1:], new)
    return term._replace(operands=tuple(operands))


def boolean_parts(term: Term) -> list[Term]:
    """What the outermost connectives combine."""
    if term.op in (NOT, AND, OR, IMPLIES):
        return [part for operand in term.operands for part in boolean_parts(operand)]
    return [term]
