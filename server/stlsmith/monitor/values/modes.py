"""Mode words in formulas, matched with the text that a log holds."""

from __future__ import annotations

import difflib
import math
import re
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from stlsmith.errors import InputError
from stlsmith.traces.tables.cells import to_number, truth_of

if TYPE_CHECKING:
    from stlsmith.traces.trace import Trace

_SIMILARITY = 0.75
_MOST_COMPARED = 1000  # past this, a column holds free text


class ModeWord(NamedTuple):
    """A word that an undeclared signal was compared with, and what one log had to say to it."""

    signal: str
    word: str
    occurs: bool
    similar: str | None


def code_of(word: str, name: str, trace: Trace) -> float:
    """The number that stands for the word in a column, or -1 if it never occurs."""
    column, number = trace.column(name), to_number(word)
    if column.type == "bool":
        truth = truth_of(word)
        return -1.0 if truth is None else float(truth)
    if column.type == "real":
        if number is None and not all(map(math.isnan, column.values)):
            raise InputError(
                f"{trace.name}, column '{name}' holds numbers, but is compared with the text '{word}'. "
                f"Compare it with that value's number, or name the number: `const {word} = …`."
            )
        return -1.0 if number is None else number
    if number is not None and math.isfinite(number):
        if column.fault:
            raise InputError(f"{column.fault} If these are modes, declare them: `signal {name}: {{…}}`.")
        word = next((label for label in column.labels if to_number(label) == number), word)
    return float(column.labels.index(word)) if word in column.labels else -1.0


def check_spelling(word: str, name: str, trace: Trace) -> None:
    """Refuses a word that would differ from the column's values for a reason that nobody means."""
    column, number = trace.column(name), to_number(word)
    if column.type != "enum":
        return
    if number is not None and math.isfinite(number):
        if not column.has_declared_modes and all(to_number(label) is None for label in column.labels):
            raise InputError(
                f"{trace.name}, column '{name}' holds no number, only text such as {column.labels[0][:40]!r}, but is "
                f"compared with {word}. Write plain numbers in the log, or declare its modes: `signal {name}: {{…}}`."
            )
        return
    for label in column.labels:
        if label != word and _loosely(label) == _loosely(word):
            raise InputError(
                f"{trace.name}, column '{name}' holds {label!r}, which is nearly but not exactly {word!r}. "
                "Spell the value one way, wherever it is written."
            )


def look_for(word: str, name: str, trace: Trace) -> ModeWord:
    column = trace.column(name)
    if word in column.labels or to_number(word) is not None or column.type == "bool" and truth_of(word) is not None:
        return ModeWord(name, word, True, None)
    labels = {label.casefold(): label for label in column.labels[:_MOST_COMPARED]}
    # `Mode.FAULT` and `2: FAULT` hold the word whole.
    whole = re.compile(rf"(?<![^\W_]){re.escape(word.casefold())}(?![^\W_])")
    similar = [*filter(whole.search, labels), *difflib.get_close_matches(word.casefold(), labels, 1, _SIMILARITY)]
    return ModeWord(name, word, False, labels[similar[0]] if similar else None)


def unseen_words(words: Iterable[ModeWord]) -> dict[ModeWord, str]:
    """A warning for each word that occurs in no log, while a similar one does."""
    words = list(words)
    settled = {(each.signal, each.word) for each in words if each.occurs}
    warnings = {}
    for each in words:
        if each.similar and (each.signal, each.word) not in settled:
            settled.add((each.signal, each.word))
            warnings[each] = (
                f"{each.word!r} occurs in no log as a value of '{each.signal}', but {each.similar[:40]!r} does. "
                f"Correct the word, or declare the modes: `signal {each.signal}: {{…}}`."
            )
    return warnings


def _loosely(word: str) -> str:
    """Without what exporting can add to a word: case, terminal colours, quotes and a mark at the end."""
    plain = re.sub(r"\x1b\[[\d;]*m", "", unicodedata.normalize("NFKC", word))
    return plain.casefold().rstrip(".,;").strip("\"' ")
