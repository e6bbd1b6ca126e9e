"""Loading the Lark grammars."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

from lark import Lark, Token
from lark.lark import PostLex
from platformdirs import user_cache_path


class _KeepEveryToken(PostLex):
    """Lark leaves out terminals that no rule uses unless a post-lexer asks for them."""

    always_accept = ("COMMENT", "STRAY", "MARK", "FOREIGN")

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        return stream


@cache
def load_grammar(name: str, start: str, builder: type | None = None, lexer: str = "basic") -> Lark:
    """The parser's tables are cached in the user's own directory, since Lark unpickles them."""
    folder = user_cache_path("stlsmith", appauthor=False)
    with suppress(OSError):  # without a writable home the tables are built on every run
        folder.mkdir(parents=True, exist_ok=True)
    return Lark.open(
        str(Path(import_module("stlsmith.grammars").__path__[0], f"{name}.lark")),
        start=start,
        parser="lalr",
        lexer=lexer,
        postlex=_KeepEveryToken() if lexer == "basic" else None,
        transformer=builder() if builder else None,
        cache=str(folder / f"{name}.lark.cache") if folder.is_dir() else False,
    )


def tokenize(grammar: Lark, text: str) -> list[Token]:
    return list(grammar.parse_interactive(text).lexer_thread.lex(None))
