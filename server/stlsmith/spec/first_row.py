"""Formulas that lack an `always`, and so are checked at the first row alone."""

from __future__ import annotations

import re
from collections.abc import Mapping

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


def first_row_only(parsed: Parsed, english: str, lets: Mapping[str, Node], is_req: bool) -> Diagnostic | None:
    """For a formula with no errors. Spans count from its start."""
    formula = parsed.tree
    if not _rests_on_first_row(formula, lets) or _SPEAKS_OF_THE_START.search(english):
        return None
    if not any(isinstance(part, Name) for part in walk(formula)):
        return None
    what = "The trigger is looked for" if _looks_ahead(formula, lets) else "This formula is checked"
    if not is_req:
        return warning("first-row-only", formula.span, f"{what} at the first row only. It may lack an always.")
    code = [span_of(token) for token in parsed.tokens if token.type != "COMMENT"]
    fix = Fix("Put it inside always()", (insertion(code[0].start, "always("), insertion(code[-1].end, ")")))
    message = f"{what} at the first row only. Put it inside always(), or say 'initially' in its sentence."
    return warning("first-row-only", formula.span, message, fix)


def _rests_on_first_row(node: Node, lets: Mapping[str, Node]) -> bool:
    """It looks no further, or only if a trigger holds there."""
    match node:
        case Window("always"):
            return False
        case Name(name) if name in lets:
            return _rests_on_first_row(lets[name], lets)
        case Connective("and"):
            return all(_rests_on_first_row(member, lets) for member in operands("and", node))
        case Connective("->", trigger):
            return not _looks_ahead(trigger, lets)
        case Connective("or"):
            return not all(_looks_ahead(member, lets) for member in operands("or", node))
    return not _looks_ahead(node, lets)


def _looks_ahead(formula: Node, lets: Mapping[str, Node]) -> bool:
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
            case Name(name) if name in lets and name not in seen:
                seen.add(name)
                pending.append(lets[name])
        pending += children(node)
    return False
