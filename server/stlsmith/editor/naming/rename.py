"""Renaming in declarations and formulas. English and comments are never touched."""

from collections.abc import Sequence

from stlsmith.editor.naming.occurrences import Occurrence, Symbol, occurrence_at, occurrences_of
from stlsmith.errors import InputError
from stlsmith.logic.diagnostic import Edit, quoted
from stlsmith.logic.printer import name_text, to_text
from stlsmith.logic.syntax.parser import parse_tolerant
from stlsmith.logic.syntax.tree_builder import name_of
from stlsmith.logic.tree import Text
from stlsmith.workspace.document import Document


def renameable_at(document: Document, offset: int) -> Occurrence:
    if document.spec.dialect != "req":
        raise InputError("Only .req files can be renamed in. 'stlsmith convert --to req' makes one.")
    occurrence = occurrence_at(document, offset)
    if occurrence is None:
        raise InputError("Put the cursor on a name in a formula or a declaration.")
    _refuse_if_logged(document, occurrence.symbol)
    return occurrence


def rename(documents: Sequence[Document], symbol: Symbol, typed: str) -> list[list[Edit]]:
    """The edits for each of the documents that share the symbol."""
    name = _new_name(typed.strip())
    if name == symbol.name:
        return [[] for _ in documents]
    for document in documents:
        _refuse_if_logged(document, symbol)
        _refuse_if_taken(document, Symbol(name, symbol.owner))
    return [_edits(document, symbol, name) for document in documents]


def _new_name(typed: str) -> str:
    name = name_of(typed) if typed.startswith("`") and typed.endswith("`") else typed
    if not name.strip() or not name.isprintable():
        raise InputError("Give a name on one line.")
    return name


def _refuse_if_logged(document: Document, symbol: Symbol) -> None:
    columns = (document.attachments and document.attachments.columns) or {}
    if (signal := symbol.owner or symbol.name) in columns:
        raise InputError(
            f"{quoted(signal)} is a column of an attached log, which would no longer match. "
            "Rename it in the log first, or give it a second name with 'let'."
        )


def _refuse_if_taken(document: Document, new: Symbol) -> None:
    scope = document.scope
    is_value = new.owner is None and any(new.name in signal.values for signal in scope.signals.values())
    if is_value or scope.defines(new.name) or occurrences_of(document, new):
        place = f" in {document.path.name}" if document.path else ""
        raise InputError(f"{quoted(new.name)} is already in use{place}. Choose another name.")


def _edits(document: Document, symbol: Symbol, name: str) -> list[Edit]:
    spelled = name_text(name) if _is_never_an_operator(name) else f"`{name}`"
    return [
        Edit(found.span, to_text(Text(name)) if document.text[found.span.start] in "\"'“" else spelled)
        for found in occurrences_of(document, symbol)
    ]


def _is_never_an_operator(name: str) -> bool:
    """`G` or `U` is a name in some places and an operator in others, such as before `[t-1]` or a half-typed part."""
    probe = f"{name_text(name)} (a) {name_text(name)} b"
    return sum(token.type in ("NAME", "FUNCTION") for token in parse_tolerant(probe).tokens) == 4
