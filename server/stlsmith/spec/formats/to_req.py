"""An RTAMT or Breach specification as a .req file."""

from __future__ import annotations

import re

from stlsmith.logic.declarations import Constant, Definition, Signal
from stlsmith.logic.printer import name_text, to_text
from stlsmith.logic.syntax.grammar import tokenize
from stlsmith.logic.syntax.tree_builder import span_of
from stlsmith.logic.tree import Name, Node, walk
from stlsmith.spec.formats.differences import Conversion, meaning_changes
from stlsmith.spec.formats.req.declaration_lines import constant_text, signal_text
from stlsmith.spec.formats.req.layout import plain_lines
from stlsmith.spec.formats.statements import grammar_of
from stlsmith.spec.model import Declaration, Placed, Requirement, Spec


def to_req(spec: Spec) -> Conversion:
    entries: list[tuple[int, str]] = _comments(spec)
    omissions: list[str] = []
    nodes: list[Node] = []
    seen: set[str] = set()
    faulty = {id(spec.block_at(found.span.start)) for found in spec.diagnostics if found.severity == "error"}
    for found in spec.diagnostics:
        if found.severity == "error" and spec.block_at(found.span.start) is None:
            omissions.append(_omission(spec.position(found.span.start)[0]))
            entries.append((found.span.start, _commented(plain_lines(spec.text[found.span.start : found.span.end]))))
    for placed in (*spec.declarations, *spec.requirements):
        if isinstance(placed, Declaration) and placed.name in seen and id(placed) not in faulty:
            continue
        if id(placed) in faulty:
            omissions.append(_omission(placed.line))
            entries.append((placed.start, _commented(placed.block.text)))
        else:
            entries.append(
                (placed.start, _requirement(placed) if isinstance(placed, Requirement) else _declared(placed))
            )
            nodes += walk(placed.tree) if placed.tree else ()
            seen.add(placed.name if isinstance(placed, Declaration) else "")
    # A .req file that declares some signals must declare them all.
    used = dict.fromkeys(node.name for node in nodes if isinstance(node, Name))
    undeclared = [signal_text(Signal(name, "real")) for name in used if not spec.scope.defines(name)]
    lines = [*undeclared, *[""] * bool(undeclared), *(text for _, text in sorted(entries, key=lambda entry: entry[0]))]
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip() + "\n"
    return Conversion(text, meaning_changes(nodes, spec.dialect), omissions)


def _omission(line: int) -> str:
    return f"Line {line} has an error, and is kept only as a comment."


def _declared(placed: Placed) -> str:
    value = placed.block.declared
    if isinstance(value, Signal):
        return signal_text(value)
    if isinstance(value, Constant):
        return constant_text(value)
    assert not isinstance(value, Definition)  # no other format has them
    return f"let {name_text(placed.block.name or '')} = {to_text(value)}" if value else ""


def _requirement(requirement: Requirement) -> str:
    name = requirement.id
    if not re.search(r"[\d_-]", name):  # without one of these it would be English, not an ID
        name += "-1"
    head = f"{name}:\n" if requirement.id_span else "\n"
    return f"{head}  stl: {to_text(requirement.formula or Name(''))}\n"


def _comments(spec: Spec) -> list[tuple[int, str]]:
    text = plain_lines(spec.text)
    comments = []
    for token in tokenize(grammar_of(spec.dialect), text):
        if token.type == "COMMENT":
            start = span_of(token).start
            words = re.sub(r"^(?:#|//|/\*+)|(?<!\*)\*++/$|^[^\S\n]*+\*(?!/)", "", token, flags=re.MULTILINE).strip()
            follows_blank = re.search(r"\n\s*\n\s*$", text[max(start - 40, 0) : start])
            comments.append((start, "\n" * bool(follows_blank) + _commented(words)))
    return comments


def _commented(text: str) -> str:
    return "\n".join(f"# {line.strip()}".rstrip() for line in text.split("\n"))
