"""Arguments and options that several commands take."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from stlsmith.editor.document import Document
    from stlsmith.logic.tree import Node

SpecOption = Annotated[Path | None, typer.Option("--spec", help="Take declarations and IDs from this file.")]
OutOption = Annotated[Path | None, typer.Option("--out", help="Save the traces as CSV files in this folder.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def document_of(path: Path | None) -> "Document":
    from stlsmith.editor.document import open_document, read_document

    return read_document(path) if path else open_document("")


def named_formula(text: str, document: "Document", default_name: str) -> "tuple[str, Node]":
    """A requirement's ID stands for its formula."""
    from stlsmith.editor.analysis_examples import formula_of
    from stlsmith.logic.parser import parse

    for requirement in document.spec.requirements:
        if requirement.id == text:
            return text, formula_of(requirement)
    return default_name, parse(text)
