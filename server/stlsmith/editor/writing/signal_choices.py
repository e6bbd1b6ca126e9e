"""All of a file's signals as a list to search: to write one into a formula, or to declare some."""

from dataclasses import dataclass, replace

from stlsmith.editor.edits import add_declarations
from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal
from stlsmith.logic.diagnostic import Edit, insertion
from stlsmith.logic.printer import name_text
from stlsmith.spec.formats.req.declaration_lines import signal_text
from stlsmith.workspace.document import Document


@dataclass(frozen=True)
class SignalChoice:
    name: str
    about: str
    edit: Edit


def is_in_formula(document: Document, offset: int) -> bool:
    """Spaces after a formula count, since that is where its next name is typed."""
    end = len(document.text[:offset].rstrip(" \t"))
    placed = document.spec.block_at(end)
    span = placed.formula_span if placed else None
    return span is not None and span.start <= offset and end <= span.end


def signal_choices(document: Document, offset: int) -> list[SignalChoice]:
    """In a formula, each inserts its name. Elsewhere, each of the logs' undeclared signals declares itself."""
    columns = (document.attachments and document.attachments.columns) or {}
    if is_in_formula(document, offset):
        if not (signals := {**columns, **document.scope.signals}):
            raise InputError('There are no signals to choose from. Attach a log, as in trace "logs/*.csv".')
        gap = " " * document.text[offset - 1].isalnum()
        return [_choice(each, insertion(offset, gap + name_text(each.name))) for each in signals.values()]
    if not columns:
        raise InputError('No log could be read. Attach one, as in trace "logs/*.csv".')
    declared = {name for name, signal in document.scope.signals.items() if signal.is_declared}
    if not (undeclared := [signal for name, signal in columns.items() if name not in declared]):
        raise InputError("Every signal of the logs is declared. To insert a name, put the cursor in a formula.")
    has_signals = any(each.kind == "signal" for each in document.spec.declarations)
    below = None if has_signals else document.spec.traces[-1].span
    place = add_declarations(document, [""], below)
    # A log's first rows may not show every mode, and a declared list makes any other an error.
    lines = (signal_text(replace(each, values=())) for each in undeclared)
    return [_choice(each, Edit(place.span, place.text + line)) for each, line in zip(undeclared, lines, strict=True)]


def _choice(signal: Signal, edit: Edit) -> SignalChoice:
    kind = ", ".join(signal.values) or signal.type
    about = " ".join(filter(None, [kind, signal.unit and f"[{signal.unit}]", signal.about]))
    return SignalChoice(signal.name, about, edit)
