"""Warnings where a sentence and its formula have come apart."""

from stlsmith.editor.document import Document
from stlsmith.editor.job import Job
from stlsmith.editor.memo import Memo, keep_only
from stlsmith.logic.diagnostic import Diagnostic, warning
from stlsmith.spec import Requirement
from stlsmith.spec.model import Block

_messages: Memo[Block, list[str]] = Memo()


def drift_warnings(document: Document, job: Job) -> list[Diagnostic]:
    table = _messages.table(document)
    for requirement in document.spec.requirements:
        # An error elsewhere can take a formula away and give it back, with the scope unchanged.
        if requirement.formula is not None and requirement.block not in table:
            job.check()
            table[requirement.block] = drift_of(document, requirement)
    keep_only(table, (requirement.block for requirement in document.spec.requirements))
    return _warnings(document, table)


def known_drift_warnings(document: Document) -> list[Diagnostic]:
    """Those already worked out for requirements that have not changed since."""
    return _warnings(document, _messages.table(document))


def drift_of(document: Document, requirement: Requirement) -> list[str]:
    if not requirement.english or requirement.formula is None:
        return []
    from stlsmith.translator.drift import find_drift

    return find_drift(requirement.english, requirement.formula, document.scope)


def _warnings(document: Document, table: dict[Block, list[str]]) -> list[Diagnostic]:
    return [
        warning("drift", requirement.formula_span or requirement.span, message)
        for requirement in document.spec.requirements
        if requirement.formula is not None
        for message in table.get(requirement.block, ())
    ]
