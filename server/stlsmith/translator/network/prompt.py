"""The model's input: a sentence, then the declarations that it may be about.

An *item* is something the model can point at: a word of the sentence, or an entry. Identifiers and numbers enter as
placeholders, so the model can copy them but never sees, or spells, their characters.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from stlsmith.logic.declarations import Scope
from stlsmith.translator.english.quantities import STEPS
from stlsmith.translator.english.sentence import Kind, Word, split_sentence
from stlsmith.translator.linking.entries import Entry, likeness, select_entries, word_terms
from stlsmith.translator.linking.phrases import Phrase, find_phrases
from stlsmith.translator.network.actions import KEYWORDS

MAX_TOKENS = 320
MAX_PIECES_PER_WORD = 3

Item: TypeAlias = Word | Entry
Pieces: TypeAlias = Callable[[str], list[int]]

# New features go last, so that an older model's are the first of them.
_FEATURES = (
    "none lower capitalised capitals identifier repeated number negative quantity percent duration steps mark "
    "real bool enum unknown value constant name about weak strong exact unspoken partly mostly fully "
    "names_real names_bool names_enum names_unknown names_value names_constant "
    "reference restated phrase shadowed sole rivalled phrase_start phrase_rest"
).split()
_FEATURE = {name: n for n, name in enumerate(_FEATURES)}
_MODE_TERMS = frozenset({"mode", "state", "phase", "gear", "stage"})
_PER_TIME = re.compile(r"(?:/| per )(?:[mµμun]?s|sec|min|h|hr|(?:milli|micro)?second|minute|hour|day)\b")
FEATURE_COUNT = len(_FEATURES)
FEATURES_PER_TOKEN = 6


@dataclass(frozen=True)
class Source:
    """A sentence with its candidate declarations."""

    words: list[Word]
    entries: list[Entry]

    @property
    def items(self) -> list[Item]:
        return [*self.words, *self.entries]

    @property
    def labels(self) -> list[Hashable]:
        """For each action, what it is called in any sentence. A word has no such name."""
        return [*KEYWORDS, *(None for _ in self.words), *((entry.owner, entry.name) for entry in self.entries)]

    @cached_property
    def phrases(self) -> list[Phrase]:
        return find_phrases(self.words, self.entries)

    @cached_property
    def links(self) -> NDArray[np.float32]:
        """[item, item]: how strongly a word suggests an entry."""
        return _link_matrix(self)


@dataclass(frozen=True)
class Encoded:
    tokens: NDArray[np.int64]  # [token]
    features: NDArray[np.int64]  # [token, FEATURES_PER_TOKEN]
    pooling: NDArray[np.float32]  # [item, token]: averages an item's tokens
    links: NDArray[np.float32]  # [item, item]


def pieces_of(tokenizer: Tokenizer) -> Pieces:
    @lru_cache(maxsize=65536)
    def pieces(text: str) -> list[int]:
        return tokenizer.encode(text, add_special_tokens=False).ids or pieces("[UNK]")

    return pieces


def read_source(sentence: str, scope: Scope) -> Source:
    words = split_sentence(sentence)
    return Source(words, select_entries(words, scope))


def encode(source: Source, pieces: Pieces) -> Encoded:
    words, entries, links = source.words, source.entries, source.links
    rows: list[tuple[int, int, list[str]]] = [(pieces("[CLS]")[0], -1, [])]  # token, item, features
    named = {entry.name.lower(): entry.kind for entry in entries}
    seen: set[str] = set()
    whole = [phrase for phrase in source.phrases if not phrase.is_shadowed]
    in_phrase = {n: "phrase_rest" if n > phrase.words[0] else "phrase_start" for phrase in whole for n in phrase.words}
    for item, word in enumerate(words):
        stand_in, features = _appearance(word)
        if word.text in seen and features[0] in ("identifier", "capitals"):
            features.append("repeated")
        seen.add(word.text)
        features.append(_strength(links[item].max(initial=0)))
        if word.text.lower() in named:
            features.append("names_" + named[word.text.lower()])
        elif word.kind is Kind.IDENTIFIER and _MODE_TERMS.intersection(word_terms(word)[-1:]):
            features.append("names_enum")  # so that "op_mode is OFF" is a comparison, and "fan_en is OFF" is not
        if item in in_phrase:
            features.append(in_phrase[item])
        rows += [(token, item, features) for token in pieces(stand_in)[:MAX_PIECES_PER_WORD]]
    rows.append((pieces("[SEP]")[0], -1, []))
    spoken = {term for word in words for term in word_terms(word)}
    for item, entry in enumerate(entries, len(words)):
        standing = _standing(item, source)
        rows += [(token, item, features + standing) for token, features in _entry_tokens(entry, spoken, pieces)]

    rows = rows[:MAX_TOKENS]
    features_array = np.zeros((len(rows), FEATURES_PER_TOKEN), np.int64)
    pooling = np.zeros((len(links), len(rows)), np.float32)
    for position, (_, item, features) in enumerate(rows):
        features_array[position, : len(features)] = [_FEATURE[feature] for feature in features]
        if item >= 0:
            pooling[item, position] = 1
    pooling /= np.maximum(pooling.sum(axis=1, keepdims=True), 1)
    # A word that suggests many entries says little about each.
    links = links / np.maximum(np.sqrt(links.sum(axis=1, keepdims=True)), 1)
    return Encoded(np.array([row[0] for row in rows], np.int64), features_array, pooling, links)


def _link_matrix(source: Source) -> NDArray[np.float32]:
    size = len(source.words) + len(source.entries)
    links = np.zeros((size, size), np.float32)
    for row, word in enumerate(source.words):
        terms = word_terms(word)
        for column, entry in enumerate(source.entries, len(source.words)):
            if word.text == entry.name:
                links[row, column] = 2
            elif word.unit and entry.unit and entry.kind != "constant" and not set(terms) & set(entry.terms):
                links[row, column] = 0.5 * _is_same_unit(word.unit, entry.unit)
            elif terms:
                links[row, column] = sum(max(likeness(t, term) for term in entry.terms) for t in terms) / len(terms)
    for phrase in source.phrases:
        if len(phrase.words) > 1 and not phrase.is_shadowed:
            links[list(phrase.words), len(source.words) + phrase.entry] = 2
    return links


def _standing(item: int, source: Source) -> list[str]:
    """How an entry fares against its rivals for the sentence's words."""
    own = [phrase for phrase in source.phrases if phrase.entry == item - len(source.words)]
    spelled = "none" if not own else "shadowed" if all(phrase.is_shadowed for phrase in own) else "phrase"
    suggesting = source.links[source.links[:, item] >= 0.6]
    is_sole = ((suggesting >= suggesting[:, item, None]).sum(axis=1) == 1).any()
    return [spelled, "sole" if is_sole else "rivalled" if len(suggesting) else "none"]


def _is_same_unit(spoken: str, declared: str) -> bool:
    first, second = (unit.replace("°", "deg").replace(" ", "").lower() for unit in (spoken, declared))
    return first == second or first[1:] == second or first == second[1:]


def _appearance(word: Word) -> tuple[str, list[str]]:
    if word.kind is Kind.MARK:
        return word.text, ["mark"]
    if word.kind is Kind.REFERENCE:
        return "§", ["mark", "reference"]
    if word.kind is Kind.IDENTIFIER:
        return "x", ["identifier"]
    if word.kind is Kind.WORD:
        return word.text, ["capitals" if word.text.isupper() else "capitalised" if word.text[0].isupper() else "lower"]
    if word.is_duration:
        own = word.text if word.may_be_prose else "seconds"
        return own, ["steps" if word.unit == STEPS else "duration"] + ["restated"] * word.is_restated
    features = ["percent" if word.unit == "%" else "quantity" if word.unit else "number"]
    features += ["negative"] * (word.value < 0) + ["restated"] * word.is_restated
    if word.may_be_prose or word.unit == "%":
        return word.text if word.may_be_prose else "%", features
    if word.unit and _PER_TIME.search(word.unit):
        return "10 / s", features  # a limit on a rate, unless the signal is itself one
    return "0" if word.value == 0 else "1" if word.value == 1 and not word.unit else "10", features


def _strength(strength: float) -> str:
    return "exact" if strength >= 1 else "strong" if strength >= 0.6 else "weak" if strength > 0 else "none"


def _entry_tokens(entry: Entry, spoken: set[str], pieces: Pieces) -> list[tuple[int, list[str]]]:
    strengths = {term: max((likeness(word, term) for word in spoken), default=0) for term in entry.terms}
    parts = [(part, terms) for part, terms in (("name", entry.name_terms), ("about", entry.about_terms)) if terms]
    share = max(sum(strengths[term] for term in terms) / len(terms) for _, terms in parts)
    coverage = "fully" if share > 0.9 else "mostly" if share > 0.55 else "partly" if share > 0 else "unspoken"
    tokens = [(pieces("," if entry.kind == "value" else ";")[0], [entry.kind, "mark", coverage])]
    # Words that name and description share are given once.
    if len(parts) == 2 and set(entry.name_terms) <= set(entry.about_terms):
        parts = parts[1:]
    for part, terms in parts:
        for term in terms:
            features = [entry.kind, part, coverage, _strength(strengths[term])]
            tokens += [(token, features) for token in pieces(term)[:MAX_PIECES_PER_WORD]]
    return tokens
