"""Varies written pairs, so that a repeat is never quite the same."""

from __future__ import annotations

import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from stlsmith.logic.declarations import Scope, Signal
from stlsmith.logic.printer import KEYWORDS
from stlsmith.logic.tree import Name, Node, bounds_of, map_children, walk
from stlsmith.translator.english.sentence import split_sentence
from stlsmith.translator.linking.entries import MAX_ENTRIES, ranked_names, terms_of

from . import spelling
from .cast import Cast
from .pair import DATA, Pair
from .untidying import untidied
from .vocabulary import domains


def varied(pairs: Iterable[Pair], rng: random.Random) -> Iterator[Pair]:
    for pair in pairs:
        pair = untidied(replace(pair, english=_reworded(pair.english, rng)), rng)
        if pair.scope.signals:
            fewer = _with_missing_declarations(pair, rng)
            yield fewer or _renamed_declarations(_with_fewer_declarations(pair, rng), rng)
        elif pair.formula is None:
            yield replace(pair, scope=_unrelated_scope(rng)) if rng.random() < 0.3 else pair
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
    """At times takes away all the declarations, or one, where the sentence's own words can name the signal."""
    share = rng.random()
    if share > 0.2:
        return None
    signals = pair.scope.signals
    needed = sorted(_names(pair) & signals.keys())
    spelled = {name: spoken for name in needed if (spoken := _spoken_name(signals[name], pair.english))}
    if not spelled or len(set(spelled.values())) < len(spelled):
        return None
    if len(spelled) == len(needed) and _names(pair).isdisjoint(pair.scope.constants):
        scope = Scope()
    elif share < 0.08:
        missing, scope = rng.choice(list(spelled)), _with_fewer_declarations(pair, rng).scope
        spelled = {missing: spelled[missing]}
        scope = Scope({name: signal for name, signal in scope.signals.items() if name != missing}, scope.constants)
    else:
        return None
    if not scope.signals.keys().isdisjoint(spelled.values()):
        return None
    return replace(pair, scope=scope, readings=tuple(_rename(reading, spelled) for reading in pair.readings))


def _spoken_name(signal: Signal, english: str) -> str | None:
    if signal.type == "enum" or signal.name.endswith(("_n", "_ni", "_no", "_b")) or "active" in signal.about:
        return None
    if "_" in signal.name and re.search(rf"\b{re.escape(signal.name)}\b", english):
        return signal.name
    gap = r"(?: (?:is|are|be|not|shall|must|will|has|been|stays?|remains?))*[ -]"
    for terms in (terms_of(signal.about), terms_of(signal.name)):
        words = [term for term in terms if term not in ("the", "a", "an", "is", "are", "has", "been")]
        if 0 < len(words) <= 4 and re.search(rf"\b{gap.join(words)}\b", english.lower()):
            return "_".join(words) if words[0].isalpha() and "_".join(words) not in KEYWORDS else None
    return None


def _unrelated_scope(rng: random.Random) -> Scope:
    return Cast(rng.choice(domains()), "declared", rng).scope()


def _with_fewer_declarations(pair: Pair, rng: random.Random) -> Pair:
    """Each declaration costs training time, so the weakest rivals are mostly left out."""
    is_large = len(pair.scope.signals) > 17
    count = rng.choice((2, 3, 4, 5, 6, 8, 11) if is_large else (1, 2, 3, 4, 6))
    scope = with_distractors(pair, pair.rivals[:count]).scope
    signals = list(scope.signals.items())
    rng.shuffle(signals)
    return replace(pair, scope=Scope(dict(signals), scope.constants))


def with_distractors(pair: Pair, rivals: tuple[str, ...]) -> Pair:
    """Keeps only the declarations that the formula needs, and as many of these as the model's shortlist holds."""
    needed, scope = _names(pair), pair.scope
    kept = needed.union(rivals[: max(MAX_ENTRIES - len(needed), 0)])
    signals = {name: signal for name, signal in scope.signals.items() if name in kept}
    return replace(pair, scope=Scope(signals, {name: c for name, c in scope.constants.items() if name in kept}))


def with_rivals(pair: Pair) -> Pair:
    if not pair.scope.signals:
        return pair
    needed, ranked = _names(pair), ranked_names(split_sentence(pair.english), pair.scope)
    return replace(pair, rivals=tuple(name for name in ranked if name not in needed))


def _renamed_declarations(pair: Pair, rng: random.Random) -> Pair:
    """Moves a signal's meaning between its name and its description."""
    signals: dict[str, Signal] = {}
    for name, signal in pair.scope.signals.items():
        terms = terms_of(name)
        if name in pair.english or rng.random() > 0.2 or name.endswith(("_n", "_ni")) or len(signal.about) > 40:
            signals[name] = signal
        elif signal.about and rng.random() < 0.3:
            signals[name] = replace(signal, about="")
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
