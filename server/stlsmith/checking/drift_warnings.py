"""Warnings where a sentence and its formula have come apart."""

from stlsmith.checking.remarks import Remark
from stlsmith.checking.reviews import state_of
from stlsmith.spec import Requirement
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Job


def drift_warnings(document: Document, job: Job) -> list[Remark]:
    return [
        Remark(index, "warning", "drift", (message,))
        for index, requirement in enumerate(job.each(document.spec.requirements))
        for message in drift_of(document, requirement)
    ]


def drift_of(document: Document, requirement: Requirement) -> list[str]:
    if not requirement.english or requirement.formula is None:
        return []
    if requirement.block.status("reviewed") and state_of(document, requirement) == "reviewed":
        return []
    table = document.kept_by_block("drift")
    if (messages := table.get(requirement.block)) is None:
        from stlsmith.translator.drift import find_drift

        messages = table[requirement.block] = find_drift(requirement.english, requirement.formula, document.scope)
    return messages
