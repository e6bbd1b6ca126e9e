"""Checks a reading against its sentence: what it leaves out, and what it has no source for."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stlsmith.translator.english.quantities import STEPS
from stlsmith.translator.english.sentence import Kind, Word
from stlsmith.translator.linking.entries import Entry, content_terms, likeness, word_terms
from stlsmith.translator.network.actions import FIRST_POINTER
from stlsmith.translator.network.prompt import Source

_STRONG = 0.6


@dataclass(frozen=True)
class Grounding:
    left_out: tuple[Word, ...]  # numbers and identifiers of the sentence that the formula does not use
    passed_over: int  # declarations that the sentence spells out but the formula does not use
    is_guessed: bool  # it uses a declaration that no word of the sentence suggests
    is_invented: bool  # it makes a name out of plain words although signals are declared
    dissent: float  # the encoder's own probability that some declaration is wrongly in or out of the formula
    used: tuple[int, ...]  # the items that it points at

    @property
    def left_out_quantities(self) -> list[Word]:
        # One or two steps may have become `next` or `prev`.
        return [word for word in self.left_out if word.unit and not (word.unit == STEPS and word.value <= 2)]


def grounding(actions: Sequence[int], source: Source, needed: NDArray[np.float32] | None) -> Grounding:
    items, links, declared = source.items, source.links, {entry.name for entry in source.entries}
    used = sorted({action - FIRST_POINTER for action in actions if action >= FIRST_POINTER})
    copied = {_identity(item) for n in used if isinstance(item := items[n], Word)}
    copied |= {_identity(source.words[n - 2]) for n in used if isinstance(item := items[n], Word) and item.is_restated}
    entries = [n for n in used if isinstance(items[n], Entry)]
    counts = {n - 1 for n, word in enumerate(source.words) if word.text == "times"}
    left_out = [
        word
        for n, word in enumerate(source.words)
        if word.kind in (Kind.NUMBER, Kind.IDENTIFIER)
        and _identity(word) not in copied
        and not (
            (word.may_be_prose and n not in counts)
            or word.is_label
            or word.is_restated
            or (word.kind is Kind.NUMBER and word.value == 0)
        )
        and (word.unit or not links[n, entries].any())
    ]
    signals = [n for n in entries if not _needs_no_mention(items[n])]
    is_invented = bool(declared) and any(
        isinstance(item := items[n], Word) and item.kind is Kind.WORD and item.text not in declared for n in used
    )
    is_guessed = any(not links[:, n].any() for n in signals)
    passed_over, dissent = _passed_over(source, links, used), _dissent(needed, used, len(source.words))
    return Grounding(tuple(left_out), passed_over, is_guessed, is_invented, dissent, tuple(used))


def _dissent(needed: NDArray[np.float32] | None, used: list[int], words: int) -> float:
    if needed is None:
        return 0.0
    signs = np.full(len(needed), -1.0)
    signs[used] = 1
    return 1 - math.exp(-np.logaddexp(0, -signs * needed)[words:].sum())


def _passed_over(source: Source, links: NDArray[np.float32], used: list[int]) -> int:
    count = len(source.words)
    explained = links[:count, [n for n in used if n >= count]].max(axis=1, initial=0) >= _STRONG
    explained[[n for n in used if n < count]] = True
    spoken = {term for word in source.words for term in word_terms(word)}

    def is_spelled_out(terms: tuple[str, ...]) -> bool:
        content = content_terms(terms)
        return bool(content) and all(any(likeness(word, term) >= _STRONG for word in spoken) for term in content)

    return sum(
        n not in used
        and (is_spelled_out(entry.name_terms) or is_spelled_out(entry.about_terms))
        and (entry.kind not in ("value", "enum") or entry.name_terms not in (("on",), ("off",), ("mode",), ("state",)))
        and bool(((links[:count, n] >= _STRONG) & ~explained).any())
        for n, entry in enumerate(source.entries, count)
    )


def _identity(word: Word) -> object:
    return (abs(word.value), word.is_duration) if word.kind is Kind.NUMBER else word.text


def _needs_no_mention(item: Word | Entry) -> bool:
    return isinstance(item, Entry) and item.kind == "enum"  # naming one of its values is enough
