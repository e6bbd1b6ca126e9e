"""Small pieces of HTML. Users' text goes in through `tag` or `escape` alone."""

from collections.abc import Iterable
from html import escape

MARKS = {"fail": "✗", "error": "!", "inconclusive": "?", "pass": "✓", "untriggered": "○"}


def tag(name: str, text: str, style: str = "") -> str:
    attribute = f' class="{style}"' if style else ""
    return f"<{name}{attribute}>{escape(text)}</{name}>"


def table(headings: Iterable[str], rows: Iterable[Iterable[str]], style: str = "") -> str:
    """Headings and cells are HTML already."""
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>\n" for row in rows)
    return f'<table class="{style}"><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table>'


def folded(summary: str, parts: Iterable[str]) -> str:
    return f"<details><summary>{summary}</summary>{''.join(parts)}</details>"


def verdict_word(verdict: str | None) -> str:
    return tag("span", f"{MARKS[verdict]} {verdict}", verdict) if verdict else tag("span", "not checked", "quiet")
