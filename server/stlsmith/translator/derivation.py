"""Which words of a sentence became which names and numbers of its formula, and which became nothing."""

from __future__ import annotations

from itertools import groupby

from stlsmith.logic.printer import number_text
from stlsmith.translator.english.sentence import Kind, Word
from stlsmith.translator.linking.entries import Entry
from stlsmith.translator.linking.misnaming import mentions_of, plain_words
from stlsmith.translator.network.grounding import Grounding
from stlsmith.translator.network.prompt import Source
from stlsmith.translator.translation import Derivation


def derivations_of(found: Grounding, source: Source) -> tuple[tuple[Derivation, ...], tuple[str, ...]]:
    words, derivations = source.words, []
    spent = {n for n in found.used if n < len(words)}
    for n in found.used:
        item = source.items[n]
        if isinstance(item, Entry):
            phrases = [each.words for each in source.phrases if each.entry == n - len(words) and not each.is_shadowed]
            mentions = mentions_of(item, words)
            positions = [*sorted(phrases, key=len)[-1]] if phrases else mentions
            spent.update(mentions)
            derivations.append((positions or [len(words)], item.name))
        else:
            derivations.append(([n], number_text(item.value) if item.kind is Kind.NUMBER else item.text))
    # The words of the grammar are not listed: only what could have been a signal or a limit.
    suggestive = {n for n in plain_words(words) if source.links[n].max(initial=0) >= 1}
    unused = sorted((suggestive | {n for n, word in enumerate(words) if word in found.left_out}) - spent)
    return (
        tuple(Derivation(" … ".join(_stretches(positions, words)), part) for positions, part in sorted(derivations)),
        tuple(dict.fromkeys(_stretches(unused, words))),
    )


def _stretches(positions: list[int], words: list[Word]) -> list[str]:
    runs = groupby(enumerate(n for n in positions if n < len(words)), lambda pair: pair[1] - pair[0])
    return [" ".join(words[n].text for _, n in run) for _, run in runs]
