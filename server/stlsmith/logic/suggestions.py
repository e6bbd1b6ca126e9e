"""Spelling suggestions."""

from __future__ import annotations

from collections.abc import Callable, Collection

from stlsmith.logic.diagnostic import Fix, quoted, replacement
from stlsmith.logic.tree import Span


def did_you_mean(
    word: str, known: Collection[str], span: Span, spell: Callable[[str], str] = str
) -> tuple[str, tuple[Fix, ...]]:
    """A sentence to append to a message, and its fixes; both empty when nothing is close."""
    from rapidfuzz import distance, process

    matches = process.extract(
        word[:200], list(known), scorer=distance.OSA.normalized_similarity, processor=_bare, score_cutoff=0.6, limit=3
    )
    close = [spell(name) for name, score, _ in matches if score >= matches[0][1] - 0.1]
    if not close:
        return "", ()
    fixes = tuple(replacement(f"Change to {quoted(name)}", span, name) for name in close)
    return f" Did you mean {' or '.join(map(quoted, close))}?", fixes


def _bare(name: str) -> str:
    return name.casefold().replace("_", "")
