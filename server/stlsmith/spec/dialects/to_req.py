"""An RTAMT or Breach specification as a .req file."""

from __future__ import annotations

import re
from typing import NamedTuple

from stlsmith.logic.builder import span_of
from stlsmith.logic.declarations import Constant, Signal
from stlsmith.logic.grammar import tokenize
from stlsmith.logic.printer import name_text, to_text
from stlsmith.logic.tree import Compare, Connective, Name, Node, Shifted, Unary, Wait, Window, walk
from stlsmith.spec.declaring import constant_text, signal_text
from stlsmith.spec.dialects.statements import grammar_of
from stlsmith.spec.layout import plain_lines
from stlsmith.spec.model import Declaration, Placed, Requirement, Spec


class Conversion(NamedTuple):
    text: str
    changes: list[str]  # where the meaning differs
    omissions: list[str]  # what could not be carried over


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


def meaning_changes(nodes: list[Node], dialect: str) -> list[str]:
    """How the other tool differs from stlsmith on formulas made of these nodes, in either direction."""
    ops = {node.op for node in nodes if isinstance(node, Unary | Compare | Connective | Wait)}
    is_timed = any(isinstance(node, Shifted) or isinstance(node, Window | Wait) and node.interval for node in nodes)
    changes: dict[str, object]
    if dialect == "breach":
        changes = {
            "Breach interpolates between samples, whereas stlsmith holds each value until the next.": bool(nodes),
            "Where a window or a shift reaches outside the log, stlsmith's result is unknown.": is_timed,
            "Breach's == allows a difference of 1e-13, whereas stlsmith's is exact.": "==" in ops,
        }
    else:
        changes = {
            "RTAMT's discrete-time monitor counts rows at its declared sampling period, whereas stlsmith reads the "
            "timestamps.": is_timed,
            "RTAMT cuts a window short at the ends of the log, where stlsmith's result is unknown.": is_timed,
            "In RTAMT, rise and fall can be true at the first sample; in stlsmith they are false.": ops
            & {"rise", "fall"},
            "In RTAMT, next and prev are true beyond the log; in stlsmith they are unknown.": ops & {"next", "prev"},
            "RTAMT scores == and != by distance, so a kept and a broken rule can both score 0; stlsmith's are true or "
            "false.": ops & {"==", "!="},
            "RTAMT's iff and xor score the distance between two margins; stlsmith's compare truth.": "<->" in ops,
            "RTAMT gives a margin and no verdict: it cannot tell < from <=, and never says untriggered or "
            "inconclusive.": bool(nodes),
        }
    return [change for change, applies in changes.items() if applies]


def _omission(line: int) -> str:
    return f"Line {line} has an error, and is kept only as a comment."


def _declared(placed: Placed) -> str:
    value = placed.block.declared
    if isinstance(value, Signal):
        return signal_text(value)
    if isinstance(value, Constant):
        return constant_text(value)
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
