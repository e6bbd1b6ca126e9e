"""The model's output language and the grammar that constrains it.

A formula is written in prefix order as keywords and pointers to items. Atoms name their subject first, so that polarity
is chosen knowing the signal: `always(x <= 5)` is ALWAYS x <= 5 STOP. Every finished sequence builds a tree.
"""

from __future__ import annotations

from enum import IntEnum
from functools import lru_cache
from typing import TypeAlias

KEYWORDS = (
    "START STOP DECLINE not rise next prev and or END -> <-> always eventually historically once until unless since "
    "UPTO RANGE FROM AT IS IS_NOT < <= == != >= > ALSO ELSE JOIN + - * / abs NEGATIVE ZERO PERCENT PERCENT_MORE "
    "PERCENT_LESS"
).split()
ACTION = {keyword: n for n, keyword in enumerate(KEYWORDS)}
FIRST_POINTER = len(KEYWORDS)
MAX_ACTIONS = 80

# Classes of item, as they appear in the grammar.
WORD, NAME, NUMBER, DURATION = "word", "name", "number", "duration"
BOOLEAN, MODE = "boolean", "mode"


class Slot(IntEnum):
    ROOT = 0
    STOP = 1
    FORMULA = 2
    MEMBERS = 3
    INTERVAL = 4
    BOUND = 5
    PREDICATE = 6
    COMPARISON = 7
    CHAIN = 8
    TERM = 9
    MORE_WORDS = 10
    WORD = 11
    NUMBER = 12
    POLARITY = 13
    EQUALITY = 14


Stack: TypeAlias = tuple[Slot, ...]  # the next slot comes first
Rules: TypeAlias = dict[str, Stack]

_TERM: Rules = {
    WORD: (Slot.MORE_WORDS,),
    **dict.fromkeys((NAME, NUMBER, DURATION, "ZERO"), ()),
    **dict.fromkeys("+-*/", (Slot.TERM, Slot.TERM)),
    **dict.fromkeys(("abs", "NEGATIVE"), (Slot.TERM,)),
    **dict.fromkeys(("PERCENT", "PERCENT_MORE", "PERCENT_LESS"), (Slot.NUMBER,)),
}
_COMPARISON: Rules = dict.fromkeys(("<", "<=", "==", "!=", ">=", ">"), (Slot.TERM, Slot.CHAIN))
_EQUALITY: Rules = {op: _COMPARISON[op] for op in ("==", "!=")}
_POLARITY: Rules = dict.fromkeys(("IS", "IS_NOT"), ())
_FORMULA: Rules = {
    **{start: (*rest, Slot.COMPARISON) for start, rest in _TERM.items() if start not in (NUMBER, DURATION, "ZERO")},
    WORD: (Slot.MORE_WORDS, Slot.PREDICATE),
    NAME: (Slot.PREDICATE,),
    BOOLEAN: (Slot.POLARITY,),
    MODE: (Slot.EQUALITY,),
    **dict.fromkeys(("not", "rise", "next", "prev"), (Slot.FORMULA,)),
    **dict.fromkeys(("and", "or"), (Slot.FORMULA, Slot.FORMULA, Slot.MEMBERS)),
    **dict.fromkeys(("->", "<->"), (Slot.FORMULA, Slot.FORMULA)),
    **dict.fromkeys(("always", "eventually", "historically", "once"), (Slot.INTERVAL, Slot.FORMULA)),
    **dict.fromkeys(("until", "unless", "since"), (Slot.INTERVAL, Slot.FORMULA, Slot.FORMULA)),
}
GRAMMAR: dict[Slot, Rules] = {
    Slot.ROOT: {"DECLINE": (), **{start: (*rest, Slot.STOP) for start, rest in _FORMULA.items()}},
    Slot.STOP: {"STOP": ()},
    Slot.FORMULA: _FORMULA,
    Slot.MEMBERS: {"END": (), **{start: (*rest, Slot.MEMBERS) for start, rest in _FORMULA.items()}},
    Slot.INTERVAL: {"RANGE": (Slot.BOUND, Slot.BOUND), **dict.fromkeys(("UPTO", "FROM", "AT"), (Slot.BOUND,))},
    Slot.BOUND: dict.fromkeys((WORD, NAME, NUMBER, DURATION), ()),
    Slot.PREDICATE: _POLARITY | _COMPARISON,
    Slot.POLARITY: _POLARITY | _EQUALITY,
    Slot.EQUALITY: _EQUALITY,
    Slot.COMPARISON: _COMPARISON,
    Slot.CHAIN: dict.fromkeys(("ALSO", "ELSE"), (Slot.COMPARISON,)),
    Slot.TERM: _TERM | dict.fromkeys((BOOLEAN, MODE), ()),
    Slot.MORE_WORDS: {"JOIN": (Slot.WORD, Slot.MORE_WORDS)},
    Slot.WORD: dict.fromkeys((WORD, NUMBER), ()),
    Slot.NUMBER: {NUMBER: ()},
}
_OPTIONAL = frozenset({Slot.INTERVAL, Slot.CHAIN, Slot.MORE_WORDS})
START: Stack = (Slot.ROOT,)


@lru_cache(maxsize=4096)
def successors(stack: Stack) -> Rules:
    """Each keyword or class of item that may come next, with the slots then left to fill."""
    options: Rules = {}
    for depth, slot in enumerate(stack):
        options = {symbol: (*pushed, *stack[depth + 1 :]) for symbol, pushed in GRAMMAR[slot].items()} | options
        if slot not in _OPTIONAL:
            break
    return options
