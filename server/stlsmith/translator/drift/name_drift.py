"""Signals and modes that stand in only one of the sentence and the formula."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from stlsmith.logic.declarations import Scope, Signal
from stlsmith.logic.resolve import mode_word, word_text
from stlsmith.logic.tree import Compare
from stlsmith.translator.drift.pair import NEGATION, Contents, Pair
from stlsmith.translator.english.sentence import Kind, Word
from stlsmith.translator.linking.entries import content_terms, likeness, select_entries, terms_of, word_terms

_BEFORE_A_MODE = frozenset("is be in not to from becomes enters enter =".split())


def name_drift(pair: Pair) -> Iterator[str]:
    words, written, opened, scope = pair.words, pair.written, pair.opened, pair.scope
    used = {name.lower() for name in opened.names}
    identifiers = [word.text for word in words if word.kind is Kind.IDENTIFIER]
    # With nothing declared, the subject of "shall" may be a component and not a signal.
    subjects = {word.text for word, after in pairwise(words) if after.text.lower() in ("shall", "must")}
    for text in identifiers:
        looks_like_signal = not scope.signals and "_" in text and text not in subjects
        is_name = text in scope.signals or text in scope.constants or looks_like_signal
        if is_name and text.lower() not in used:
            yield f"The sentence names {text}, which is not in the formula."

    texts = {word.text.lower() for word in words}
    spoken = content_terms(term for word in words for term in word_terms(word))
    # Plain words may mean a signal without any of its own: "on the ground" for `weight_on_wheels`.
    names_its_signals = not scope.signals or any(text in scope.signals for text in identifiers)
    for name in written.names:
        if name.lower() in texts:
            continue
        if name in scope.signals and (rival := _rival(scope.signals[name], words, spoken, opened, scope)):
            yield f"The sentence speaks of {rival}, but the formula uses {name}."
        elif names_its_signals and not any(likeness(word, term) for term in pair.described(name) for word in spoken):
            yield f"The formula uses {name}, which the sentence does not mention."


def mode_drift(pair: Pair) -> Iterator[str]:
    """The sentence spells out one of a signal's modes, and the formula has another that it does not speak of."""
    spoken = [term for word in pair.words for term in word_terms(word)]
    tests = [node for node in pair.written.nodes if isinstance(node, Compare)]
    for signal, word in filter(None, (mode_word(test, pair.scope) for test in tests)):
        value = word_text(word)
        others = [each for each in signal.values if each not in pair.opened.names and _is_spelled(each, pair)]
        is_only_other = len(signal.values) - len(others) == 1  # "not OFF" may be written as == ON
        for other in others[:1] if not (is_only_other and _is_negated(pair, tests)) else ():
            distinct = set(terms_of(value)) - set(terms_of(other))
            is_said = any(each == term or likeness(each, term) >= 0.7 for each in spoken for term in distinct)
            if not is_said and value.lower() not in pair.texts and not signal.has_numeric_values:
                yield f"The sentence says {other}, but the formula compares {signal.name} with {value}."


def _is_negated(pair: Pair, tests: list[Compare]) -> bool:
    return bool(NEGATION.search(pair.sentence)) or any(test.op == "!=" for test in tests)


def _is_spelled(value: str, pair: Pair) -> bool:
    """As a name, or as the state that something is in; "switch off" and a sentence's first word are just English."""
    phrase = [*terms_of(value)]
    for n, word in enumerate(pair.words):
        if word.text == value and (n > 0 and not value.islower() or word.kind is Kind.IDENTIFIER):
            return True
        is_state = n > 0 and pair.texts[n - 1] in _BEFORE_A_MODE
        if is_state and phrase and pair.texts[n : n + len(phrase)] == phrase:
            return True
    return False


def _rival(signal: Signal, words: list[Word], spoken: list[str], opened: Contents, scope: Scope) -> str | None:
    """An unused signal of the same type that the sentence spells out, where it does not spell out this one."""
    if any(all(any(likeness(word, term) for word in spoken) for term in phrase) for phrase in _phrases(signal)):
        return None
    used = [scope.signals[name] for name in opened.names if name in scope.signals]
    covered = {term for other in used for phrase in _phrases(other) for term in phrase}
    sentence = f" {' '.join(spoken)} "
    for entry in select_entries(words, scope):
        other = scope.signals.get(entry.name)
        if other and other not in used and other.type == signal.type:
            for phrase in _phrases(other):
                if len(phrase) > 1 and f" {' '.join(phrase)} " in sentence and not covered.issuperset(phrase):
                    return other.name
    return None


def _phrases(signal: Signal) -> list[list[str]]:
    return [content_terms(terms_of(text)) for text in (signal.name, signal.about) if text]
