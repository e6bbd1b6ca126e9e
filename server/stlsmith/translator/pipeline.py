"""From a requirement to ranked suggestions: read it, convert units, calibrate, and say what is in doubt."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Scope
from stlsmith.logic.tree import has_own_hole, join, walk
from stlsmith.translator.conversion import Converter
from stlsmith.translator.derivation import derivations_of
from stlsmith.translator.english.paragraph import split_obligations
from stlsmith.translator.english.sentence import MAX_CHARACTERS
from stlsmith.translator.english.vagueness import vagueness_hint
from stlsmith.translator.equivalence import meaning
from stlsmith.translator.flaws import findings_of_check
from stlsmith.translator.linking.misnaming import misnamings
from stlsmith.translator.network.beam_search import Network
from stlsmith.translator.network.readings import Reading, Readings, read_twice
from stlsmith.translator.precedents import lessons_for
from stlsmith.translator.sureness import confidence, evidence_for
from stlsmith.translator.swaps import timing_swaps
from stlsmith.translator.translation import CONFIDENT, Candidate, Precedent, Translation

MAX_CANDIDATES = 3
MAX_REQUIREMENT_CHARACTERS = 5000
_CLOSE_CALL = 0.05
_IN_DOUBT = 0.5  # the most that a flawed formula is given
_SWAP_SHARE = 0.03
_NO_REQUIREMENT = (
    "This does not read as a requirement on signals. If it is one, name the signals and say what must hold, or write "
    "the formula yourself."
)


def translate(text: str, scope: Scope, network: Network, precedents: Sequence[Precedent] = ()) -> Translation:
    if len(text) <= MAX_CHARACTERS and (
        readings := read_twice(text, scope, network, lessons_for(text, precedents, scope, network))
    ):
        return _translation(text, readings, scope, network)
    parts = split_obligations(text) if len(text) <= MAX_REQUIREMENT_CHARACTERS else []
    if len(parts) < 2:
        limits = f"about 150 words in a sentence, and {MAX_REQUIREMENT_CHARACTERS} characters in all"
        return Translation(problem="other", hint=f"This is too long to translate (the limits are {limits}). Split it.")
    return _conjunction([translate(part, scope, network, precedents) for part in parts])


def _translation(text: str, readings: Readings, scope: Scope, network: Network) -> Translation:
    if readings.is_declined:
        vague = vagueness_hint(text)
        return Translation(problem="vague", hint=vague) if vague else Translation(problem="other", hint=_NO_REQUIREMENT)
    candidates: list[Candidate] = []
    first: Translation | None = None
    mismatch = None
    for reading in _with_real_doubts(readings.best_first):
        converter = Converter(readings.source.words, scope)
        try:
            formula = converter.formula(reading.formula)
        except InputError as error:
            mismatch = mismatch or str(error)
            continue
        # A unit may settle a close call between two signals, but never overrules a clear reading.
        if mismatch and not first and reading.rank < _CLOSE_CALL * readings.best_first[0].rank:
            break
        evidence = evidence_for(reading, readings)
        sureness = confidence(evidence, network.calibration)
        if first:
            sureness = min(sureness, candidates[-1].confidence, round(1 - sum(c.confidence for c in candidates), 4))
        else:
            first = Translation(undeclared_units=converter.undeclared_units)
            if any(map(has_own_hole, walk(formula))):
                first = replace(
                    first, problem="vague", hint=vagueness_hint(text) or "An amount is missing; fill in the ?."
                )
            elif doubt := next(_doubts(replace(reading, formula=formula), readings, text, scope, sureness), None):
                first = replace(first, problem="other", hint=doubt)
            sureness = min(sureness, _IN_DOUBT) if first.problem else sureness
        candidates.append(Candidate(formula, sureness, *derivations_of(reading.grounding, readings.source), evidence))
        if len(candidates) == MAX_CANDIDATES:
            break
    return replace(first, candidates=tuple(candidates)) if first else Translation(problem="unit", hint=mismatch)


def _doubts(reading: Reading, readings: Readings, text: str, scope: Scope, sureness: float) -> Iterator[str]:
    unused = (f'The formula does not use "{word.text}".' for word in reading.grounding.left_out_quantities)
    findings = findings_of_check(reading.formula, text, scope) if sureness >= CONFIDENT else ()
    return chain(misnamings(reading.formula, readings.source.words, readings.source.entries), unused, findings)


def _with_real_doubts(readings: list[Reading]) -> list[Reading]:
    """After a clear reading the model's next ones are noise, such as its opposite; English's own doubts come first."""
    best, *others = readings
    known = {meaning(reading.formula) for reading in readings}
    swaps = set()
    for swap in timing_swaps(best.formula):
        swaps.add(meant := meaning(swap.formula))
        if meant not in known:
            others.append(replace(best, formula=swap.formula, probability=0, agreed=0))
    floor = _SWAP_SHARE * best.rank
    others.sort(key=lambda reading: -reading.rank - floor * (meaning(reading.formula) in swaps))
    return [best, *others]


def _conjunction(parts: list[Translation]) -> Translation:
    """A draft for a requirement that had to be read sentence by sentence."""
    found = [part.candidates[0] for part in parts if part.candidates]
    if not found:
        return parts[0]
    candidate = Candidate(
        join("and", [each.formula for each in found]),
        round(min(math.prod(each.confidence for each in found), _IN_DOUBT), 4),
        tuple(chain.from_iterable(each.derivations for each in found)),
        tuple(chain.from_iterable(each.unused for each in found)),
    )
    hint = f"This was read one sentence at a time, and {len(found)} of {len(parts)} gave a formula."
    return Translation(
        (candidate,), "other", hint, {name: unit for part in parts for name, unit in part.undeclared_units.items()}
    )
