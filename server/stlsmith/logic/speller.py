"""Spelling suggestions."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache

from stlsmith.logic.diagnostic import Fix, quoted, replacement
from stlsmith.logic.tree import Span

_MOST_QUALIFIED = 6


def did_you_mean(
    word: str, known: Iterable[str], span: Span, spell: Callable[[str], str] = str
) -> tuple[str, tuple[Fix, ...]]:
    """A sentence to append to a message, and its fixes; both empty when nothing is close."""
    return Speller(known, spell).did_you_mean(word, span)


class Speller:
    """For many questions about the same names, as when a signal that every requirement uses is renamed."""

    def __init__(self, known: Iterable[str], spell: Callable[[str], str] = str) -> None:
        self._known = list(known)
        self._bare = list(map(_bare, self._known))
        self._spell = spell
        self._closest = lru_cache(maxsize=256)(self._search)

    def did_you_mean(self, word: str, span: Span) -> tuple[str, tuple[Fix, ...]]:
        close = self._closest(word[:200])
        fixes = tuple(replacement(f"Change to {quoted(name)}", span, name) for name in close)
        return f" Did you mean {' or '.join(map(quoted, close))}?" if close else "", fixes

    def _search(self, word: str) -> list[str]:
        from rapidfuzz import distance, process

        # Logs that are merged put their own name before a column that they share.
        if qualified := [name for name in self._known if name.endswith(f".{word}")]:
            return [self._spell(name) for name in qualified[:_MOST_QUALIFIED]]
        scorer = distance.OSA.normalized_similarity
        matches = process.extract(_bare(word), self._bare, scorer=scorer, score_cutoff=0.6, limit=3)
        return [self._spell(self._known[index]) for _, score, index in matches if score >= matches[0][1] - 0.1]


def _bare(name: str) -> str:
    return name.casefold().replace("_", "")
