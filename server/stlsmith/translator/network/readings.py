"""What the model makes of one text: its action sequences as formulas, with those of equal meaning merged."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace

from stlsmith.logic.declarations import Scope
from stlsmith.logic.tree import Node
from stlsmith.translator.english.sentence import Kind
from stlsmith.translator.equivalence import is_trivial, meaning
from stlsmith.translator.linking.entries import Entry
from stlsmith.translator.network.actions import ACTION
from stlsmith.translator.network.beam_search import Network
from stlsmith.translator.network.building import IllTypedError, build, symbols_of
from stlsmith.translator.network.grounding import Grounding, grounding
from stlsmith.translator.network.lessons import Lesson
from stlsmith.translator.network.prompt import MAX_TOKENS, Source, encode, read_source

_LEFT_OUT_PENALTY = 0.1
_DOUBT_PENALTY = 0.5


@dataclass
class Reading:
    formula: Node
    probability: float
    grounding: Grounding
    agreed: float = 0.0  # the lower of its probabilities on two views of the declarations

    @property
    def rank(self) -> float:
        found = self.grounding
        doubts = found.passed_over + found.is_guessed + found.is_invented
        return self.probability * _LEFT_OUT_PENALTY ** len(found.left_out) * _DOUBT_PENALTY**doubts


@dataclass
class Readings:
    source: Source
    best_first: list[Reading]
    declined: float  # the probability that it is no requirement on signals

    @property
    def is_declined(self) -> bool:
        return not self.best_first or self.declined > max(0.5, sum(each.probability for each in self.best_first))


def read_twice(text: str, scope: Scope, network: Network, lessons: list[Lesson]) -> Readings | None:
    """Again with only the declarations that the first readings use: a right one survives the change of company.

    None if the text is too long for the model.
    """
    source = read_source(text, scope)
    first = read(source, scope, network, lessons)
    if first is None or first.is_declined:
        return first
    items = source.items
    used = {item.name for each in first.best_first for n in each.grounding.used if isinstance(item := items[n], Entry)}
    fewer = [entry for entry in source.entries if entry.name in used or entry.owner in used]
    second = (
        read(Source(source.words, fewer), scope, network, lessons) if 0 < len(fewer) < len(source.entries) else first
    )
    assert second
    again = {meaning(reading.formula): reading.probability for reading in second.best_first}
    for reading in first.best_first:
        both = reading.probability, again.get(meaning(reading.formula), 0.0)
        reading.probability, reading.agreed = sum(both) / 2, min(both)
    first.best_first.sort(key=lambda reading: -reading.rank)
    return first


def read(source: Source, scope: Scope, network: Network, lessons: list[Lesson]) -> Readings | None:
    if not source.words:
        return Readings(source, [], 1.0)
    encoded = encode(source, network.pieces)
    if len(encoded.tokens) >= MAX_TOKENS:
        return None
    spelled = _without_opening_capital(source, network)
    declined = 0.0
    merged: dict[Hashable, Reading] = {}
    found = network.search(encoded, symbols_of(source), source.labels, lessons)
    for sequence in found.sequences:
        if sequence.actions == (ACTION["DECLINE"],):
            declined = math.exp(sequence.score)
            continue
        try:
            formula = build(sequence.actions, spelled, scope)
        except IllTypedError:
            continue
        if not is_trivial(formula):
            reading = Reading(formula, 0, grounding(sequence.actions, source, found.needed))
            merged.setdefault(meaning(formula), reading).probability += math.exp(sequence.score)
    return Readings(source, sorted(merged.values(), key=lambda reading: -reading.rank), declined)


def _without_opening_capital(source: Source, network: Network) -> Source:
    """In "Speed shall..." the name is `speed`. A word unknown to the tokenizer, such as Vout, stays as it is."""
    first, *rest = source.words
    is_english = first.kind is Kind.WORD and len(first.text) > 3 and len(network.pieces(first.text)) == 1
    if is_english and first.text.istitle():
        return replace(source, words=[replace(first, text=first.text.lower()), *rest])
    return source
