"""The shapes one edit away from a formula. Each comes with the places whose numbers are still to be found."""

from __future__ import annotations

from collections.abc import Iterator

from stlsmith.learner.light_terms import (
    ALWAYS,
    AND,
    ATOM,
    EVENTUALLY,
    OR,
    UNBOUNDED,
    UNTIL,
    Path,
    Term,
    atom,
    make,
    places,
    put,
)

Edit = tuple[Term, tuple[Path, ...]]
_WINDOWS = (EVENTUALLY, ALWAYS)
_DUAL = {EVENTUALLY: ALWAYS, ALWAYS: EVENTUALLY, AND: OR, OR: AND}


def shape(term: Term) -> tuple:
    """Equal for formulas that differ only in their numbers, or in the order or grouping of a chain."""
    if term.op in (AND, OR):
        members = [shape(operand) for operand in term.operands]
        return term.op, *sorted(
            part for member in members for part in (member[1:] if member[0] == term.op else [member])
        )
    return (ATOM, term.family) if term.op == ATOM else (term.op, *map(shape, term.operands))


def first_shapes(families: int) -> Iterator[Edit]:
    for family in range(families):
        for op in _WINDOWS:
            yield _all_new(make(op, atom(family)))
            yield _all_new(make(op, make(_DUAL[op], atom(family))))


def pair_shapes(families: list[int]) -> Iterator[Edit]:
    """Two atoms that say much together and may say nothing apart, so that no single edit leads to them."""
    for a in map(atom, families):
        for b in map(atom, families):
            yield _all_new(make(UNTIL, a, b))
            for outer, connective in ((ALWAYS, OR), (EVENTUALLY, AND)):
                for partner in (*([b] if a < b else []), make(EVENTUALLY, b), make(ALWAYS, b)):
                    yield _all_new(make(outer, make(connective, a, partner)))


def edits(term: Term, families: list[int], steps: int) -> Iterator[Edit]:
    yield from ((pruned, ()) for pruned in prunings(term, steps))
    parts = dict(places(term))
    for path, part in parts.items():
        above = [parts[path[:n]].op for n in range(len(path))]
        parent = above[-1] if above else None
        for new, fresh in (*_rewrites(part, parent), *_additions(part, parent, set(above) <= {AND, OR}, families)):
            yield put(term, path, new), tuple((*path, *place) for place in fresh)


def prunings(term: Term, steps: int) -> Iterator[Term]:
    """With one operator or operand fewer; two nested windows become one."""
    for path, part in places(term):
        yield from (put(term, path, operand) for operand in part.operands)
        if part.op == UNTIL:
            yield put(term, path, part._replace(op=EVENTUALLY, operands=part.operands[1:]))
        if part.op in _WINDOWS and (inner := part.operands[0]).op in _WINDOWS:
            ends = {"low": part.low + inner.low, "high": min(part.high + inner.high, UNBOUNDED)}
            if max(ends["low"], ends["high"] % UNBOUNDED) < steps:
                yield from (put(term, path, Term(op, inner.operands, **ends)) for op in _WINDOWS)


def _rewrites(part: Term, parent: int | None) -> Iterator[Edit]:
    if part.op in _DUAL:
        yield part._replace(op=_DUAL[part.op]), ((),)
    for op in _WINDOWS:
        if op not in (part.op, parent):
            yield Term(op, (part,), high=0), ((),)
    if part.op in (AND, OR):
        for a, b in (part.operands, part.operands[::-1]):
            if a.op in _WINDOWS:  # move the other side under the window, with and without its own
                for inner in (b, *(b.operands if b.op in _WINDOWS else ())):
                    yield a._replace(operands=(make(part.op, a.operands[0], inner),)), ((0, 1),)
            if a.op == ALWAYS and b.op == EVENTUALLY:
                yield b._replace(op=UNTIL, operands=(*a.operands, *b.operands)), ((),)
            if a.op == _DUAL[part.op]:
                for inner, outer in (a.operands, a.operands[::-1]):
                    yield make(a.op, make(part.op, inner, b), outer), ()


def _additions(part: Term, parent: int | None, is_outermost: bool, families: list[int]) -> Iterator[Edit]:
    for new in map(atom, families):
        if part.op == ATOM and new.family != part.family:
            yield new, ((),)
        for connective in (AND, OR):
            # `always(a and b)` says no more than two `always` side by side, which are tried anyway.
            is_split = (parent, connective) in ((ALWAYS, AND), (EVENTUALLY, OR))
            yield make(connective, part, new), ((1,),)
            for op in () if is_split else _WINDOWS:
                if part.op == ATOM and parent in _WINDOWS:  # what was asked throughout becomes a trigger's response
                    yield make(connective, Term(op, (part,), high=0), new), ((0,), (1,))
                yield make(connective, part, make(op, new)), ((1,), (1, 0))
                if is_outermost:
                    yield make(connective, part, make(op, make(_DUAL[op], new))), ((1,), (1, 0), (1, 0, 0))
        if part.op == EVENTUALLY:
            yield part._replace(op=UNTIL, operands=(new, *part.operands)), ((0,),)
        if part.op == ALWAYS:
            yield make(UNTIL, *part.operands, new), ((), (1,))


def _all_new(term: Term) -> Edit:
    return term, tuple(path for path, _ in places(term))
