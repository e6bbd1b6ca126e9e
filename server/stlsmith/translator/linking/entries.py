"""Picks the few declarations that a sentence may be about, and which of its words suggest each."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Literal, TypeAlias

from stlsmith.logic.declarations import Constant, Scope, Signal
from stlsmith.translator.english.sentence import Kind, Word

MAX_ENTRIES = 12
MAX_VALUES = 8
MAX_ABOUT_WORDS = 12

EntryKind: TypeAlias = Literal["real", "bool", "enum", "unknown", "value", "constant"]


@dataclass(frozen=True, slots=True)
class Entry:
    """A declared name as the model sees it."""

    name: str
    kind: EntryKind
    name_terms: tuple[str, ...]
    about_terms: tuple[str, ...] = ()
    unit: str | None = None
    owner: str | None = None  # the signal that a mode value belongs to

    @property
    def terms(self) -> tuple[str, ...]:
        return self.name_terms + self.about_terms


_TERM = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_FILLER = frozenset(
    "the a an is are be been being of to in at and or if when while shall must should will has have for within than "
    "it its by with as that then not no".split()
)
_SUFFIX = re.compile(r"(?<=...)(?:ations?|ions?|ments?|ing|ed|es|s|al|y)$")


def terms_of(text: str) -> tuple[str, ...]:
    return tuple(term.lower() for term in _TERM.findall(text))


def content_terms(terms: Iterable[str]) -> list[str]:
    return [term for term in terms if term not in _FILLER]


@lru_cache(maxsize=65536)
def stem(term: str) -> str:
    return re.sub(r"(?<=..)(?:e|(?<=(.))\1)$", "", _SUFFIX.sub("", term))


@lru_cache(maxsize=262144)
def likeness(word: str, term: str) -> float:
    """How strongly a sentence's word suggests a declaration's term: the same, abbreviated, or mistyped."""
    if word in _FILLER or term in _FILLER:
        return 0.0
    if word == term or stem(word) == stem(term):
        return 1.0
    if min(len(word), len(term)) < 3 or term.isdigit():
        return 0.0
    if word.startswith(stem(term)) or (len(word) > 3 and term.startswith(stem(word))):
        return 0.7
    if word.endswith(term) and len(term) > 3 or stem(word).endswith(stem(term)) and len(stem(term)) > 3:
        return 0.6  # "disconnected", "overpressure"
    if word[0] != term[0]:
        return 0.6 if len(word) > 3 and term.endswith(word) else 0.0
    if len(word) > 4 and abs(len(word) - len(term)) < 2 and _is_one_slip(word, term):
        return 0.7
    return 0.4 if _is_subsequence(term, word) and len(term) < 6 else 0.0


def _is_subsequence(short: str, long: str) -> bool:
    letters = iter(long)
    return all(letter in letters for letter in short)


def _is_one_slip(first: str, second: str) -> bool:
    shortened = {first[:n] + first[n + 1 :] for n in range(len(first) + 1)}
    return any(second[:n] + second[n + 1 :] in shortened for n in range(len(second) + 1))


def word_terms(word: Word) -> tuple[str, ...]:
    if word.kind is Kind.MARK:
        return ()
    if word.unit:  # "the 60 s timer" suggests `timer_60s`
        return (str(int(word.value)),) if word.value > 2 and word.value % 1 == 0 else ()
    return terms_of(word.text) if word.kind is Kind.IDENTIFIER else (word.text.lower(),)


def select_entries(words: list[Word], scope: Scope) -> list[Entry]:
    """The likeliest declarations in the file's order, each mode followed by its values."""
    declared = _declarations(scope)
    chosen = range(len(declared)) if len(declared) <= MAX_ENTRIES else sorted(_index(declared).search(words))
    entries = []
    for declaration in (declared[n] for n in chosen):
        entries.append(_entry(declaration))
        entries.extend(_likeliest_values(declaration, words))
    return entries


def ranked_names(words: list[Word], scope: Scope) -> list[str]:
    """The likeliest declarations, the best first."""
    declared = _declarations(scope)
    return [declared[n].name for n in _index(declared).search(words)]


def _declarations(scope: Scope) -> tuple[Signal | Constant, ...]:
    return (*scope.signals.values(), *scope.constants.values(), *(Signal(name, "bool") for name in scope.lets))


@lru_cache(maxsize=16384)
def _entry(declaration: Signal | Constant) -> Entry:
    name_terms = terms_of(declaration.name)[:MAX_ABOUT_WORDS] or ("x",)
    if isinstance(declaration, Constant):
        return Entry(declaration.name, "constant", name_terms, unit=declaration.unit)
    about = tuple(term for term in terms_of(declaration.about) if term not in ("the", "a", "an"))[:MAX_ABOUT_WORDS]
    return Entry(declaration.name, declaration.type or "unknown", name_terms, about, declaration.unit)


def _values(declaration: Signal | Constant) -> list[Entry]:
    values = declaration.values if isinstance(declaration, Signal) else ()
    return [Entry(value, "value", terms_of(value)[:6] or ("x",), owner=declaration.name) for value in values]


def _likeliest_values(declaration: Signal | Constant, words: list[Word]) -> list[Entry]:
    values = _values(declaration)
    if len(values) <= MAX_VALUES:
        return values
    spoken = {term for word in words for term in word_terms(word)}

    def support(value: Entry) -> float:
        return sum(max((likeness(word, term) for word in spoken), default=0) for term in value.terms) / len(value.terms)

    return sorted(values, key=support, reverse=True)[:MAX_VALUES]


class _Index:
    """Inverted index over a large scope's terms."""

    def __init__(self, declared: tuple[Signal | Constant, ...]) -> None:
        self.declared = declared
        self.by_name = {declaration.name.lower(): n for n, declaration in enumerate(declared)}
        self.postings: dict[str, list[int]] = defaultdict(list)
        self.by_unit: dict[str | None, list[int]] = defaultdict(list)
        for n, declaration in enumerate(declared):
            self.by_unit[declaration.unit].append(n)
            for term in {term for entry in (_entry(declaration), *_values(declaration)) for term in entry.terms}:
                self.postings[term].append(n)
        # A term that a word can suggest shares its first letter or its last three.
        self.neighbours: dict[str, list[str]] = defaultdict(list)
        for term in self.postings:
            for key in {term[0], "-" + stem(term)[-3:]}:
                self.neighbours[key].append(term)

    def search(self, words: list[Word]) -> list[int]:
        spoken = [(position, term) for position, word in enumerate(words) for term in word_terms(word)]
        hits: dict[int, dict[int, float]] = defaultdict(dict)  # declaration -> word position -> weight
        matched: set[str] = set()
        for position, word in spoken:
            for term in {*self.neighbours.get(word[0], ()), *self.neighbours.get("-" + stem(word)[-3:], ())}:
                if strength := likeness(word, term):
                    matched.add(term)
                    weight = strength * math.log(2 + len(self.declared) / len(self.postings[term]))
                    for n in self.postings[term]:
                        hits[n][position] = max(weight, hits[n].get(position, 0.0))
        chosen = list(dict.fromkeys(self.by_name[text] for w in words if (text := w.text.lower()) in self.by_name))
        share = {n: self._share_spoken(n, matched) for n in hits}
        shortlist = sorted(hits, key=lambda n: -share[n] * sum(hits[n].values()))[:200]
        # Each pick discounts its words, so that one phrase with many near matches cannot crowd out the others.
        discount: dict[int, float] = defaultdict(lambda: 1.0)
        while len(chosen) < MAX_ENTRIES and (left := [n for n in shortlist if n not in chosen]):
            best = max(left, key=lambda n: share[n] * sum(w * discount[at] for at, w in hits[n].items()))
            chosen.append(best)
            for position in hits[best]:
                discount[position] *= 0.6
        # Spare places go first to signals in a unit that the sentence uses: "above 30 km/h" names no signal.
        spare = chain(*(self.by_unit.get(word.unit, ()) for word in words if word.unit), range(len(self.declared)))
        for n in spare:
            if len(chosen) >= MAX_ENTRIES:
                break
            if n not in chosen:
                chosen.append(n)
        return chosen

    def _share_spoken(self, n: int, matched: set[str]) -> float:
        entry = _entry(self.declared[n])
        parts = [content_terms(terms) for terms in (entry.name_terms, entry.about_terms)]
        parts += [[*value.terms, "mode"] for value in _values(self.declared[n])]
        return 0.2 + max((sum(term in matched for term in part) / len(part) for part in parts if part), default=0) ** 2


_index = lru_cache(maxsize=4)(_Index)
