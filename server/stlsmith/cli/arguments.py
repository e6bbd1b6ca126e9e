"""Arguments and options that several commands take."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stlsmith.errors import InputError

if TYPE_CHECKING:
    from stlsmith.logic.tree import Node
    from stlsmith.spec import Requirement
    from stlsmith.workspace.document import Document

SpecOption = Annotated[Path | None, typer.Option("--spec", help="Take declarations and IDs from this file.")]
OutOption = Annotated[Path | None, typer.Option("--out", help="Save the traces as CSV files in this folder.")]
TimeOption = Annotated[
    str | None,
    typer.Option("--time", metavar="COLUMN", help="The logs' time column; Date+Time for two; none to count rows."),
]
TimeUnitOption = Annotated[
    str | None, typer.Option("--time-unit", metavar="UNIT", help="Its unit: ns, us, ms, s, min, h or days.")
]
TimeFormatOption = Annotated[
    str | None, typer.Option("--time-format", metavar="FORMAT", help='Its format, such as "%d/%m/%Y %H:%M:%S".')
]
DbcOption = Annotated[
    list[Path] | None, typer.Option("--dbc", metavar="FILE", help="Decode CAN frames with this; repeat for several.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def document_of(path: Path | None) -> "Document":
    from stlsmith.workspace.state import open_document, read_document

    return read_document(path) if path else open_document("")


def requirement_named(text: str, document: "Document") -> "Requirement | None":
    """None for a formula. A mistyped ID such as `CC-9` must not pass for a subtraction."""
    spec = document.spec
    if spec.requirement(text):
        return spec.requirements[document.index_of(text)]
    if spec.path and re.fullmatch(r"\w[\w.-]*\d", text) and not spec.scope.defines(text):
        raise InputError(f"{spec.path} has no requirement {text}.")
    return None


def named_formula(text: str, document: "Document", default_name: str) -> "tuple[str, Node]":
    """A requirement's ID stands for its formula."""
    from stlsmith.logic.checks import check_formula
    from stlsmith.logic.diagnostic import FormulaError, has_error
    from stlsmith.logic.syntax.parser import parse
    from stlsmith.workspace.document import formula_of

    if requirement := requirement_named(text, document):
        return text, formula_of(requirement)
    formula = parse(text, document.scope)
    if has_error(problems := check_formula(formula, document.scope)):
        raise FormulaError(problems)
    return default_name, formula
