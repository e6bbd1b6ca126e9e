"""Markdown: tables, list items and paragraphs, and sections whose heading is an ID."""

import re
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from stlsmith.errors import InputError
from stlsmith.importing.column_choice import ColumnChoice
from stlsmith.importing.contents import OBLIGATION, Contents, text_of, without_colours
from stlsmith.importing.rich_text import BLOCK_TAGS, INLINE_TAGS, html_text, list_gap
from stlsmith.importing.tables import Row, add_table, requirement_tables
from stlsmith.spec.files import MAX_FILE_SIZE

_LEAD = re.compile(
    r"""(?:\[[ xX]\]\ )?
        (?: [\[(] (?P<bracketed>[^\W\d][\w./-]*\d\w*) [\])] \ ?[:.–—-]?
          | (?P<marked>(?=[\w./-]*\d)[^\W\d][\w./-]*+|[A-Z]++(?:[_-][A-Z]++)++|[A-Z]{2,}+\ \d++|\d[\d.]*+)
            (?:\ ?:|\ [–—-](?=\ [A-Z]))
          | (?P<bare>[A-Z][A-Z_.-]*[A-Z_-]\d[\d._-]*?|[A-Z]\d+(?=\.)) (?:\.?(?=\ [A-Z]|$)|\ [–—-]) ) (?:\ |$)""",
    re.VERBOSE,
)
_TAG = re.compile(r"<!--|</?(\w+)")
_FRONT_MATTER = re.compile(r"\A---\n\w+:.*?\n---$", re.DOTALL | re.MULTILINE)


class _Passage(NamedTuple):
    id: str
    text: str
    path: tuple[str, ...]
    place: str
    kind: str  # "heading", "item", "paragraph", or "table", whose `id` is its index


def read(content: bytes, name: str, choice: ColumnChoice) -> Contents:
    if len(content) > MAX_FILE_SIZE:
        raise InputError(f"{name} is larger than {MAX_FILE_SIZE // 10**6} MB. Split it.")
    text = re.sub(r"\r\n?", "\n", text_of(content, name)).replace("\u00a0", " ")
    text = re.sub(r"^( *)[•◦▪]", r"\1-", without_colours(text), flags=re.MULTILINE)  # as pasted from other programs
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    root = SyntaxTreeNode(MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text))
    walk, contents = _Walk(text.split("\n"), name), Contents(name)
    walk.visit(root)
    tables, miss = requirement_tables(walk.tables, choice, contents)
    has_ids = any(each.id and each.text and each.kind != "table" for each in walk.passages)
    if has_ids:
        for index in [index for index, table in tables.items() if table.columns.id is None and not table.obliges]:
            contents.remark("Left out, as it seems to hold no requirements", tables.pop(index).where)
    has_ids |= any(table.columns.id is not None for table in tables.values())
    for id, words, path, place, kind in walk.passages:
        if kind == "heading":
            contents.add_heading(path)
        elif kind == "table":
            if int(id) in tables:
                add_table(tables[int(id)], path, contents)
        elif words and (id or sum((kind == "item", not has_ids, bool(OBLIGATION.search(words)))) >= 2):
            # Without an ID, it takes two signs to tell a requirement from prose.
            contents.add(id, words, path, place)
        elif kind == "item" or OBLIGATION.search(words):
            contents.remark(f"Left out, as it has no {'sentence' if id else 'ID'}", place)
    if miss and not any(entry.text for entry in contents.entries):
        raise miss
    return contents


class _Walk:
    def __init__(self, lines: list[str], name: str) -> None:
        self._lines, self._name = lines, name
        self.passages: list[_Passage] = []
        self.tables: list[tuple[str, list[Row]]] = []
        self._above: list[tuple[str, str]] = []
        self._section: tuple[int, bool] | None = None  # the passage of a heading with an ID; whether it has a body yet

    def visit(self, node: SyntaxTreeNode) -> None:
        if node.type == "heading":
            self._heading(node)
        elif node.type == "table":
            rows = [self._row(row) for part in node.children for row in part.children]
            self._add(str(len(self.tables)), "", node, "table")
            self.tables.append((f"the table at {_place(node)}", rows))
        elif node.type == "paragraph":
            self._paragraph(node, "paragraph")
        elif node.type == "list_item":
            self._item(node)
        else:
            count = len(self.passages)
            for child in node.children:
                self.visit(child)
            if node.type.endswith("_list") and count and self._introduces(count - 1):
                self._join(count - 1)

    def _introduces(self, index: int) -> bool:
        """Whether this passage is a requirement that the list after it completes."""
        lead, *items = self.passages[index:]
        is_open = lead.kind == "paragraph" and lead.text.endswith(":")
        are_whole = any(OBLIGATION.search(each.text) for each in items)
        return is_open and bool(lead.id or OBLIGATION.search(lead.text) and not are_whole)

    def _join(self, index: int) -> None:
        """The passages after it that have no ID of their own become part of it."""
        lead, *rest = self.passages[index:]
        text = lead.text
        for each in rest:
            if not each.id:
                text += (list_gap(text) if each.kind == "item" else " ") + each.text
        self.passages[index:] = [lead._replace(text=text.strip()), *(each for each in rest if each.id)]

    def _heading(self, node: SyntaxTreeNode) -> None:
        title = _text(node)
        self._above = [(tag, own) for tag, own in self._above if tag < node.tag]
        id, rest = _split(title)
        is_name = title == f"{id} {rest}" and not re.search(r"[_-]", id)  # such as "ISO26262 Goals"
        self._section = (len(self.passages), False) if id and not (id[0].isdigit() or is_name) else None
        if self._section:
            self._add(id, rest, node, "item")
        elif title:
            self._above.append((node.tag, title))
            self._add("", "", node, "heading")

    def _item(self, node: SyntaxTreeNode) -> None:
        count = len(self.passages)
        for at, child in enumerate(node.children):
            if child.type == "paragraph":
                self._paragraph(child, "item" if at == 0 else "paragraph")
            else:
                self.visit(child)
        own = self.passages[count:]
        if len(own) > 1 and own[0].kind == "item" and (own[0].id or OBLIGATION.search(own[0].text)):
            self._join(count)

    def _paragraph(self, node: SyntaxTreeNode, kind: str) -> None:
        for id, words in _by_id(node):
            if self._section and not id:
                index, has_body = self._section
                owner = self.passages[index]
                before = owner.text if has_body or OBLIGATION.search(owner.text) else ""  # a title is no sentence
                gap = list_gap(before) if kind == "item" else " "
                self.passages[index] = owner._replace(text=f"{before}{gap}{words}".strip())
                self._section = index, True
            else:
                self._section = None
                self._add(id, words, node, kind)

    def _row(self, node: SyntaxTreeNode) -> Row:
        written = re.split(r"(?<!\\)\|", self._lines[node.map[0] if node.map else 0].lstrip("> ").strip().strip("|"))
        if any(cell.strip() for cell in written[len(node.children) :]):
            message = "has more cells than the header, so its sentence may be cut short. Write a bar in a cell as \\|."
            raise InputError(f"{self._name}, {_place(node)} {message}")
        return Row(_place(node), [_text(cell) for cell in node.children])

    def _add(self, id: str, text: str, node: SyntaxTreeNode, kind: str) -> None:
        self.passages.append(_Passage(id, text, tuple(title for _, title in self._above), _place(node), kind))


def _by_id(paragraph: SyntaxTreeNode) -> list[tuple[str, str]]:
    """Requirements on adjacent lines are one paragraph to Markdown."""
    found: list[tuple[str, list[str]]] = []
    for line in "".join(_markup(paragraph)).split("\n"):
        id, rest = _split(html_text(line))
        if not found or id and not id[0].isdigit() and rest and (found[-1][0] or found[-1][1][-1][-1:] in ".:"):
            found.append((id, []))
        found[-1][1].append(line)
    return [_split(html_text(" ".join(lines))) for _, lines in found]


def _split(text: str) -> tuple[str, str]:
    lead = _LEAD.match(text)
    return (lead[lead.lastgroup or 0], text[lead.end() :]) if lead else ("", re.sub(r"^\[[ xX]\] ", "", text))


def _text(node: SyntaxTreeNode) -> str:
    return html_text("".join(_markup(node)))


def _markup(node: SyntaxTreeNode) -> Iterator[str]:
    """As HTML, in which `<speed>` and the stars of `a*b*c` are still text."""
    if node.type in ("text", "code_inline"):
        yield escape(node.content)
    elif node.type in ("softbreak", "hardbreak"):
        yield "\n"
    elif node.type == "html_inline":
        tag = _TAG.match(node.content)
        is_markup = tag and (tag[1] is None or tag[1].lower() in INLINE_TAGS | BLOCK_TAGS)
        yield node.content.replace("\n", " ") if is_markup else escape(node.content)
    elif node.type != "s":
        before = node.previous_sibling if node.type in ("em", "strong") else None
        stars = node.markup if before and before.type == "text" and re.search(r"[\w)]$", before.content[-1:]) else ""
        yield stars
        for child in node.children:
            yield from _markup(child)
        yield stars


def _place(node: SyntaxTreeNode) -> str:
    return f"line {node.map[0] + 1 if node.map else 1}"
