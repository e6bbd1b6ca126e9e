"""Cuts a sentence into its simplest statements, and says of each whether it is a condition or a demand."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

Role: TypeAlias = Literal["condition", "demand"]

MODALS = frozenset("shall must should will".split())
NEGATIONS = frozenset("not never no !=".split())
COPULAS = frozenset("is are be was has have goes go becomes become turns stays stay remains remain".split())
OPENERS = frozenset("whenever when if while once upon".split())
_STOPS = frozenset(", ; : . then".split())
_AMOUNTS = frozenset("more less fewer equal above below over under greater higher lower longer shorter minus".split())
# What follows these may stand anywhere in a formula, either way up.
_ASIDES = frozenset(
    "until after since before that which so because as where but nor neither none nothing ( ) during with from".split()
)


class Clause(NamedTuple):
    positions: range
    role: Role | None  # None if it cannot be told, or if a negation in an earlier one may reach it
    link: str  # the word before it
    has_verb: bool  # if not, it may be an item of a list


def clauses_of(texts: list[str]) -> Iterator[Clause]:
    cuts = [n for n in range(len(texts)) if _is_cut(n, texts)]
    role: Role | None = "demand"
    is_negated = had_verb = False
    earlier: set[str] = set()
    for before, end in zip([-1, *cuts], [*cuts, len(texts)], strict=True):
        link, own = texts[before] if before >= 0 else "", set(texts[before + 1 : end])
        if link in OPENERS:
            role = None if earlier and earlier <= NEGATIONS else "condition"  # "but not while"
        elif link in _ASIDES:
            role = None
        elif own & MODALS:
            role = "demand"
        elif link in _STOPS and own:
            # "When a, b and c, …" goes on, whereas the last stretch, or one after "then", is what is demanded.
            is_last = not {",", "then"} & set(texts[end:]) and not MODALS & set(texts[end:])
            role = "demand" if link != "," or role == "condition" and is_last else None
        has_verb = bool(own & (MODALS | COPULAS))
        is_reached = is_negated and link in ("and", "or", ",") and not (has_verb and had_verb)
        if own:
            yield Clause(range(before + 1, end), None if is_reached else role, link, has_verb)
            is_negated, had_verb, earlier = is_reached or bool(own & NEGATIONS), has_verb, own


def _is_cut(n: int, texts: list[str]) -> bool:
    """Not in "at or above", "5 or more", "between 2 and 5" or "shall then"."""
    following = texts[n + 1] if n + 1 < len(texts) else ""
    if texts[n] == "or":
        return following not in _AMOUNTS
    if texts[n] == "and":
        return "between" not in texts[max(n - 3, 0) : n]
    if texts[n] == "then":
        return MODALS.isdisjoint(texts[max(n - 1, 0) : n])
    return texts[n] in OPENERS or texts[n] in _STOPS or texts[n] in _ASIDES
