"""Actions that write `signal` declarations."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from stlsmith.editor.edits import add_declarations
from stlsmith.editor.naming.occurrences import occurrence_at, occurrences_in
from stlsmith.editor.offers import Action
from stlsmith.logic import tree
from stlsmith.logic.declarations import Signal, SignalType
from stlsmith.logic.diagnostic import Edit, insertion, quoted
from stlsmith.logic.functions import form_called
from stlsmith.logic.tree import Compare, Name, Node, Span
from stlsmith.spec import Declaration
from stlsmith.spec.formats.req.declaration_lines import signal_text
from stlsmith.workspace.document import Document

_TYPES: dict[str | None, SignalType] = {"number": "real", "condition": "bool"}
_ASKS_TO_DECLARE = re.compile(r"(?:may not be (?P<mistaken>.+?)\. .*?)?\b[Dd]eclare '(?P<phrase>.+?)'(?!\w)")
_TYPE_WORD = re.compile(r"\s*:[^\S\n]*\w*")


def declare_columns(document: Document, span: Span) -> Iterator[Action]:
    """All of them from a `trace` line, or the one under the cursor."""
    columns = (document.attachments and document.attachments.columns) or {}
    line = next((line for line in document.spec.traces if line.span.start <= span.start <= line.span.end), None)
    if line:
        names = list(columns)
    else:
        occurrence = occurrence_at(document, span.start) if columns else None
        names = [occurrence.symbol.name] if occurrence and occurrence.symbol.name in columns else []
    declared = _declarations(document)
    if signals := [columns[name] for name in names if name not in declared]:
        lines = [signal_text(_with_used_values(document, signal)) for signal in signals]
        what = f"the column {quoted(signals[0].name)}" if len(signals) == 1 else f"the logs' {len(signals)} columns"
        below = None if document.spec.declarations else document.spec.traces[-1].span
        yield Action(f"Declare {what}", [add_declarations(document, lines, below)], kind="refactor")


def declare_units(document: Document, units: Mapping[str, str], formula: Node) -> Iterator[Action]:
    """Gives signals that have no unit the one that their sentence uses."""
    declared = _declarations(document)
    for name, unit in units.items():
        if name in declared:
            edits = _add_unit(document, declared[name], unit)
        else:
            signals = {name: Signal(name, "real", unit)}
            if not document.scope.signals and not document.spec.traces:
                # The first declaration makes every undeclared name an error, so the others are declared with it.
                blocks = (*document.spec.declarations, *document.spec.requirements)
                trees = [placed.tree for placed in blocks if not placed.block.parameters]
                used = _signals_used(filter(None, [*trees, formula]))
                signals = {signal.name: signal for signal in used if signal.name not in declared} | signals
            edits = [add_declarations(document, [signal_text(signal) for signal in signals.values()])]
        if edits:
            yield Action(f"Declare {quoted(name)} in {unit}", edits)


def declare_unknown(document: Document, span: Span) -> Iterator[Action]:
    """The name under the cursor, as what its formula takes it for. A declaration cannot add a column to a log."""
    occurrence, placed = occurrence_at(document, span.start), document.spec.block_at(span.start)
    if not (occurrence and placed and placed.tree) or document.spec.dialect != "req" or document.spec.traces:
        return
    if any(found.code == "unknown-signal" and found.span == occurrence.span for found in document.spec.diagnostics):
        for signal in _signals_used([placed.tree]):
            if signal.name == occurrence.symbol.name:
                line = signal_text(replace(signal, type=signal.type or "real"))
                yield Action(f"Add {quoted(line)}", [add_declarations(document, [line])])


def declare_missing(document: Document, hint: str) -> Iterator[Action]:
    """The thing that a sentence speaks of, where the translator's hint asks for it to be declared."""
    if not (asked := _ASKS_TO_DECLARE.search(hint)):
        return
    phrase, mistaken = asked["phrase"], document.scope.signals.get(asked["mistaken"] or "")
    name = re.sub(r"\W+", "_", phrase)
    if not document.scope.defines(name):
        kind: SignalType = "bool" if mistaken and mistaken.type == "bool" else "real"
        # No unit: the sentence's may not be the log's, and a number keeps its own.
        line = signal_text(Signal(name, kind, about=phrase))
        yield Action(f"Declare {quoted(phrase)}", [add_declarations(document, [line])])


def _declarations(document: Document) -> dict[str, Declaration]:
    included = [declaration for file in document.spec.included for declaration in file.declarations]
    return {declaration.block.key: declaration for declaration in (*document.spec.declarations, *included)}


def _add_unit(document: Document, declaration: Declaration, unit: str) -> list[Edit]:
    signal, type_word = declaration.value, _TYPE_WORD.match(document.text, declaration.name_span.end)
    is_here = any(declaration is own for own in document.spec.declarations)
    if is_here and type_word and isinstance(signal, Signal) and not signal.values:
        return [insertion(type_word.end(), f" [{unit}]")]
    return []


def _with_used_values(document: Document, column: Signal) -> Signal:
    """A log's first rows may not show every mode, and a declared list makes any other an error."""
    if not column.values:
        return column
    blocks = (*document.spec.declarations, *document.spec.requirements)
    used = [
        occurrence.symbol.name
        for placed in blocks
        if column.name in placed.block.text
        for occurrence in occurrences_in(placed, document.scope)
        if occurrence.symbol.kind == "mode" and occurrence.symbol.owner == column.name
    ]
    return replace(column, values=tuple(dict.fromkeys([*column.values, *used])))


def _signals_used(formulas: Iterable[Node]) -> list[Signal]:
    types: dict[str, SignalType | None] = {}
    for formula in formulas:
        for node in tree.walk(formula):
            for name, kind in _operand_types(node):
                types[name] = kind if kind == "bool" else types.get(name) or kind
        if isinstance(formula, Name):
            types.setdefault(formula.name, None)
    return [Signal(name, kind) for name, kind in types.items() if name not in ("", "time")]


def _operand_types(node: Node) -> list[tuple[str, SignalType | None]]:
    operands = tree.children(node)
    names = [operand.name for operand in operands if isinstance(operand, Name)]
    if isinstance(node, tree.Call):
        form = form_called(node)
        sorts = form.sorts_for(len(node.arguments)) if form else [None] * len(node.arguments)
        typed = zip(operands, ["condition"] * bool(node.since) + sorts, strict=True)
        return [(each.name, _TYPES.get(sort)) for each, sort in typed if isinstance(each, Name)]
    if isinstance(node, tree.Shifted) or isinstance(node, tree.Unary) and node.op == "prev":
        return [(name, None) for name in names]
    if isinstance(node, Compare) and node.op in ("==", "!="):
        if len(names) == 2 and names[1].isupper() or any(isinstance(side, tree.Text) for side in operands):
            return [(name, "enum") for name in names[:1]]
        return [(name, None) for name in names]
    is_numeric = isinstance(node, Compare | tree.Arithmetic | tree.Negate)
    return [(name, "real" if is_numeric else "bool") for name in names]
