"""Varies written pairs, so that a repeat is never quite the same."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from stlsmith.logic.declarations import Scope, Signal
from stlsmith.logic.printer import KEYWORDS
from stlsmith.logic.tree import Name, Node, bounds_of, map_children, walk
from stlsmith.translator.linking import terms_of
from training.corpus import spelling
from training.corpus.cast import Cast
from training.corpus.pair import DATA, Pair
from training.corpus.vocabulary import domains


def varied(pairs: list[Pair], rng: random.Random) -> Iterator[Pair]:
    """Goes through all the pairs again and again, in a new order and with new variations each time."""
    while True:
        for pair in rng.sample(pairs, len(pairs)):
            pair = replace(pair, english=_reworded(pair.english, rng))
            if pair.formula is None:
                yield replace(pair, scope=_unrelated_scope(rng)) if rng.random() < 0.3 else pair
            elif pair.scope.signals:
                yield _with_missing_declarations(pair, rng) or _renamed_declarations(
                    _with_fewer_declarations(pair, rng), rng
                )
            else:
                yield _renamed_mentions(pair, rng)


def with_typo(pair: Pair, rng: random.Random) -> Pair:
    """One slip in one ordinary word that the formula does not copy."""
    copied = set() if pair.scope.signals else {term for name in _names(pair) for term in terms_of(name)}
    words = [found for found in re.finditer(r"(?<![\d.] )\b[a-z]{5,}\b", pair.english) if found[0] not in copied]
    if not words:
        return pair
    word = rng.choice(words)
    at, text = rng.randrange(word.start() + 1, word.end() - 1), pair.english
    slip = rng.choice((text[at + 1], text[at + 1] + text[at], text[at] + text[at : at + 2]))
    return replace(pair, english=text[:at] + slip + text[at + 2 :])


def _reworded(english: str, rng: random.Random) -> str:
    pattern, alternatives = _rewordings()

    def swap(found: re.Match[str]) -> str:
        if rng.random() > 0.35:
            return found[0]
        choice = rng.choice(alternatives[found[0].lower()])
        return choice.capitalize() if found[0][0].isupper() else choice

    return pattern.sub(swap, english)


@cache
def _rewordings() -> tuple[re.Pattern[str], dict[str, list[str]]]:
    lines = (DATA / "rewordings.txt").read_text(encoding="utf-8").splitlines()
    sets = [line.split(" | ") for line in lines if not line.startswith("#")]
    alternatives = {wording: wordings for wordings in sets for wording in wordings if wording not in ("is to", "will")}
    longest_first = "|".join(sorted(alternatives, key=len, reverse=True))
    return re.compile(rf"\b(?:{longest_first})\b(?! or equal| not\b| never\b)", re.IGNORECASE), alternatives


def _names(pair: Pair) -> set[str]:
    nodes = [node for reading in pair.readings for node in walk(reading)]
    bounds = {bound.value for node in nodes for bound in bounds_of(node) if isinstance(bound.value, str)}
    return bounds | {node.name for node in nodes if isinstance(node, Name)}


def _with_missing_declarations(pair: Pair, rng: random.Random) -> Pair | None:
    """At times takes away all the declarations, or one, if joining the sentence's words gives the same names."""
    gap = r"(?: (?:is|be|not|shall|must|has|been|stay|remain))* "
    names = sorted(_names(pair))
    spelled = [
        name
        for name in names
        if name.islower() and re.search(rf"\b{gap.join(map(re.escape, name.split('_')))}\b", pair.english.lower())
    ]
    if spelled == names and rng.random() < 0.25:
        return replace(pair, scope=Scope())
    if not spelled or rng.random() > 0.2:
        return None
    scope, missing = _with_fewer_declarations(pair, rng).scope, rng.choice(spelled)
    return replace(
        pair, scope=Scope({n: signal for n, signal in scope.signals.items() if n != missing}, scope.constants)
    )


def _unrelated_scope(rng: random.Random) -> Scope:
    return Cast(rng.choice(domains()), "declared", rng).scope()


def _with_fewer_declarations(pair: Pair, rng: random.Random) -> Pair:
    """Keeps what the formula needs and a few distractors, or at times everything."""
    if rng.random() < 0.06:
        return pair
    needed, spoken = _names(pair), set(terms_of(pair.english))
    others = [signal for signal in pair.scope.signals.values() if signal.name not in needed]
    others.sort(
        key=lambda s: rng.random() - 0.3 * len(spoken & {*terms_of(s.name), *terms_of(s.about)} - {"is", "the"})
    )
    signals = [s for s in pair.scope.signals.values() if s.name in needed] + others[: rng.choice((1, 2, 2, 3, 3, 4, 5))]
    rng.shuffle(signals)
    constants = {name: c for name, c in pair.scope.constants.items() if name in needed or rng.random() < 0.1}
    return replace(pair, scope=Scope({signal.name: signal for signal in signals}, constants))


def _renamed_declarations(pair: Pair, rng: random.Random) -> Pair:
    """Moves a signal's meaning between its name and its description."""
    signals: dict[str, Signal] = {}
    for name, signal in pair.scope.signals.items():
        terms = terms_of(name)
        if name in pair.english or rng.random() > 0.2:
            signals[name] = signal
        elif signal.about:
            described = spelling.identifier(re.sub(r"\b(is|are|has|been)\b", "", signal.about), rng, rng.random())
            signals[name] = replace(signal, name=described, about="")
        else:
            signals[name] = replace(signal, name="".join(term[0] for term in terms).upper(), about=" ".join(terms))
    renamed = {signal.name: signal for signal in signals.values()}
    if len(renamed) < len(signals):
        return pair
    readings = tuple(_rename(reading, {old: new.name for old, new in signals.items()}) for reading in pair.readings)
    return replace(pair, scope=Scope(renamed, pair.scope.constants), readings=readings)


def _renamed_mentions(pair: Pair, rng: random.Random) -> Pair:
    """Identifiers all look alike to the model, so swap some for names that look like words."""
    nodes = [node for reading in pair.readings for node in walk(reading)]
    for name in sorted({node.name for node in nodes if isinstance(node, Name)}):
        mention = re.compile(rf"(?<![\w.]){re.escape(name)}(?!\w|\.\w)")
        if "_" not in name or rng.random() > 0.12 or not mention.search(pair.english):
            continue
        terms = [term for term in terms_of(name) if term.isalpha()] or ["x"]
        new = rng.choice(("".join(terms), "".join(terms)[:5].upper(), terms[0].title(), max(terms, key=len)))
        if len(new) > 1 and new.lower() not in terms_of(mention.sub("", pair.english)) and new not in KEYWORDS:
            readings = tuple(_rename(reading, {name: new}) for reading in pair.readings)
            pair = replace(pair, english=mention.sub(new, pair.english), readings=readings)
    return pair


def _rename(node: Node, names: dict[str, str]) -> Node:
    if isinstance(node, Name):
        return Name(names.get(node.name, node.name))
    return map_children(node, lambda child: _rename(child, names))
