"""Faults in a file's requirements, worded for their author."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from stlsmith.editor.document import Document
from stlsmith.editor.job import Job
from stlsmith.editor.memo import Memo
from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal
from stlsmith.logic.diagnostic import Diagnostic, error, warning
from stlsmith.logic.printer import to_text
from stlsmith.logic.resolve import resolve
from stlsmith.logic.tree import Node
from stlsmith.spec import Requirement, parse_spec

if TYPE_CHECKING:
    from stlsmith.analyse.faults import Fault, Memory

MAX_REQUIREMENTS = 5000
_memories: "Memo[None, Memory]" = Memo()


def specification_faults(document: Document, job: Job) -> list[Diagnostic]:
    # RTAMT and Breach files name their building blocks as formulas too, and those need not hold together.
    is_analysed = document.spec.dialect == "req" and len(document.spec.requirements) <= MAX_REQUIREMENTS
    resolved = list(_resolved(document, job)) if is_analysed else []
    if not resolved:
        return []
    from stlsmith.analyse.faults import Memory, find_faults

    requirements = [requirement for requirement, _ in resolved]
    memory = _memories.table(document).setdefault(None, Memory())
    faults = find_faults([formula for _, formula in resolved], declared_signals(document), memory, job.check)
    return [diagnostic for fault in faults for diagnostic in _diagnostics(fault, requirements)]


def declared_signals(document: Document) -> dict[str, Signal]:
    """A log shows some of a mode's values; only a declaration says that there are no others."""
    declared = parse_spec(document.text, document.path).scope.signals
    return {name: replace(signal, values=()) for name, signal in document.scope.signals.items()} | declared


def _resolved(document: Document, job: Job) -> Iterator[tuple[Requirement, Node]]:
    for requirement in document.spec.requirements:
        job.check()
        if requirement.formula is not None:
            try:
                yield requirement, resolve(requirement.formula, document.scope)
            except InputError:
                continue  # it has a diagnostic of its own


def _diagnostics(fault: "Fault", requirements: list[Requirement]) -> Iterator[Diagnostic]:
    subject = requirements[fault.subject]
    group = [requirements[n] for n in sorted((fault.subject, *fault.others))]
    trigger = fault.trigger and to_text(fault.trigger)
    match fault.code:
        case "unsatisfiable":
            message = f"{subject.id} can never hold, whatever the signals do. Check its limits and signs."
        case "tautology" if trigger:
            message = f"The trigger of {subject.id}, {trigger}, can never occur. Check its limits and signs."
        case "tautology":
            message = f"{subject.id} can never fail, so it checks nothing. Check its limits and signs."
        case "redundant":
            message = f"{subject.id} follows from {requirements[fault.others[0]].id}. Remove it, or make it stricter."
        case _ if not fault.others:
            message = f"{subject.id} can never be met once {trigger} holds. Check the limits in its response."
        case _:
            names = ", ".join(member.id for member in group[:-1]) + f" and {group[-1].id}"
            clash = f"cannot {'both' if len(group) == 2 else 'all'} hold"
            message = f"{names} {clash}{f' once {trigger} holds' if trigger else ''}. Relax or narrow one of them."
    report = error if fault.code in ("unsatisfiable", "conflict") else warning
    for member in group if fault.code == "conflict" else [subject]:
        yield report(fault.code, member.formula_span or member.span, message)
