"""Formulas that lack an `always`, and so are checked at the first row alone."""

from __future__ import annotations

import re

from stlsmith.logic.calls import inlined
from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import Diagnostic, Fix, insertion, warning
from stlsmith.logic.syntax.parser import Parsed
from stlsmith.logic.syntax.tree_builder import span_of
from stlsmith.logic.tree import PAST_OPS, Connective, Name, Node, Shifted, Unary, Wait, Window, children, operands, walk

_SPEAKS_OF_THE_START = re.compile(
    r"""\b(?: initial(?:ly)? | initiali[sz]ation | start-?\ ?up | (?:power|switch|key)[- ]?(?:on|up)
            | boot(?:-?up)? | outset | (?:at|on|from)\ (?:the\ )?(?:very\ )?(?:start|beginning|first|launch|reset)
            | (?:first|starting)\ (?:row|sample|step|moment|cycle|tick|instant|value|reading|state|mode|condition)
            | (?:start|begin)s?\ (?:out|off|with|at|as|from|below|above|in(?!\ \d))
            | (?:log|run|trace|test|recording|simulation|system)\ (?:starts|begins)
            | (?:time|t)\ ?(?:==?\ ?)?(?:0(?![.,]\d)|zero) )\b""",
    re.VERBOSE | re.IGNORECASE,
)


def first_row_only(parsed: Parsed, english: str, scope: Scope, is_req: bool) -> Diagnostic | None:
    """For a formula with no errors. Spans count from its start."""
    formula = inlined(parsed.tree, scope) if scope.definitions else parsed.tree
    if not _rests_on_first_row(formula, scope) or _SPEAKS_OF_THE_START.search(english):
        return None
    if not any(isinstance(part, Name) for part in walk(formula)):
        return None
    what = "The trigger is looked for" if _looks_ahead(formula, scope) else "This formula is checked"
    if not is_req:
        return warning("first-row-only", parsed.tree.span, f"{what} at the first row only. It may lack an always.")
    code = [span_of(token) for token in parsed.tokens if token.type != "COMMENT"]
    fix = Fix("Put it inside always()", (insertion(code[0].start, "always("), insertion(code[-1].end, ")")))
    message = f"{what} at the first row only. Put it inside always(), or say 'initially' in its sentence."
    return warning("first-row-only", parsed.tree.span, message, fix)


def _rests_on_first_row(node: Node, scope: Scope) -> bool:
    """It looks no further, or only if a trigger holds there."""
    match node:
        case Window("always"):
            return False
        case Name(name) if name in scope.lets:
            return _rests_on_first_row(inlined(scope.lets[name], scope), scope)
        case Connective("and"):
            return all(_rests_on_first_row(member, scope) for member in operands("and", node))
        case Connective("->", trigger):
            return not _looks_ahead(trigger, scope)
        case Connective("or"):
            return not all(_looks_ahead(member, scope) for member in operands("or", node))
    return not _looks_ahead(node, scope)


def _looks_ahead(formula: Node, scope: Scope) -> bool:
    pending, seen = [formula], set()
    while pending:
        node = pending.pop()
        match node:
            case Window(op) | Wait(op) if op not in PAST_OPS:
                return True
            case Unary("next" | "s_next"):
                return True
            case Shifted(_, offset) if not offset.negated and (isinstance(offset.value, str) or offset.value > 0):
                return True
            case Name(name) if name in scope.lets and name not in seen:
                seen.add(name)
                pending.append(inlined(scope.lets[name], scope))
        pending += children(node)
    return False
