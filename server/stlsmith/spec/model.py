"""A parsed specification.

A `Block` depends on its own text alone and counts its spans from its own start, so an edit elsewhere in the
file leaves it valid. `Requirement` and `Declaration` place one in the file.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from lark import Token

from stlsmith.logic.declarations import Constant, Definition, Scope, Signal
from stlsmith.logic.diagnostic import Diagnostic, has_error
from stlsmith.logic.syntax.parser import Parsed
from stlsmith.logic.tree import Node, Span

BlockKind: TypeAlias = Literal["requirement", "signal", "const", "let", "trace", "include", "dbc", "other"]


class TraceLine(NamedTuple):
    patterns: tuple[str, ...]  # relative to the specification; several are the logs of one run
    time_column: str | None  # "none" counts rows, and "Date + Time" adds up columns
    time_unit: str | None
    label: Literal["good", "bad"] | None
    time_format: str | None
    hold: float | None
    hold_has_unit: bool
    span: Span  # for a line in an included file, that of the `include`
    databases: tuple[Path, ...] = ()  # those of its specification


class StatusLine(NamedTuple):
    kind: str  # "reviewed", "verify" or "removed"
    value: str
    span: Span  # from its keyword to its end
    value_span: Span


@dataclass(frozen=True, slots=True, eq=False)
class Block:
    kind: BlockKind
    text: str
    name: str | None = None  # a requirement's ID, a declared name or an included path
    name_span: Span | None = None
    english: str = ""
    english_span: Span | None = None
    parsed: Parsed | None = None  # its spans count from the start of `formula_span`
    formula_span: Span | None = None
    value: Signal | Constant | TraceLine | None = None
    value_spans: tuple[Span, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    parameters: tuple[str, ...] | None = None  # of a `let` that has them
    parameter_spans: tuple[Span, ...] = ()
    status_lines: tuple[StatusLine, ...] = ()

    def status(self, kind: str) -> StatusLine | None:
        return next((line for line in reversed(self.status_lines) if line.kind == kind), None)

    @property
    def key(self) -> str:
        """What no other declaration may share. A definition with parameters may have the name of a signal."""
        return f"{self.name or ''}{'' if self.parameters is None else '()'}"

    @property
    def declared(self) -> Signal | Constant | Definition | Node | None:
        """What a declaration's name stands for, or None when it does not parse."""
        if isinstance(self.value, Signal | Constant):
            return self.value
        if self.parsed is None or has_error(self.diagnostics):
            return None
        return self.parsed.tree if self.parameters is None else Definition(self.parameters, self.parsed.tree)


@dataclass(slots=True)
class Placed:
    block: Block
    start: int
    line: int  # from 1

    @property
    def span(self) -> Span:
        return Span(self.start, self.start + len(self.block.text))

    @property
    def formula_span(self) -> Span | None:
        return self._in_file(self.block.formula_span)

    @property
    def formula_text(self) -> str:
        span = self.block.formula_span
        return self.block.text[span.start : span.end] if span else ""

    @property
    def tree(self) -> Node | None:
        """The formula as far as it can be made out. Its spans, and the tokens', count from `formula_span.start`."""
        return self.block.parsed.tree if self.block.parsed else None

    @property
    def tokens(self) -> tuple[Token, ...]:
        return self.block.parsed.tokens if self.block.parsed else ()

    def _in_file(self, span: Span | None) -> Span | None:
        return None if span is None else span.moved(self.start)


@dataclass(slots=True)
class Requirement(Placed):
    formula: Node | None  # `tree`, unless it has an error or a hole
    is_incomplete: bool = False  # it has holes and no error, and so counts as having no formula

    @property
    def id(self) -> str:
        return self.block.name or f"line-{self.line}"

    @property
    def id_span(self) -> Span | None:
        return self._in_file(self.block.name_span)

    @property
    def english(self) -> str:
        """On one line, without ID, bullet or comments."""
        return self.block.english

    @property
    def english_span(self) -> Span | None:
        return self._in_file(self.block.english_span)

    @property
    def is_unwritten(self) -> bool:
        """It has no formula, or one with holes, as opposed to one with an error."""
        return self.is_incomplete or not self.formula_text.strip()

    @property
    def verify(self) -> str | None:
        """The word on its `verify:` line."""
        line = self.block.status("verify")
        return line.value if line else None

    @property
    def is_verified_otherwise(self) -> bool:
        """It has no formula, and is owed none."""
        return self.verify is not None and self.is_unwritten


class Declaration(Placed):
    """A `signal`, `const` or `let`."""

    __slots__ = ()

    @property
    def kind(self) -> BlockKind:
        return self.block.kind

    @property
    def name(self) -> str:
        return self.block.name or ""

    @property
    def name_span(self) -> Span:
        return self._in_file(self.block.name_span) or self.span

    @property
    def value(self) -> Signal | Constant | Definition | Node | None:
        return self.block.declared

    @property
    def value_spans(self) -> tuple[Span, ...]:
        """Where each of a mode signal's values is written."""
        return tuple(span.moved(self.start) for span in self.block.value_spans)


def place(block: Block, start: int, line: int) -> Placed:
    return (Declaration if block.kind in ("signal", "const", "let") else Placed)(block, start, line)


class Include(NamedTuple):
    """Another file whose declarations are in scope, directly or through a further `include`."""

    path: Path
    text: str
    declarations: tuple[Declaration, ...]
    span: Span  # of the `include` in the including file that leads to it


@dataclass(frozen=True)
class Spec:
    text: str
    path: Path | None
    dialect: str  # the name of its format, or "mesh" for a .stl file that is none
    scope: Scope = field(default_factory=Scope)
    requirements: tuple[Requirement, ...] = ()
    declarations: tuple[Declaration, ...] = ()
    traces: tuple[TraceLine, ...] = ()
    included: tuple[Include, ...] = ()
    includes: tuple[Path, ...] = ()  # every file that an `include` names, readable or not
    diagnostics: tuple[Diagnostic, ...] = ()
    databases: tuple[Path, ...] = ()  # the files that `dbc` lines name, here and in included files

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, both from 1."""
        line = max(bisect_right(self._line_starts, offset), 1)
        return line, max(offset - self._line_starts[line - 1], 0) + 1

    def line_text(self, line: int) -> str:
        starts = self._line_starts
        return self.text[starts[line - 1] : starts[line] if line < len(starts) else None].rstrip("\r\n")

    def requirement(self, id: str) -> Requirement | None:
        return next((each for each in self.requirements if each.id == id), None)

    def block_at(self, offset: int) -> Requirement | Declaration | None:
        for placed in (self.requirements, self.declarations):
            index = bisect_right(placed, offset, key=lambda item: item.start) - 1
            if index >= 0 and offset <= placed[index].span.end:
                return placed[index]
        return None

    @cached_property
    def _line_starts(self) -> list[int]:
        return [int(self.text.startswith("\ufeff")), *(match.end() for match in re.finditer(r"\r\n?|\n", self.text))]
