"""Reasons why a suggestion must not be shown as sure, however likely the model finds it."""

from __future__ import annotations

from collections.abc import Iterator

from stlsmith.logic.checks import check_formula
from stlsmith.logic.declarations import Scope
from stlsmith.logic.printer import to_text
from stlsmith.logic.resolve import resolve
from stlsmith.logic.syntax.parser import parse_tolerant
from stlsmith.logic.tree import Node
from stlsmith.spec.first_row import first_row_only
from stlsmith.translator.drift import find_drift


def findings_of_check(formula: Node, english: str, scope: Scope) -> Iterator[str]:
    """What `stlsmith check` would say of it. The solver comes last, so that a caller may stop before it loads."""
    parsed = parse_tolerant(to_text(formula))
    found = [*parsed.diagnostics, *check_formula(parsed.tree, scope, closed=bool(scope.signals))]
    yield from (each.message for each in found)
    if warning := first_row_only(parsed, english, scope, is_req=True):
        yield warning.message
    yield from find_drift(english, formula, scope)
    if not found:
        from stlsmith.analyse.fault_search import find_faults

        for fault in find_faults([resolve(formula, scope)], scope.signals):
            yield "This reading can never fail." if fault.code == "tautology" else "This reading can never hold."
