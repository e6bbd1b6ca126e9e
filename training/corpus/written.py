"""Freely written pairs, read from `.req` files, and text to decline."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from functools import cache
from itertools import filterfalse
from pathlib import Path

from stlsmith.logic.declarations import Scope
from stlsmith.logic.syntax.parser import parse_tolerant
from stlsmith.workspace.state import read_document

from .pair import DATA, Pair
from .variation import with_rivals

_ONE_HELD_OUT_IN = 12


def read_requirements(paths: Iterable[Path]) -> list[Pair]:
    """Every sentence, with its formula if it has one. That need only parse: it may name undeclared constants."""
    pairs = (
        Pair(requirement.english, document.scope, (parsed.tree,) if requirement.formula_span else (), path.stem)
        for path in paths
        for document in [read_document(path)]
        for requirement in document.spec.requirements
        if requirement.english and (parsed := parse_tolerant(requirement.formula_text or "true")).ok
    )
    return list(map(with_rivals, pairs))


def training_files() -> list[Path]:
    return [path for path in sorted((DATA / "written").rglob("*.req")) if not _is_held_out(path)]


@cache
def written_pairs() -> list[Pair]:
    """Tidy sentences, each written to stand alone."""
    return [pair for pair in read_requirements(filterfalse(_is_document, training_files())) if pair.readings]


@cache
def document_pairs() -> list[Pair]:
    """Whole invented specifications, as untidy as real ones."""
    return read_requirements(filter(_is_document, training_files()))


def held_out_pairs() -> list[Pair]:
    """The specifications that are never trained on, for calibration and for comparing designs."""
    return read_requirements(filter(_is_held_out, sorted((DATA / "written").rglob("*.req"))))


def _is_document(path: Path) -> bool:
    return path.parent.name == "documents"


def _is_held_out(path: Path) -> bool:
    return (
        _is_document(path) and int(hashlib.md5(f"{path.name}\n".encode()).hexdigest()[:4], 16) % _ONE_HELD_OUT_IN == 0
    )


@cache
def declined_pairs() -> list[Pair]:
    texts = [path.read_text(encoding="utf-8") for path in sorted((DATA / "declined").glob("*.txt"))]
    return [Pair(line, Scope(), (), "none") for text in texts for line in text.splitlines() if line.strip()]
