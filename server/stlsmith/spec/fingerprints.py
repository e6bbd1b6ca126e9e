"""Whether a requirement still is what its reviewer saw, and the edits that record a review."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from typing import Literal, TypeAlias

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import Edit, insertion, quoted
from stlsmith.logic.printer import number_text, to_text
from stlsmith.logic.tree import Call, Name, Node, bounds_of, walk
from stlsmith.spec.formats.req.status_lines import STATUS_LINE
from stlsmith.spec.model import Requirement, Spec

ReviewState: TypeAlias = Literal["unformalised", "unreviewed", "changed", "reviewed", "verified-otherwise"]
SETTLED: tuple[ReviewState, ...] = ("reviewed", "verified-otherwise")
STATE_WORDS: dict[ReviewState, str] = {
    "unformalised": "no formula",
    "unreviewed": "not reviewed",
    "changed": "changed since review",
    "reviewed": "reviewed",
    "verified-otherwise": "verified another way",
}
_REST_OF_LINE = re.compile(r"[^\r\n]*")


def review_state(requirement: Requirement, scope: Scope) -> ReviewState:
    reviewed = requirement.block.status("reviewed")
    if reviewed and reviewed.value.lower() != fingerprint(requirement, scope):
        return "changed"
    if requirement.formula is None:
        return "verified-otherwise" if requirement.is_verified_otherwise else "unformalised"
    return "reviewed" if reviewed else "unreviewed"


def fingerprint(requirement: Requirement, scope: Scope) -> str:
    """Users' files store it, so its recipe is fixed. Nothing that a log says goes into it."""
    parts = [" ".join(requirement.english.split())]
    if (parsed := requirement.block.parsed) and parsed.ok:
        parts += [to_text(parsed.tree), *sorted(_meanings(parsed.tree, scope))]
    elif requirement.formula_text:
        parts.append(" ".join(requirement.formula_text.split()))
    content = unicodedata.normalize("NFC", "\n".join(parts))
    return hashlib.sha256(content.encode(errors="replace")).hexdigest()[:8]


def review_edits(spec: Spec, requirement: Requirement) -> list[Edit]:
    """Write its fingerprint. None are needed if it is there already."""
    if requirement.formula is None and not requirement.is_verified_otherwise:
        lack = "has no complete formula" if requirement.is_unwritten else "has an error in its formula"
        raise InputError(f"{requirement.id} {lack}. Mend that before its review, or give it a 'verify:' line.")
    return status_edits(spec, requirement, reviewed=fingerprint(requirement, spec.scope))


def verify_edits(spec: Spec, requirement: Requirement, method: str) -> list[Edit]:
    """Mark it as verified another way. Without a formula it gets a fingerprint too, so that a new sentence shows."""
    word = "-".join(method.split())
    if "#" in word or not STATUS_LINE.match(f" verify: {word}"):
        raise InputError(f"{quoted(method)} is no way to verify. Give one word, such as inspection or analysis.")
    signed = {"reviewed": fingerprint(requirement, spec.scope)} if requirement.is_unwritten else {}
    return status_edits(spec, requirement, verify=word, **signed)


def status_edits(spec: Spec, requirement: Requirement, **values: str) -> list[Edit]:
    """Set the values of its lines of these kinds, adding those that it lacks and keeping all comments."""
    if spec.dialect != "req":
        raise InputError("Only a .req file can record a review. To get one, use 'stlsmith convert --to req'.")
    edits, added = [], ""
    for kind, value in values.items():
        if (line := requirement.block.status(kind)) is None:
            added += f"{newline_of(spec.text)}  {kind}: {value}"
        elif line.value != value:
            span = line.value_span.moved(requirement.start)
            gap = " " * (spec.text[span.start - 1] == ":")
            edits.append(Edit(span, gap + value))
    rest = _REST_OF_LINE.match(spec.text, requirement.span.end)
    return [*edits, insertion(rest.end(), added)] if added and rest else edits


def newline_of(text: str) -> str:
    first = re.search(r"\r\n?|\n", text)
    return first[0] if first else "\n"


def _meanings(formula: Node, scope: Scope) -> set[str]:
    """What the file says of each name that the formula uses, directly or through a let."""
    found: set[str] = set()
    pending: list[tuple[Node, tuple[str, ...]]] = [(formula, ())]
    while pending:
        body, parameters = pending.pop()
        for name, is_called in set(_names(body)):
            inner: tuple[Node, tuple[str, ...]] | None = None
            if is_called and (definition := scope.definitions.get(name)):
                inner = definition.body, definition.parameters
                meaning = f"let {name}({', '.join(definition.parameters)}) = {to_text(definition.body)}"
            elif is_called or name in parameters:
                continue
            elif name in scope.lets:
                inner, meaning = (scope.lets[name], ()), f"let {name} = {to_text(scope.lets[name])}"
            elif constant := scope.constants.get(name):
                meaning = f"const {name} = {number_text(constant.value)} [{constant.unit or ''}]"
            elif (signal := scope.signals.get(name)) and signal.unit and not signal.is_unit_from_logs:
                meaning = f"signal {name} [{signal.unit}]"
            else:
                continue
            if inner and meaning not in found:
                pending.append(inner)
            found.add(meaning)
    return found


def _names(formula: Node) -> Iterator[tuple[str, bool]]:
    for node in walk(formula):
        if isinstance(node, Name):
            yield node.name, False
        elif isinstance(node, Call):
            yield node.function, True
        yield from ((bound.value, False) for bound in bounds_of(node) if isinstance(bound.value, str))
