"""Faults that the solver proves in a file's requirements, worded for their author."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from stlsmith.checking.remarks import Remark
from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal
from stlsmith.logic.diagnostic import Severity
from stlsmith.logic.printer import to_text
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Job

if TYPE_CHECKING:
    from stlsmith.analyse.fault_search import Fault

MAX_REQUIREMENTS = 5000


def specification_faults(document: Document, job: Job) -> list[Remark]:
    # RTAMT and Breach files name their building blocks as formulas too, and those need not hold together.
    if document.spec.dialect != "req" or len(document.spec.requirements) > MAX_REQUIREMENTS:
        return []
    formulas = {}
    for index, requirement in enumerate(job.each(document.spec.requirements)):
        if requirement.formula is not None:
            with suppress(InputError):  # it has a diagnostic of its own
                formulas[index] = document.resolved(requirement)
    if not formulas:
        return []
    from stlsmith.analyse.fault_search import Memory, find_faults

    memory, indexes = document.kept("proofs").setdefault(None, Memory()), list(formulas)
    faults = find_faults(list(formulas.values()), declared_signals(document), memory, job.check)
    return [remark for fault in faults for remark in _remarks(fault, indexes)]


def declared_signals(document: Document) -> dict[str, Signal]:
    """The signals that proofs may rely on. A log shows some of a mode's values, but not that there are no others."""
    signals = document.scope.signals
    return {name: signal if signal.is_declared else replace(signal, values=()) for name, signal in signals.items()}


def _remarks(fault: "Fault", indexes: Sequence[int]) -> Iterator[Remark]:
    subject, others = indexes[fault.subject], [indexes[other] for other in fault.others]
    group, trigger = sorted((subject, *others)), fault.trigger and to_text(fault.trigger)
    words: tuple[str | int, ...]
    match fault.code:
        case "unfinished":
            advice = (
                " on, the search for conflicts and redundancy was cut short. Split the file to have all of it searched."
            )
            yield Remark(subject, "warning", "analysis-unfinished", ("From ", subject, advice))
            return
        case "unsatisfiable":
            words = subject, " can never hold, whatever the signals do. Check its limits and signs."
        case "tautology" if trigger:
            words = "The trigger of ", subject, f", {trigger}, can never occur. Check its limits and signs."
        case "tautology":
            words = subject, " can never fail, so it checks nothing. Check its limits and signs."
        case "redundant":
            words = subject, " follows from ", others[0], ". Remove it, or make it stricter."
        case _ if not others:
            words = subject, f" can never be met once {trigger} holds. Check the limits in its response."
        case _:
            listed: list[str | int] = [word for member in group[:-1] for word in (", ", member)]
            clash = f" cannot {'both' if len(group) == 2 else 'all'} hold{f' once {trigger} holds' if trigger else ''}."
            words = *listed[1:], " and ", group[-1], clash, " Relax or narrow one of them."
    severity: Severity = "error" if fault.code in ("unsatisfiable", "conflict") else "warning"
    for member in group if fault.code == "conflict" else [subject]:
        yield Remark(member, severity, fault.code, words)
