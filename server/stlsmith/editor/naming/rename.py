"""Renaming in declarations and formulas, and where a sentence spells the name out. Comments are never touched."""

import re
from collections.abc import Sequence

from stlsmith.editor.naming.mentions import mentions_of
from stlsmith.editor.naming.navigation import definitions_of
from stlsmith.editor.naming.occurrences import Occurrence, Symbol, occurrence_at, occurrences_in, occurrences_of
from stlsmith.errors import InputError
from stlsmith.logic.diagnostic import Edit, quoted
from stlsmith.logic.printer import KEYWORDS, name_text, to_text
from stlsmith.logic.syntax.parser import parse_tolerant
from stlsmith.logic.syntax.spellings import is_operator_word
from stlsmith.logic.syntax.tree_builder import name_of
from stlsmith.logic.tree import Text
from stlsmith.spec.includes import STANDARD_LIBRARY
from stlsmith.workspace.document import Document


def renameable_at(document: Document, offset: int) -> Occurrence:
    if document.spec.dialect != "req":
        raise InputError("Only .req files can be renamed in. 'stlsmith convert --to req' makes one.")
    occurrence = occurrence_at(document, offset)
    if occurrence is None:
        raise InputError("Put the cursor on a name in a formula or a declaration.")
    symbol = occurrence.symbol
    homes = [definition.path or document.path for definition in definitions_of(document, symbol)]
    if symbol.is_built_in or STANDARD_LIBRARY in homes:
        raise InputError(f"{quoted(symbol.name)} is built in. Give it a second name with 'let'.")
    _refuse_if_logged(document, symbol)
    return occurrence


def rename(documents: Sequence[Document], symbol: Symbol, typed: str) -> list[list[Edit]]:
    """The edits for each of the documents that share the symbol."""
    name = _new_name(typed.strip())
    if name == symbol.name:
        return [[] for _ in documents]
    for document in documents:
        _refuse_if_logged(document, symbol)
        if _is_taken(document, symbol, symbol._replace(name=name)):
            place = f" in {document.path.name}" if document.path else ""
            raise InputError(f"{quoted(name)} is already in use{place}. Choose another name.")
    return [_edits(document, symbol, name) for document in documents]


def _new_name(typed: str) -> str:
    name = name_of(typed) if typed.startswith("`") and typed.endswith("`") else typed
    if not name.strip() or not name.isprintable():
        raise InputError("Give a name on one line.")
    return name


def _refuse_if_logged(document: Document, symbol: Symbol) -> None:
    columns = (document.attachments and document.attachments.columns) or {}
    if symbol.home.kind == "value" and symbol.home.name in columns:
        raise InputError(
            f"{quoted(symbol.home.name)} is a column of an attached log, which would no longer match. "
            "Rename it in the log first, or give it a second name with 'let'."
        )


def _is_taken(document: Document, old: Symbol, new: Symbol) -> bool:
    scope, name = document.scope, new.name
    if new.kind == "function":
        return new.is_built_in or name in KEYWORDS or is_operator_word(name) or name in scope.definitions
    # A parameter hides whatever else has its name, in its own definition.
    for declaration in document.spec.declarations:
        if declaration.block.parameters:
            inside = {found.symbol for found in occurrences_in(declaration, scope)}
            if old in inside and any(
                each.name == name and each != Symbol(declaration.name, "function") for each in inside
            ):
                return True
    if new.kind == "parameter":
        return False
    is_mode = new.kind == "value" and any(name in signal.values for signal in scope.signals.values())
    hides_clock = name == "time" and occurrences_of(document, Symbol(name, "function"))
    return bool(is_mode or hides_clock or scope.defines(name) or occurrences_of(document, new))


def _edits(document: Document, symbol: Symbol, name: str) -> list[Edit]:
    text = document.text
    spelled = name_text(name) if _is_never_an_operator(name) else f"`{name}`"
    edits = [
        Edit(found.span, to_text(Text(name)) if text[found.span.start] in "\"'“" else spelled)
        for found in occurrences_of(document, symbol)
    ]
    # Bare, anything but a word could turn the start of a sentence into an ID, a bullet or a comment.
    in_english = name if re.fullmatch(r"[^\W\d]\w*(\.\w+)*", name) else name_text(name)
    for span in mentions_of(document, symbol):
        edits.append(Edit(span, name if text[span.start - 1 : span.start] == "`" else in_english))
    return sorted(edits)


def _is_never_an_operator(name: str) -> bool:
    """`G` or `U` is a name in some places and an operator in others, such as before `[t-1]` or a half-typed part."""
    probe = f"{name_text(name)} (a) {name_text(name)} b"
    return sum(token.type in ("NAME", "FUNCTION") for token in parse_tolerant(probe).tokens) == 4
