"""Text to trees. Parsing always yields a tree, however broken the text, along with what is wrong."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from lark import Lark, Token
from lark.exceptions import UnexpectedToken

from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import MOST_REPORTED, Diagnostic, FormulaError, error, has_error
from stlsmith.logic.syntax import bad_numbers as bounds
from stlsmith.logic.syntax import misreadings, syntax_errors
from stlsmith.logic.syntax.grammar import load_grammar, tokenize
from stlsmith.logic.syntax.masks import bit_masks
from stlsmith.logic.syntax.recovery import repaired
from stlsmith.logic.syntax.signatures import call_problem
from stlsmith.logic.syntax.spellings import settle_spellings
from stlsmith.logic.syntax.tree_builder import TreeBuilder
from stlsmith.logic.tree import MAX_DEPTH, Call, Name, Node, Span, depth, walk

MAX_FORMULA_LENGTH = 200_000
MISSING = Name("")


class Parsed(NamedTuple):
    tree: Node  # after an error only a guess, with a nameless `Name` for each missing part
    diagnostics: tuple[Diagnostic, ...]
    tokens: tuple[Token, ...]  # in source order, comments included

    @property
    def ok(self) -> bool:
        return not has_error(self.diagnostics)


def parse(text: str, scope: Scope | None = None) -> Node:
    """The formula's tree, or a `FormulaError`. It may call the definitions of the scope."""
    parsed = parse_tolerant(text)
    if not parsed.ok:
        raise FormulaError(parsed.diagnostics)
    calls = (part for part in walk(parsed.tree) if isinstance(part, Call))
    if problem := next(filter(None, (call_problem(call, scope or Scope()) for call in calls)), None):
        raise FormulaError([problem])
    return parsed.tree


def parse_tolerant(text: str) -> Parsed:
    if len(text) > MAX_FORMULA_LENGTH:
        return too_long(text)
    grammar = load_grammar("stl", "formula", TreeBuilder)
    tokens = tokenize(grammar, text)
    comments = [token for token in tokens if token.type == "COMMENT"]
    code = settle_spellings(text, [token for token in tokens if token.type != "COMMENT"])
    tree, diagnostics = parse_tokens(grammar, text, code)
    if "&" in text:
        diagnostics = list(islice(bit_masks(text, code), MOST_REPORTED)) or diagnostics
    if not diagnostics:
        diagnostics = misreadings.ambiguities(text, tree, code)
    in_order = sorted(code + comments, key=lambda token: token.start_pos or 0) if comments else code
    return Parsed(tree, tuple(diagnostics), tuple(in_order))


def too_long(text: str) -> Parsed:
    message = f"The formula is longer than {MAX_FORMULA_LENGTH:,} characters. Split it into several requirements."
    return Parsed(MISSING, (error("too-large", Span(0, len(text)), message),), ())


def parse_tokens(grammar: Lark, text: str, tokens: Sequence[Token]) -> tuple[Node, list[Diagnostic]]:
    """Parse one formula of any dialect."""
    diagnostics = []
    try:
        tree = _build(grammar, tokens)
    except UnexpectedToken as failure:
        diagnostics = syntax_errors.describe(text, tokens, failure.token)
        try:
            tree = _build(grammar, repaired(tokens))
        except UnexpectedToken:
            tree = MISSING
    if len(tokens) >= MAX_DEPTH and depth(tree) > MAX_DEPTH:
        message = f"The formula is nested more than {MAX_DEPTH} operators deep. Split it into several requirements."
        return MISSING, [error("too-large", tree.span, message)]
    return tree, diagnostics or bounds.bad_numbers(tree, tokens)


def _build(grammar: Lark, tokens: Sequence[Token]) -> Node:
    state = grammar.parse_interactive("").parser_state
    for token in tokens:
        state.feed_token(token)
    return state.feed_token(Token("$END", ""), is_end=True).node
