"""Where a sentence spells out a name, as opposed to using the same word as English."""

import re
from collections.abc import Iterator

from stlsmith.editor.edits import line_start
from stlsmith.editor.naming.occurrences import Symbol, occurrences_in
from stlsmith.logic.tree import Span
from stlsmith.spec import Requirement
from stlsmith.workspace.document import Document

_NO_ENGLISH = re.compile(r"[_.]|[^\W\d]\d|[a-z][A-Z]")
# A noun with no article, as in "when brake goes high", is a name.
_OPENS_PHRASE = re.compile(
    r"(?:\A|[,;:(<>=]|\b(?:when|whenever|if|while|and|or|then|until|unless|once|after|before|than|exceeds?))\s*\Z",
    re.IGNORECASE,
)
_CLOSES_PHRASE = re.compile(
    r"\s*(?:\Z|[,.;:)<>=!]|(?:is|was|has|shall|must|should|will|may|goes|becomes|rises|falls|drops|exceeds|stays|"
    r"remains|equals|changes|and|or|within)\b)"
)


def mentions_of(document: Document, symbol: Symbol) -> Iterator[Span]:
    if symbol.kind == "parameter":
        return
    spelled = re.compile(rf"(?<![\w.]){re.escape(symbol.name)}(?!\w|\.\w)")
    for requirement in document.spec.requirements:
        if (english := requirement.english_span) and symbol.name in requirement.english:
            for found in spelled.finditer(document.text, *english):
                if _is_meant(document, requirement, english, symbol, Span(*found.span())):
                    yield Span(*found.span())


def _is_meant(document: Document, requirement: Requirement, english: Span, symbol: Symbol, word: Span) -> bool:
    text, scope = document.text, document.scope
    if text[line_start(text, word.start) : word.start].lstrip().startswith("#"):
        return False
    is_used = any(found.symbol == symbol for found in occurrences_in(requirement, scope))
    is_shared = scope.defines(symbol.name) if symbol.kind == "function" else False
    if symbol.kind == "mode":
        is_shared = any(symbol.name in each.values for each in scope.signals.values() if each.name != symbol.owner)
    if is_shared and not is_used:
        return False
    before, after = text[max(english.start, word.start - 40) : word.start], text[word.end : english.end][:40]
    if _NO_ENGLISH.search(symbol.name) or before.endswith("`") and after.startswith("`"):
        return True
    if not is_used and requirement.formula_text:
        return False
    if symbol.name.isupper() and len(symbol.name) > 1:
        return not re.search(r"\d\s?\Z", before)  # a unit, as in "5 RPM"
    return bool(_OPENS_PHRASE.search(before) and _CLOSES_PHRASE.match(after))
