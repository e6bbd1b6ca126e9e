"""What reading RTAMT's and Breach's statements has in common."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from lark import Lark, Token

from stlsmith.logic.declarations import Constant, Signal
from stlsmith.logic.diagnostic import MOST_REPORTED, Diagnostic, error, quoted
from stlsmith.logic.syntax.grammar import load_grammar, tokenize
from stlsmith.logic.syntax.parser import MAX_FORMULA_LENGTH, MISSING, Parsed, parse_tokens, too_long
from stlsmith.logic.syntax.tree_builder import TreeBuilder, span_of
from stlsmith.logic.tree import Name, Node, Span, map_children, walk
from stlsmith.spec.formats.req.layout import plain_lines
from stlsmith.spec.model import Block, BlockKind, Placed, place

Tokens = Sequence[Token]
MAX_FOREIGN_SIZE = 500_000  # these files are parsed whole after every edit


class Statement(NamedTuple):
    """A formula, named or not, before it is known whether it is a requirement or only a part of one."""

    name: Token | None
    start: int
    formula_span: Span
    parsed: Parsed


def foreign_blocks(dialect: str, read: Callable[[File], None], text: str, *before_edit: object) -> list[Placed]:
    if len(text) > MAX_FOREIGN_SIZE:
        problem = error("too-large", Span(0, 1), f"The file is larger than {MAX_FOREIGN_SIZE // 1000} kB. Split it.")
        return [Placed(Block("other", text[:1], diagnostics=(problem,)), 0, 1)]
    text = plain_lines(text)
    read(file := File(" " + text[1:] if text.startswith("\ufeff") else text, dialect))
    return file.placed()


def grammar_of(dialect: str) -> Lark:
    return load_grammar(dialect, "formula", TreeBuilder)


def extent(tokens: Tokens) -> Span:
    return Span(span_of(tokens[0]).start, span_of(tokens[-1]).end)


def unsupported(span: Span, construct: str) -> Diagnostic:
    message = f"stlsmith cannot evaluate {construct}, so this is not checked. Log its value as a signal of its own."
    return error("unsupported", span, message)


def _respelled(node: Node, respell: Callable[[Node], Node]) -> Node:
    return respell(map_children(node, lambda child: _respelled(child, respell)))


class File:
    """Collects the blocks of one file."""

    def __init__(self, text: str, dialect: str) -> None:
        self.text = text
        self.grammar = grammar_of(dialect)
        self.tokens = [token for token in tokenize(self.grammar, text) if token.type != "COMMENT"]
        self._blocks: list[tuple[int, Block]] = []

    def define(
        self,
        head: Tokens,
        body: Tokens,
        prepare: Callable[[Tokens], tuple[Tokens, list[Diagnostic]]],
        respell: Callable[[Node], Node],
    ) -> Statement:
        """`head` is the name and its sign, if any. `prepare` sees the tokens first, and what it objects to stands.

        `respell` gives our form of each node, from the leaves up.
        """
        span = extent(body) if body else span_of(head[-1])
        source = self.text[span.start : span.end]
        if not body:
            parsed = Parsed(MISSING, (error("syntax", Span(0, len(source)), "The formula is missing. Write one."),), ())
        elif len(source) > MAX_FORMULA_LENGTH:
            parsed = too_long(source)
        else:
            tokens = tokenize(self.grammar, source)
            code, objections = prepare([token for token in tokens if token.type != "COMMENT"])
            tree, problems = parse_tokens(self.grammar, source, code)
            is_refused = any(objection.severity == "error" for objection in objections)
            parsed = Parsed(
                _respelled(tree, respell),
                tuple(objections[:MOST_REPORTED] + ([] if is_refused else problems)),
                tuple(tokens),
            )
        return Statement(head[0] if head else None, extent(head).start if head else span.start, span, parsed)

    def add_formulas(self, definitions: Sequence[Statement], values: Collection[str] = ()) -> None:
        """A formula that no other uses is a requirement, unless it is among the named `values`."""
        used = {
            node.name
            for definition in definitions
            for node in walk(definition.parsed.tree)
            if isinstance(node, Name) and node.name != definition.name
        }
        for name, start, span, parsed in definitions:
            formula_span = span.moved(-start)
            block = Block(
                "let" if name in used or name in values else "requirement",
                self.text[start : span.end],
                name and str(name),
                span_of(name).moved(-start) if name else None,
                parsed=parsed,
                formula_span=formula_span,
                diagnostics=tuple(problem.moved(formula_span.start) for problem in parsed.diagnostics),
            )
            self._blocks.append((start, block))

    def declare(self, statement: Tokens, name: Token, value: Signal | Constant | Diagnostic) -> None:
        span = extent(statement)
        kind: BlockKind = "signal" if isinstance(value, Signal) else "const"
        block = Block(kind, self.text[span.start : span.end], str(name), span_of(name).moved(-span.start))
        if isinstance(value, Diagnostic):
            block = replace(block, diagnostics=(value.moved(-span.start),))
        else:
            block = replace(block, name=value.name, value=value)
        self._blocks.append((span.start, block))

    def reject(self, statement: Tokens, form: str) -> None:
        start, end = extent(statement)
        source = self.text[start:end]
        problem = error(
            "malformed-declaration", Span(0, end - start), f"{quoted(source)} is not understood. Write {form}."
        )
        self._blocks.append((start, Block("other", source, diagnostics=(problem,))))

    def placed(self) -> list[Placed]:
        blocks, line, counted = [], 1, 0
        for start, block in sorted(self._blocks, key=lambda entry: entry[0]):
            line += self.text.count("\n", counted, start)
            counted = start
            blocks.append(place(block, start, line))
        return blocks
