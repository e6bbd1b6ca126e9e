"""Definitions, the files that share one, and the outline."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from stlsmith.editor.edits import line_end, line_start
from stlsmith.editor.naming.occurrences import Symbol, occurrence_at, occurrences_in
from stlsmith.errors import InputError
from stlsmith.logic.tree import Span
from stlsmith.spec import read_text
from stlsmith.spec.includes import STANDARD_LIBRARY
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Job


class Definition(NamedTuple):
    path: Path | None  # None when it is in the file that asked
    text: str  # of the file that it is in
    span: Span


class OutlineEntry(NamedTuple):
    kind: Literal["requirement", "signal", "const", "let"]
    name: str
    detail: str
    span: Span
    name_span: Span


def definitions_at(document: Document, offset: int) -> list[Definition]:
    """Also works on a name that stands in a sentence."""
    if occurrence := occurrence_at(document, offset):
        return definitions_of(document, occurrence.symbol)
    start = line_start(document.text, offset)
    words = re.finditer(r"\w+(\.\w+)*", document.text[start : line_end(document.text, offset)])
    word = next((word[0] for word in words if word.start() <= offset - start <= word.end()), None)
    return definitions_of(document, Symbol(word)) if word else []


def definitions_of(document: Document, symbol: Symbol) -> list[Definition]:
    files = [(file.path, file.text, file.declarations) for file in document.spec.included]
    return [
        Definition(path, text, occurrence.span)
        for path, text, declarations in [*files, (None, document.text, document.spec.declarations)]
        for declaration in declarations
        if declaration.name == symbol.home.name
        for occurrence in occurrences_in(declaration, document.scope)
        if occurrence.is_declaration and occurrence.symbol == symbol
    ]


def documentation_of(document: Document, symbol: Symbol) -> str:
    """The comment lines straight above its declaration."""
    lines: list[str] = []
    for _, text, span in definitions_of(document, symbol)[:1]:
        start = line_start(text, span.start)
        while start:
            end = start - 1 - text.endswith("\r\n", 0, start)
            start = line_start(text, end)
            if not (line := text[start:end].strip("\ufeff \t")).startswith("#"):
                break
            lines.append(line.lstrip("#").strip())
    return " ".join(reversed(lines))


def neighbours(document: Document, roots: Iterable[Path], job: Job) -> Iterator[tuple[Path, str]]:
    """The files, with their texts, that could share a name with this one: those it includes, and any that include."""
    paths = set(document.path.parent.glob("*.req")) if document.path else set()
    for root in roots:
        for folder, subfolders, names in job.each(os.walk(root)):
            subfolders[:] = [name for name in subfolders if not name.startswith(".") and name != "node_modules"]
            paths.update(Path(folder, name) for name in names if name.endswith(".req"))
    for path in job.each(sorted({path.resolve() for path in paths}.union(document.spec.includes))):
        try:
            text = read_text(path)
        except InputError:
            continue
        if "include" in text or path in document.spec.includes:
            yield path, text


def share(document: Document, other: Document, symbol: Symbol) -> bool:
    """Whether the name stands for the same thing in both."""
    if symbol.kind == "parameter":
        return False
    if other.path and (path := other.path.resolve()) in document.spec.includes and path != STANDARD_LIBRARY:
        return True  # also when only the including file declares it
    return not _homes(document, symbol).isdisjoint(_homes(other, symbol))


def _homes(document: Document, symbol: Symbol) -> set[Path]:
    own = document.path.resolve() if document.path else None
    found = definitions_of(document, symbol.home)
    return {path for definition in found if (path := definition.path or own)}


def outline(document: Document) -> list[OutlineEntry]:
    entries = []
    for requirement in document.spec.requirements:
        summary = _shortened(requirement.english or requirement.formula_text)
        name, detail = (requirement.id, summary) if requirement.block.name or not summary else (summary, "")
        span = requirement.span
        entries.append(OutlineEntry("requirement", name, detail, span, requirement.id_span or span))
    for declaration in document.spec.declarations:
        kind, name_span = declaration.kind, declaration.name_span
        if kind in ("signal", "const", "let"):
            detail = _shortened(document.text[name_span.end : declaration.span.end].lstrip(" :="))
            entries.append(OutlineEntry(kind, declaration.name.strip() or "?", detail, declaration.span, name_span))
    return sorted(entries, key=lambda entry: entry.span.start)


def _shortened(text: str) -> str:
    line = " ".join(text[:200].split())
    return line if len(line) <= 80 else line[:79] + "…"
