"""Users' text inside Markdown, where it must stay text."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def plain(text: str) -> str:
    """One paragraph. All punctuation is escaped, which also stops bare addresses from becoming links."""
    return _PUNCTUATION.sub(r"\\\g<0>", " ".join(text.split()))


def code(text: str) -> str:
    """A highlighted block, fenced by more backticks than the text holds in a row."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}stlsmith\n{text}\n{fence}"
