"""The model's output language and the grammar that constrains it.

A formula is written in prefix order as keywords and pointers to items. Atoms name their subject first, so that polarity
is chosen knowing the signal: `always(x <= 5)` is ALWAYS x <= 5 STOP. Every finished sequence builds a tree.
"""

from __future__ import annotations

from enum import IntEnum
from functools import lru_cache
from typing import TypeAlias

ONE_VALUE = ("rate", "age", "sqrt", "round", "floor", "ceil", "sign", "sin", "cos", "tan", "exp", "ln", "log10")
TWO_VALUES = {"LESSER": "min", "GREATER": "max"}
OVER_VALUES = ("mean", "rms", "integral", "min", "max")
OVER_CONDITIONS = ("duration", "count")
UNSPOKEN = {"ZERO": 0, "ONE": 1, "TWO": 2}  # as in "positive", "is incremented" and "squared"

# New keywords and slots go last, so that an older model's are the first of them.
KEYWORDS = (
    "START STOP DECLINE not rise next prev and or END -> <-> always eventually historically once until unless since "
    "UPTO RANGE FROM AT IS IS_NOT < <= == != >= > ALSO ELSE JOIN + - * / abs NEGATIVE ZERO PERCENT PERCENT_MORE "
    "PERCENT_LESS ONE TWO HOLE % ^ PREVIOUS changed bit at SINCE"
).split() + [*ONE_VALUE, *TWO_VALUES, *OVER_VALUES, *OVER_CONDITIONS]
ACTION = {keyword: n for n, keyword in enumerate(KEYWORDS)}
FIRST_POINTER = len(KEYWORDS)
MAX_ACTIONS = 80

# Classes of item, as they appear in the grammar.
WORD, NAME, NUMBER, DURATION = "word", "name", "number", "time"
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
    REACH = 15


Stack: TypeAlias = tuple[Slot, ...]  # the next slot comes first
Rules: TypeAlias = dict[str, Stack]

_TERM: Rules = {
    WORD: (Slot.MORE_WORDS,),
    **dict.fromkeys((NAME, NUMBER, DURATION, *UNSPOKEN, "HOLE"), ()),
    **dict.fromkeys((*"+-*/%^", *TWO_VALUES), (Slot.TERM, Slot.TERM)),
    **dict.fromkeys(("abs", "NEGATIVE", "PREVIOUS", *ONE_VALUE), (Slot.TERM,)),
    **dict.fromkeys(OVER_VALUES, (Slot.REACH, Slot.TERM)),
    **dict.fromkeys(OVER_CONDITIONS, (Slot.REACH, Slot.FORMULA)),
    "at": (Slot.FORMULA, Slot.TERM),
    **dict.fromkeys(("PERCENT", "PERCENT_MORE", "PERCENT_LESS"), (Slot.NUMBER,)),
}
_COMPARISON: Rules = dict.fromkeys(("<", "<=", "==", "!=", ">=", ">"), (Slot.TERM, Slot.CHAIN))
_EQUALITY: Rules = {op: _COMPARISON[op] for op in ("==", "!=")}
_POLARITY: Rules = dict.fromkeys(("IS", "IS_NOT"), ())
_NO_SUBJECT = (NUMBER, DURATION, *UNSPOKEN, "HOLE")
_FORMULA: Rules = {
    **{start: (*rest, Slot.COMPARISON) for start, rest in _TERM.items() if start not in _NO_SUBJECT},
    "changed": (Slot.TERM,),
    "bit": (Slot.TERM, Slot.TERM),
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
    Slot.REACH: {"UPTO": (Slot.BOUND,), "SINCE": (Slot.FORMULA,)},
    Slot.BOUND: dict.fromkeys((WORD, NAME, NUMBER, DURATION, "ONE", "TWO", "HOLE"), ()),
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
_OPTIONAL = frozenset({Slot.INTERVAL, Slot.REACH, Slot.CHAIN, Slot.MORE_WORDS})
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
