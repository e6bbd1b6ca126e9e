"""Whether the sentence really names each signal of a formula, and not something that only shares a word with it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from stlsmith.logic.tree import Compare, Name, Node, walk
from stlsmith.translator.english.sentence import Kind, Word
from stlsmith.translator.linking.entries import Entry, content_terms, likeness, stem, word_terms

_ALIKE = 0.6
_VERB_OR_ADVERB = re.compile(r"(?:[^e]ed|[^s]s|ly|ing)$")
_VERBS = frozenset("shall must should will may can is are was has have does do needs stays remains exceeds".split())
_LINKS = _VERBS | frozenset(
    "the a an its their any each every no not never all both either neither this that these those of in on at to from "
    "by for with without within and or nor but if when whenever while until unless once after before during as than "
    "then where which be been being keep hold limit maintain set only also always above below under over between since "
    "upon ensure".split()
)
# Words that speak of the signal itself, and so leave it the same thing.
_HARMLESS = frozenset(
    map(
        stem,
        "value signal level reading input output flag measurement measured actual current present sensed indicated "
        "reported instantaneous maximum minimum max min absolute magnitude range setting line bit field register "
        "variable parameter status state itself".split(),
    )
)
_CHANGING = frozenset(
    map(
        stem,
        "loss drop sag droop dip rise gain increase decrease change error deviation difference imbalance mismatch "
        "offset drift ripple noise fluctuation variation variance spread jitter overshoot undershoot excursion swing "
        "amplitude oscillation gradient slope slew rate derivative integral average mean rms margin accuracy "
        "resolution uncertainty tolerance ratio".split(),
    )
)


def misnamings(formula: Node, words: list[Word], entries: list[Entry]) -> Iterator[str]:
    """Each is a reason, with the step that would settle it."""
    names = {node.name for node in walk(formula) if isinstance(node, Name)}
    used = [entry for entry in entries if entry.name in names]
    explained = {n for entry in used for n in mentions_of(entry, words)}
    bare = {node.left.name for node in walk(formula) if isinstance(node, Compare) and isinstance(node.left, Name)}
    for entry in used:
        if entry.kind in ("value", "enum"):
            continue
        runs = _runs(mentions_of(entry, words), words)
        if not any(_names(entry, word) for run in runs for word in (words[n] for n in run)):
            yield f"The sentence does not name {entry.name}. If it means that signal, add its words to the description."
        elif all(phrases := [_other_thing(entry, run, words, explained, entry.name in bare) for run in runs]):
            yield f"'{phrases[0]}' may not be {entry.name}. If it is another signal, declare '{phrases[0]}'."


def plain_words(words: list[Word]) -> list[int]:
    return [n for n, word in enumerate(words) if word.kind is Kind.WORD and word.text.lower() not in _LINKS]


def mentions_of(entry: Entry, words: list[Word]) -> list[int]:
    return [n for n, word in enumerate(words) if word.text == entry.name or _suggests(word, entry.terms)]


def _suggests(word: Word, terms: tuple[str, ...]) -> bool:
    return any(likeness(spoken, term) >= _ALIKE for spoken in word_terms(word) for term in terms)


def _names(entry: Entry, word: Word) -> bool:
    """In "the clutch is pressed", "pressed" does not name `brake "brake pedal is pressed"`."""
    subject = tuple(takewhile(lambda term: term not in _VERBS, entry.about_terms))
    if (
        subject == entry.about_terms
        and entry.kind == "bool"
        and len(subject) > 1
        and subject[-1].endswith(("ed", "ing"))
    ):
        subject = subject[:-1]
    return word.text == entry.name or _suggests(word, entry.name_terms + subject)


def _runs(positions: list[int], words: list[Word]) -> list[list[int]]:
    """The longest stretches of neighbouring words."""
    runs: list[list[int]] = []
    for position in positions:
        if runs and all(word.text in ("-", "'s") for word in words[runs[-1][-1] + 1 : position]):
            runs[-1].append(position)
        else:
            runs.append([position])
    return [run for run in runs if len(run) == max(map(len, runs))]


def _other_thing(entry: Entry, run: list[int], words: list[Word], explained: set[int], is_bare: bool) -> str | None:
    """The phrase around these words, if its other words make it another quantity or another part's."""
    first, last = run[0], run[-1]

    def text(n: int) -> str:
        return words[n].text.lower() if 0 <= n < len(words) else ""

    def is_spare(n: int) -> bool:
        is_plain = 0 <= n < len(words) and words[n].kind is Kind.WORD and n not in explained
        return is_plain and text(n) not in _LINKS and stem(text(n)) not in _HARMLESS

    def phrase(start: int, end: int) -> str:
        return " ".join(map(text, range(start, end + 1))).replace(" - ", "-")

    if entry.kind == "real" and is_bare:
        is_noun = text(last + 2) in _VERBS or text(last + 2) in ("of", "during", "since", "between")
        if is_spare(last + 1) and is_noun and not _VERB_OR_ADVERB.search(text(last + 1)):
            return phrase(first, last + 1)
        head = first - 1 - (text(first - 1) == "the")
        head -= text(head) in ("of", "in")
        if is_spare(head) and stem(text(head)) in _CHANGING and (head == first - 1 or text(head - 1) in _LINKS):
            return phrase(head, last)
        if phrase(first - 5, first - 1) == "peak-to-peak":
            return phrase(first - 5, last)
    spoken = {term for word in words for term in word_terms(word)}
    described = content_terms(takewhile(lambda term: term not in _VERBS, entry.about_terms or entry.name_terms))
    lacks_qualifier = len(described) > 1 and not any(likeness(word, described[0]) for word in spoken)
    if (
        lacks_qualifier
        and words[first].kind is Kind.WORD
        and is_spare(first - 1)
        and text(first - 2) in ("the", "a", "an", "")
    ):
        return phrase(first - 1, last)
    return None
