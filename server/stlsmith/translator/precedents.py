"""Lets a document's accepted pairs correct the model with no training: a document repeats its own phrases."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from heapq import nlargest
from itertools import pairwise

from stlsmith.logic.declarations import Scope
from stlsmith.logic.tree import Node
from stlsmith.translator.english.sentence import MAX_CHARACTERS, Word
from stlsmith.translator.linking.entries import Entry, stem, terms_of
from stlsmith.translator.network.beam_search import Network
from stlsmith.translator.network.lessons import Lesson
from stlsmith.translator.network.prompt import MAX_TOKENS, Source, encode, read_source
from stlsmith.translator.network.targets import NoSourceError, slots_of, target_steps
from stlsmith.translator.translation import Precedent

_NEAREST = 3
_UNLIKE, _ALIKE = 0.5, 0.7  # shares of their words at which a precedent counts for nothing, and in full


def lessons_for(text: str, precedents: Sequence[Precedent], scope: Scope, network: Network) -> list[Lesson]:
    own = _terms(text)
    likeness = {each: len(own & _terms(each.english)) / (len(own | _terms(each.english)) or 1) for each in precedents}
    lessons = []
    for each in nlargest(_NEAREST, likeness, key=likeness.__getitem__):
        if likeness[each] > _UNLIKE and len(each.english) <= MAX_CHARACTERS:
            source = read_source(each.english, scope)
            if lesson := _lesson_of(tuple(source.words), tuple(source.entries), each.formula, network):
                lessons.append(lesson._replace(weight=min((likeness[each] - _UNLIKE) / (_ALIKE - _UNLIKE), 1)))
    return lessons


@lru_cache(maxsize=8192)
def _terms(text: str) -> frozenset[str]:
    """Its words, and its pairs of neighbouring words."""
    terms = list(map(stem, terms_of(text)))
    return frozenset([*terms, *map(" ".join, pairwise(terms))])


@lru_cache(maxsize=512)
def _lesson_of(words: tuple[Word, ...], entries: tuple[Entry, ...], formula: Node, network: Network) -> Lesson | None:
    source = Source(list(words), list(entries))
    try:
        steps = target_steps(formula, source)
        slots = slots_of(steps, source)
    except NoSourceError:
        return None
    encoded = encode(source, network.pieces)
    return network.follow(encoded, steps, slots, source.labels) if len(encoded.tokens) < MAX_TOKENS else None
