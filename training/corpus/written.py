"""Freely written pairs, read from `.req` files, and text to decline."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from stlsmith.logic.declarations import Scope
from stlsmith.logic.syntax.parser import parse_tolerant
from stlsmith.workspace.state import read_document
from training.corpus.pair import DATA, Pair


def read_requirements(paths: Iterable[Path]) -> list[Pair]:
    """Every requirement with both halves. A formula need only parse: it may name constants that nothing declares."""
    return [
        Pair(requirement.english, scope, (parsed.tree,), "declared" if scope.signals else "named")
        for document in map(read_document, paths)
        for scope in [document.scope]
        for requirement in document.spec.requirements
        if requirement.english and requirement.formula_span and (parsed := parse_tolerant(requirement.formula_text)).ok
    ]


@cache
def written_pairs() -> list[Pair]:
    return read_requirements(sorted((DATA / "written").glob("*.req")))


@cache
def declined_pairs() -> list[Pair]:
    texts = [path.read_text(encoding="utf-8") for path in sorted((DATA / "declined").glob("*.txt"))]
    return [Pair(line, Scope(), (), "none") for text in texts for line in text.splitlines() if line.strip()]
