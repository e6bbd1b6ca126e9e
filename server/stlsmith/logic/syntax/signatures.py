"""Calls that fit no function, and what may have been meant."""

from __future__ import annotations

from collections.abc import Iterable

from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import Diagnostic, error, quoted, replacement
from stlsmith.logic.functions import FORMS, form_called
from stlsmith.logic.printer import name_text
from stlsmith.logic.speller import did_you_mean
from stlsmith.logic.tree import Call, Span

_CALLED = [
    *"always eventually historically once next prev s_next s_prev rise fall not".split(),
    *FORMS.keys() - {"if", "time"},
]
# What other languages call them.
_SYNONYMS = {
    **dict.fromkeys(("avg", "average", "movmean"), ("mean",)),
    **dict.fromkeys(("der", "diff", "derivative", "ddt", "slope"), ("rate",)),
    **dict.fromkeys(("pre", "previous", "last"), ("prev",)),
    **{f"arc{name}": (f"a{name}",) for name in ("sin", "cos", "tan", "tan2")},
    "log": ("ln", "log10"),
    "sum": ("integral", "count"),
    "fabs": ("abs",),
    "sgn": ("sign",),
}
_AS_OPERATORS = {"pow": "x ^ y", "power": "x ^ y", "mod": "x % y", "ite": "if c then a else b"}


def call_problem(call: Call, scope: Scope) -> Diagnostic | None:
    """Why the call fits no function and no definition."""
    name, has_window = call.function, call.interval or call.since
    if form_called(call):
        return None
    if name == "prev":
        ways = "prev(x)"
    elif name in FORMS:
        ways = " or ".join(form.signature for form in FORMS[name])
    elif definition := scope.definitions.get(name):
        if len(call.arguments) == len(definition.parameters) and not has_window:
            return None
        ways = f"{name_text(name)}({', '.join(map(name_text, definition.parameters))})"
    else:
        return unknown_function(name, Span(call.span.start, call.span.start + len(name_text(name))), scope.definitions)
    given = f"{len(call.arguments)} argument{'s' * (len(call.arguments) != 1)}{' and a window' * bool(has_window)}"
    return error("wrong-arguments", call.span, f"{quoted(name)} is given {given}. Write {ways}.")


def unknown_function(name: str, span: Span, defined: Iterable[str] = ()) -> Diagnostic:
    advice, fixes = did_you_mean(name, sorted([*_CALLED, *defined]), span)
    if name.lower() in _AS_OPERATORS:
        advice, fixes = f" Write {_AS_OPERATORS[name.lower()]}.", ()
    elif meant := _SYNONYMS.get(name.lower()):
        advice = f" Did you mean {' or '.join(map(quoted, meant))}?"
        fixes = tuple(replacement(f"Change to {quoted(each)}", span, each) for each in meant)
    defining = f"In a .req file, define it, as in 'let {name[:60]}(x) = ...'"
    advice = advice or f" {defining}; a column name with brackets goes in backticks."
    return error("syntax", span, f"{quoted(name)} is not an operator or a function.{advice}", *fixes)
