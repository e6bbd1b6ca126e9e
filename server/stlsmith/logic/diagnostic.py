"""One record for every finding, which the terminal and the editor both render."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from stlsmith.errors import InputError
from stlsmith.logic.tree import MAX_DEPTH, MAX_EXPANDED_SIZE, Span

Severity: TypeAlias = Literal["error", "warning", "hint"]
MOST_REPORTED = 20  # of one kind in one formula; more would bury the first


class Edit(NamedTuple):
    span: Span
    text: str


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]


@dataclass(frozen=True, slots=True)
class Diagnostic:
    span: Span
    severity: Severity
    code: str  # each has a section in docs/diagnostics.md, which a test holds to
    message: str
    fixes: tuple[Fix, ...] = ()

    def moved(self, by: int) -> Diagnostic:
        fixes = tuple(
            Fix(fix.title, tuple(Edit(edit.span.moved(by), edit.text) for edit in fix.edits)) for fix in self.fixes
        )
        return Diagnostic(self.span.moved(by), self.severity, self.code, self.message, fixes)


class FormulaError(InputError):
    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = tuple(diagnostics)

    def __str__(self) -> str:
        return " ".join(diagnostic.message for diagnostic in self.diagnostics)


def error(code: str, span: Span, message: str, *fixes: Fix) -> Diagnostic:
    return Diagnostic(span, "error", code, message, fixes)


def warning(code: str, span: Span, message: str, *fixes: Fix) -> Diagnostic:
    return Diagnostic(span, "warning", code, message, fixes)


def too_large(span: Span) -> Diagnostic:
    message = (
        f"With its lets written out, the formula is over {MAX_DEPTH} operators deep or has over "
        f"{MAX_EXPANDED_SIZE:,} parts. Split it into several requirements."
    )
    return error("too-large", span, message)


def broken_declaration(name: str, span: Span) -> Diagnostic:
    return error("broken-declaration", span, f"The declaration of {quoted(name)} has an error. Mend that first.")


def has_error(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(diagnostic.severity == "error" for diagnostic in diagnostics)


def replacement(title: str, span: Span, text: str) -> Fix:
    return Fix(title, (Edit(span, text),))


def insertion(offset: int, text: str) -> Edit:
    return Edit(Span(offset, offset), text)


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """The text after edits that do not overlap."""
    parts: list[str] = []
    done = 0
    for edit in sorted(edits, key=lambda edit: edit.span):
        parts += (text[done : edit.span.start], edit.text)
        done = edit.span.end
    return "".join(parts) + text[done:]


def quoted(text: str) -> str:
    """Users' text inside a message: on one line, and short."""
    line = " ".join(text[:200].split())
    return f"'{line}'" if len(line) <= 60 else f"'{line[:57]}...'"


def listed(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
