"""Faults in a file's requirements, worded for their author."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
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
from stlsmith.spec import Requirement
from stlsmith.spec.model import Block

if TYPE_CHECKING:
    from stlsmith.analyse.faults import Fault, Memory

MAX_REQUIREMENTS = 5000
_MOST_KEPT = 100  # each one adds to every keystroke
_memories: "Memo[None, Memory]" = Memo()
_kept: "Memo[None, list[tuple[Fault, dict[int, Block]]]]" = Memo()


def specification_faults(document: Document, job: Job) -> list[Diagnostic]:
    # RTAMT and Breach files name their building blocks as formulas too, and those need not hold together.
    is_analysed = document.spec.dialect == "req" and len(document.spec.requirements) <= MAX_REQUIREMENTS
    resolved = list(_resolved(document, job)) if is_analysed else []
    if not resolved:
        return []
    from stlsmith.analyse.faults import Memory, find_faults

    requirements = [requirement for requirement, _ in resolved]
    declared = _declared_names(document)
    memory, kept = _memories.table(document, declared).setdefault(None, Memory()), _kept.table(document, declared)
    faults = list(find_faults([formula for _, formula in resolved], declared_signals(document), memory, job.check))
    kept[None] = [
        (fault, {n: requirements[n].block for n in (fault.subject, *fault.others)}) for fault in faults[:_MOST_KEPT]
    ]
    return [diagnostic for fault in faults for diagnostic in _diagnostics(fault, requirements)]


def known_faults(document: Document) -> Iterator[Diagnostic]:
    """Those whose requirements have not changed since they were proved, so that underlines do not flicker."""
    if kept := _kept.table(document, _declared_names(document)).get(None):
        current = {each.block: each for each in document.spec.requirements if each.formula is not None}
        for fault, blocks in kept:
            if all(block in current for block in blocks.values()):
                yield from _diagnostics(fault, {n: current[block] for n, block in blocks.items()})


def declared_signals(document: Document) -> dict[str, Signal]:
    """A log shows some of a mode's values; only a declaration says that there are no others."""
    signals = document.scope.signals
    return {name: signal if signal.is_declared else replace(signal, values=()) for name, signal in signals.items()}


def _declared_names(document: Document) -> Hashable:
    """Two equal scopes differ here when a mode's values are declared in one and only logged in the other."""
    shared = (each for file in document.spec.included for each in file.declarations)
    return tuple(each.name for each in (*document.spec.declarations, *shared))


def _resolved(document: Document, job: Job) -> Iterator[tuple[Requirement, Node]]:
    for requirement in job.each(document.spec.requirements):
        if requirement.formula is not None:
            try:
                yield requirement, resolve(requirement.formula, document.scope)
            except InputError:
                continue  # it has a diagnostic of its own


def _diagnostics(
    fault: "Fault", requirements: Sequence[Requirement] | Mapping[int, Requirement]
) -> Iterator[Diagnostic]:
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
