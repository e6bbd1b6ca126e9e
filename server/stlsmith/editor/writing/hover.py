"""Hovers: a formula read back in English, what a name is, and the formulas suggested for a sentence."""

from collections.abc import Iterator
from typing import NamedTuple

from stlsmith.editor.naming.navigation import definitions_of, documentation_of
from stlsmith.editor.naming.occurrences import Symbol, occurrence_at
from stlsmith.editor.writing.markdown import code, plain
from stlsmith.editor.writing.signature_help import signatures_of
from stlsmith.editor.writing.suggestions import confidence_text, written_formula
from stlsmith.logic import tree
from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import has_error
from stlsmith.logic.printer import name_text, to_text
from stlsmith.logic.readback import explain, outline
from stlsmith.logic.tree import Node, Span
from stlsmith.spec import Declaration, Requirement
from stlsmith.spec.formats.req.declaration_lines import constant_text, signal_text
from stlsmith.spec.includes import STANDARD_LIBRARY
from stlsmith.translator import Candidate, Translation
from stlsmith.workspace.document import Document

_LONGEST_SENTENCE = 220
_MOST_POINTS = 60
_CONDITIONS = (tree.Compare, tree.Unary, tree.Connective, tree.Window, tree.Wait, tree.Call)


class Hover(NamedTuple):
    span: Span
    markdown: str


def hover_at(document: Document, offset: int) -> Hover | None:
    """On a formula or a declaration. A formula with an error is not read back, since its tree is a guess."""
    placed = document.spec.block_at(offset)
    occurrence = occurrence_at(document, offset)
    name = occurrence if occurrence and offset < occurrence.span.end else None
    card = _card(document, name.symbol) if name else None
    reading = _reading_at(document, placed, offset) if placed else None
    if card and name:
        return Hover(name.span, f"{card}\n\n---\n\n{reading.markdown}" if reading else card)
    return reading


def sentence_at(document: Document, offset: int) -> Requirement | None:
    requirement = document.requirement_at(offset)
    span = requirement and requirement.english_span
    return requirement if span and span.start <= offset <= span.end else None


def suggestion_hover(document: Document, requirement: Requirement, translation: Translation) -> Hover | None:
    span = requirement.english_span or requirement.span
    if not translation.candidates:
        return None  # any reason is a diagnostic on this sentence, which editors show in the same box
    parts = []
    for rank, candidate in enumerate(translation.candidates):
        label = "Or" if rank else "Suggested formula" if translation.confident else "Unsure draft"
        is_written = candidate.formula == written_formula(requirement)
        heading = f"**{label}** ({confidence_text(candidate)}{', as written below' * is_written})"
        parts += [heading, code(candidate.stl), _read_back(candidate.formula, document.scope, is_part=False)]
        if rank == 0:
            parts += _derivation(candidate)
    for name, unit in translation.undeclared_units.items():
        parts.append(plain(f"{name} has no declared unit. A log that states none is taken to be in {unit}."))
    return Hover(span, "\n\n".join(parts))


def _derivation(candidate: Candidate) -> Iterator[str]:
    # What was copied as it stands needs no telling.
    rows = [f"| {plain(words or '(none)')} | {plain(part)} |" for words, part in candidate.derivations if words != part]
    if rows:
        yield "\n".join(["| These words | Became |", "|---|---|", *rows])
    if candidate.unused:
        yield "**Not used:** " + plain(", ".join(f"“{words}”" for words in candidate.unused))


def _reading_at(document: Document, placed: Requirement | Declaration, offset: int) -> Hover | None:
    span, root = placed.formula_span, placed.tree
    if span is None or root is None or offset >= span.end or not _is_sound(document, placed):
        return None
    if isinstance(placed, Requirement) and placed.english_span and offset <= placed.english_span.end:
        return None
    part = _condition_at(root, offset - span.start) or root
    is_part = part is not root or isinstance(placed, Declaration)
    reading = _read_back(part, document.scope, is_part)
    if part is root:
        return Hover(Span(min(offset, span.start), span.end), reading)
    return Hover(part.span.moved(span.start), f"{code(to_text(part))}\n\n{reading}")


def _is_sound(document: Document, placed: Requirement | Declaration) -> bool:
    if isinstance(placed, Requirement):
        return placed.formula is not None or placed.is_incomplete
    start, end = placed.span
    return not has_error(found for found in document.spec.diagnostics if start <= found.span.start <= end)


def _condition_at(node: Node, offset: int) -> Node | None:
    """The smallest sub-formula there that is more than a name or a number."""
    if not node.span.start <= offset < node.span.end:
        return None
    inner = next(filter(None, (_condition_at(child, offset) for child in tree.children(node))), None)
    return inner or (node if isinstance(node, _CONDITIONS) else None)


def _read_back(node: Node, scope: Scope, is_part: bool) -> str:
    sentence = explain(node, scope, is_part=is_part)
    if len(sentence) <= _LONGEST_SENTENCE:
        return plain(sentence)
    points = outline(node, scope, is_part=is_part)
    lines = [f"{'  ' * point.depth}- {plain(point.text)}" for point in points[:_MOST_POINTS]]
    if len(points) > _MOST_POINTS:
        lines.append(f"\n…and {len(points) - _MOST_POINTS} more lines. Hover over a part to read it.")
    return "\n".join(lines)


def _card(document: Document, symbol: Symbol) -> str | None:
    if symbol.is_built_in:
        return "\n\n".join(
            f"{code(each.label)}\n\n{plain(each.about)}" for each in signatures_of(document, symbol.name)
        )
    if symbol.kind == "parameter":
        return plain(f"{symbol.name} is a parameter of {symbol.owner}.")
    if (declaration := _declaration_of(document, symbol.home)) is None:
        return None
    definitions = definitions_of(document, symbol.home)
    if not definitions:
        return f"{code(declaration)}\n\nA column of the attached logs."
    parts = [code(declaration)]
    if symbol.kind == "function":
        parts.append(plain(documentation_of(document, symbol)))
    if home := definitions[0].path:
        parts.append("From the standard library." if home == STANDARD_LIBRARY else f"Declared in {plain(home.name)}.")
    return "\n\n".join(filter(None, parts))


def _declaration_of(document: Document, symbol: Symbol) -> str | None:
    if symbol.kind != "function":
        return declaration_text(document.scope, symbol.name)
    if (definition := document.scope.definitions.get(symbol.name)) is None:
        return None
    return f"let {signatures_of(document, symbol.name)[0].label} = {to_text(definition.body)}"


def declaration_text(scope: Scope, name: str) -> str | None:
    if name in scope.signals:
        return signal_text(scope.signals[name])
    if name in scope.constants:
        return constant_text(scope.constants[name])
    return f"let {name_text(name)} = {to_text(scope.lets[name])}" if name in scope.lets else None
