"""From a sentence to ranked suggestions: decode, merge equal meanings, check, convert units, calibrate."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Scope
from stlsmith.logic.tree import Node, Wait, map_children
from stlsmith.translator.actions import ACTION
from stlsmith.translator.builder import IllTypedError, build, symbols_of
from stlsmith.translator.conversion import Converter
from stlsmith.translator.encoding import MAX_TOKENS, Source, encode, read_source
from stlsmith.translator.equivalence import is_trivial, meaning
from stlsmith.translator.evidence import Grounding, confidence, features, grounding
from stlsmith.translator.network import Network
from stlsmith.translator.sentence import MAX_CHARACTERS, Kind
from stlsmith.translator.translation import Candidate, Translation
from stlsmith.translator.vagueness import vagueness_hint

MAX_CANDIDATES = 3
_LEFT_OUT_PENALTY = 0.05
_DOUBT_PENALTY = 0.25
_HOPELESS = 0.01
_CLOSE_CALL = 0.05
_WEAK_UNTIL_SHARE = 0.2


@dataclass
class Reading:
    formula: Node
    probability: float
    grounding: Grounding

    @property
    def rank(self) -> float:
        found = self.grounding
        doubts = found.passed_over + found.is_guessed + found.is_invented
        return self.probability * _LEFT_OUT_PENALTY ** len(found.left_out) * _DOUBT_PENALTY**doubts


def translate(sentence: str, scope: Scope, network: Network) -> Translation:
    if len(sentence) > MAX_CHARACTERS:
        return _too_long()
    source = read_source(sentence, scope)
    decoded = decode(source, scope, network)
    if decoded is None:
        return _too_long()
    readings, declined = decoded
    if max(declined, _HOPELESS) > sum(reading.probability for reading in readings):
        hint = vagueness_hint(sentence)
        return Translation(problem="vague", hint=hint) if hint else Translation(problem="other")
    if left_out := readings[0].grounding.left_out_quantities:
        hint = f'No formula was found that uses "{left_out[0].text}". Split or reword the requirement.'
        return Translation(problem="vague", hint=hint)

    candidates: list[Candidate] = []
    undeclared_units: dict[str, str] = {}
    mismatch = None
    for reading in _with_weak_until(readings):
        converter = Converter(source.words, scope)
        try:
            formula = converter.formula(reading.formula)
        except InputError as error:
            mismatch = mismatch or str(error)
            continue
        # A unit may settle a close call between two signals, but never overrules a clear reading.
        if mismatch and not candidates and reading.rank < _CLOSE_CALL * readings[0].rank:
            break
        sureness = confidence(features(reading.probability, reading.grounding, source), network.calibration)
        if candidates:
            sureness = min(sureness, candidates[-1].confidence, round(1 - sum(c.confidence for c in candidates), 4))
        else:
            undeclared_units = converter.undeclared_units
        candidates.append(Candidate(formula, sureness))
        if len(candidates) == MAX_CANDIDATES:
            break
    if not candidates:
        return Translation(problem="unit", hint=mismatch)
    return Translation(tuple(candidates), undeclared_units=undeclared_units)


def decode(source: Source, scope: Scope, network: Network) -> tuple[list[Reading], float] | None:
    """Readings that differ in meaning, the best first, and the probability of declining. None if it does not fit."""
    if not source.words:
        return [], 1.0
    encoded = encode(source, network.pieces)
    if len(encoded.tokens) >= MAX_TOKENS:
        return None
    links, source = source.links, _without_opening_capital(source, network)
    declared = {entry.name for entry in source.entries}
    declined = 0.0
    merged: dict[Hashable, Reading] = {}
    for sequence in network.search(encoded, symbols_of(source)):
        if sequence.actions == (ACTION["DECLINE"],):
            declined = math.exp(sequence.score)
            continue
        try:
            formula = build(sequence.actions, source, scope)
        except IllTypedError:
            continue
        if not is_trivial(formula):
            found = grounding(sequence.actions, source, links, declared)
            merged.setdefault(meaning(formula), Reading(formula, 0, found)).probability += math.exp(sequence.score)
    return sorted(merged.values(), key=lambda reading: -reading.rank), declined


def _without_opening_capital(source: Source, network: Network) -> Source:
    """In "Speed shall..." the name is `speed`. A word unknown to the tokenizer, such as Vout, stays as it is."""
    first, *rest = source.words
    if (
        first.kind is Kind.WORD
        and first.text.istitle()
        and len(first.text) > 3
        and len(network.pieces(first.text)) == 1
    ):
        return replace(source, words=[replace(first, text=first.text.lower()), *rest])
    return source


def _with_weak_until(readings: list[Reading]) -> list[Reading]:
    """English "until" may or may not promise that the end comes, so the best reading is offered both ways."""
    best, *others = readings
    weak = _weakened(best.formula)
    if all(meaning(weak) != meaning(reading.formula) for reading in readings):
        others.append(replace(best, formula=weak, probability=best.probability * _WEAK_UNTIL_SHARE))
    others = [reading for reading in others if not reading.grounding.left_out_quantities]
    return [best, *sorted(others, key=lambda reading: -reading.rank)]


def _weakened(node: Node) -> Node:
    node = map_children(node, _weakened)
    return (
        replace(node, op="unless") if isinstance(node, Wait) and (node.op, node.interval) == ("until", None) else node
    )


def _too_long() -> Translation:
    hint = f"This is too long to translate (the limit is {MAX_CHARACTERS} characters, or about 150 words). Split it."
    return Translation(problem="other", hint=hint)
