"""Splits a sentence into the words that a formula can copy. Training and the runtime share it."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, replace
from enum import Enum

from stlsmith.logic.tree import SECONDS_PER_UNIT
from stlsmith.translator.english.quantities import STEPS, read_quantity

MAX_CHARACTERS = 1000


class Kind(Enum):
    WORD = "word"
    IDENTIFIER = "identifier"  # cannot be English: has an underscore, a digit, a dot or camel case
    NUMBER = "number"
    MARK = "mark"
    REFERENCE = "reference"  # the number of a clause, table or requirement


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    kind: Kind
    value: float = 0.0
    unit: str | None = None
    is_label: bool = False  # a number that names a thing, as in "the 3.3 V rail"
    is_restated: bool = False  # the second of "7 °C (45 °F)"

    @property
    def is_duration(self) -> bool:
        return self.unit in SECONDS_PER_UNIT or self.unit == STEPS

    @property
    def may_be_prose(self) -> bool:
        """A number word that is often not a number: "one of", "the second pump", "half open"."""
        return self.kind is Kind.NUMBER and self.text.isalpha() and self.text.lower() in _PROSE_NUMBERS


_PROSE_NUMBERS = frozenset("zero one two three half quarter tenth twice double triple second minute hour day".split())
_SPELLINGS = {
    "’": "'", "≤": "<=", "≥": ">=", "≠": "!=", "+/-": "±", "+/−": "±", "+-": "±", "×": "*", "−": "-", "–": "-",
    "—": "-", "→": "->", "=>": "->", "&&": "and", "&": "and", "||": "or", "…": "..", "...": "..",
    "<=>": "iff", "<->": "iff", "↔": "iff", "==>": "->", "-->": "->", "¬": "not", "∧": "and", "∨": "or", "/=": "!=",
}  # fmt: skip
_CONTRACTIONS = {"can't": "can", "cannot": "can", "won't": "will", "shan't": "shall"}
_PIECE = re.compile(
    r"`+(?P<quoted>(?![-+]?[\d.]+`|\d*'[bhd]|0x)[^`<>=&|!]+)`+"
    r"|(?P<bang>[!~](?=[\w(]))"
    r"|(?P<abbreviation>(?:e\.g|i\.e)\.)"
    r"|(?P<negated>[A-Za-z]+n['’]t\b|[Cc]annot\b)"
    r"|(?P<possessive>(?<=\w)['’]s\b)"
    r"|(?P<name>\w+(?:\.[^\W\d]\w*)*(?:\[\d+\])?)"
    r"|(?P<mark>\+/[-−]|\+-|<[-=]>|==>|-->|/=|<=|>=|==|!=|->|=>|&&|\|\||\.{2,3}|\S)"
)
_REFERENCE = re.compile(
    r"(?:[A-Z]{0,3}\d+(?:\.\d+){2,}|[A-Z]\d+\.\d+|[A-Z][A-Z\d]*(?:-[A-Z\d]+)+-\d+|[A-Z][A-Z\d]+-\d\d+|"
    r"\d+(?:\.\d+)*(?=\([a-z\d]{1,3}\)))(?:\.\d+)*[a-z]?(?:\([a-z\d]{1,4}\))*(?!\w)"
)
_CITED = re.compile(r"[A-Z]?\d+(?:[-.]\d+)*[a-z]?(?:\([a-z\d]{1,4}\))*(?!\w)")
_CITING = re.compile(
    r"(?:sub)?(?:section|paragraph|clause)s?|tables?|figures?|chapter|annex|appendix|article|rule|see|§|iso|iec|en|#"
)
_OPENING_NUMBER = re.compile(r"\d+(?:\.\d+)+(?= [A-Z][a-z ])|[A-Z]+-\d+\b(?= [A-Z])")
_MARKUP = re.compile(
    r"\\[A-Za-z]+(?=\{)|:[a-z]+:(?=`)|\*\*|(?<!\S)\*(?=[A-Za-z][^*]*\w\*(?!\w))|(?<=\w)\*(?=[ .,;:]|$)|\$"
)
_IDENTIFIER = re.compile(r"[_\d.\[]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[^\x00-\x7f]")
_PAIR_IN_BRACKETS = re.compile(r"(?<=[\[(])([-−]?[\d.]+),(?=[-−]?[\d.]+[\])])")
_LABELLED = re.compile(r" (?:rail|bus|supply|line|battery|net|system|input|output|regulator|clock|band|link)\b")
_LIST_LINKS = frozenset({"to", "-", "..", ",", "or", "±", "through"})
_IGNORED_MARKS = frozenset("\"'“”‘`{}\\")


def split_sentence(sentence: str) -> list[Word]:
    text = _PAIR_IN_BRACKETS.sub(r"\1, ", " ".join(unicodedata.normalize("NFC", sentence).split()))
    text = _MARKUP.sub("", text)
    words: list[Word] = []
    position = 0
    while piece := _PIECE.search(text, position):
        start = piece.start()
        if reference := _reference_at(text, start, words):
            words.append(Word(reference[0], Kind.REFERENCE))
            position = reference.end()
        elif not _is_operator(piece, words) and (quantity := read_quantity(text, start)):
            is_label = bool(_LABELLED.match(text, quantity.end))
            words.append(Word(text[start : quantity.end], Kind.NUMBER, quantity.value, quantity.unit, is_label))
            position = quantity.end
        else:
            words.extend(_words_of(piece))
            position = piece.end()
    return _mark_restated(_share_units(words))


def _reference_at(text: str, start: int, before: list[Word]) -> re.Match[str] | None:
    if not before:
        return _REFERENCE.match(text, start) or _OPENING_NUMBER.match(text, start)
    return _REFERENCE.match(text, start) or _CITING.fullmatch(before[-1].text.lower()) and _CITED.match(text, start)


def _is_operator(piece: re.Match[str], before: list[Word]) -> bool:
    """In "T_set minus 2" and "T_set +2" the sign is an operator; in "above minus 2" it is part of the number."""
    if piece[0].lower() not in ("minus", "+") or not before or before[-1].kind is Kind.MARK and before[-1].text != ")":
        return False
    return before[-1].text.lower() not in "above below than to and of at is be under over from between exceed".split()


def _words_of(piece: re.Match[str]) -> list[Word]:
    text = piece[0].replace("’", "'")
    match piece.lastgroup:
        case "quoted":
            return [Word(piece["quoted"], Kind.IDENTIFIER)]
        case "bang":
            return [Word("not", Kind.MARK)]
        case "negated":
            return [Word(_CONTRACTIONS.get(text.lower(), text[:-3]), Kind.WORD), Word("not", Kind.WORD)]
        case "name":
            return [Word(text, Kind.IDENTIFIER if _IDENTIFIER.search(text) else Kind.WORD)]
    return [] if text in _IGNORED_MARKS else [Word(_SPELLINGS.get(text, text), Kind.MARK)]


def _mark_restated(words: list[Word]) -> list[Word]:
    for index in range(len(words) - 3):
        first, opening, second, closing = words[index : index + 4]
        if (opening.text, closing.text) == ("(", ")") and first.unit and second.unit not in (None, first.unit):
            words[index + 2] = replace(second, is_restated=True)
    return words


def _share_units(words: list[Word]) -> list[Word]:
    """In "between 2 and 5 s" and "2-5 s" the one unit serves both numbers."""
    for index in range(len(words) - 3, -1, -1):
        first, link, second = words[index : index + 3]
        if first.kind is not Kind.NUMBER or first.unit or second.kind is not Kind.NUMBER:
            continue
        opener = words[index - 1].text.lower() if index else ""
        if link.text == "and":
            is_pair = opener in ("between", "within", "of", "range")
        elif link.text == ",":
            is_pair = opener in ("[", "(")
        else:
            is_pair = link.text in _LIST_LINKS and not (link.text == "±" and second.unit == "%")
        if is_pair:
            words[index] = replace(first, unit=second.unit)
    return words
