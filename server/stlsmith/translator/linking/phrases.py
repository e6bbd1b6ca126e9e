"""Finds where a sentence spells out a declaration's whole name or description, which tells near-synonyms apart."""

from __future__ import annotations

from typing import NamedTuple

from stlsmith.translator.english.sentence import Word
from stlsmith.translator.linking.entries import Entry, content_terms, likeness, word_terms

_ALIKE = 0.7


class Phrase(NamedTuple):
    entry: int
    words: tuple[int, ...]
    is_shadowed: bool = False  # it is part of a longer one, as "battery failure" is of "battery failure alarm"


def find_phrases(words: list[Word], entries: list[Entry]) -> list[Phrase]:
    spoken = [(n, term) for n, word in enumerate(words) for term in content_terms(word_terms(word))]
    found = {
        Phrase(n, tuple(dict.fromkeys(position for position, _ in spoken[start : start + len(terms)])))
        for n, entry in enumerate(entries)
        for terms in map(content_terms, (entry.name_terms, entry.about_terms))
        for start in range(len(spoken) - len(terms) + 1)
        if terms and _says(spoken[start : start + len(terms)], terms)
    }
    exact = {(n, (at,)) for n, entry in enumerate(entries) for at, word in enumerate(words) if word.text == entry.name}
    named = {at for _, (at,) in exact if len(word_terms(words[at])) > 1}

    def is_shadowed(phrase: Phrase) -> bool:
        if named.intersection(phrase.words) and phrase[:2] not in exact:
            return True
        return any(other.entry != phrase.entry and set(phrase.words) < set(other.words) for other in found)

    return sorted(phrase._replace(is_shadowed=is_shadowed(phrase)) for phrase in found)


def _says(stretch: list[tuple[int, str]], terms: list[str]) -> bool:
    """In any order, since "opens the valve" says "valve is open"."""
    if not any(likeness(stretch[0][1], term) >= _ALIKE for term in terms):
        return False
    alike = [[likeness(word, term) >= _ALIKE for term in terms] for _, word in stretch]
    return all(map(any, alike)) and all(map(any, zip(*alike, strict=True)))
