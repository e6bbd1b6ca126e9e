"""Review states that outlast edits elsewhere, and warnings where a review or an imported requirement is out of date."""

from stlsmith.checking.remarks import Remark
from stlsmith.spec import Requirement
from stlsmith.spec.fingerprints import ReviewState, review_state
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Job

_CHANGED = " has changed since its review: the sentence, the formula, or a constant, let or unit. Review it again."


def state_of(document: Document, requirement: Requirement) -> ReviewState:
    if requirement.formula is None:  # which may rest on other requirements
        return review_state(requirement, document.scope)
    table = document.kept_by_block("review")
    state: ReviewState = table.get(requirement.block) or review_state(requirement, document.scope)
    table[requirement.block] = state
    return state


def review_warnings(document: Document, job: Job) -> list[Remark]:
    found = []
    for index, requirement in enumerate(job.each(document.spec.requirements)):
        if requirement.block.status("reviewed") and state_of(document, requirement) == "changed":
            found.append(Remark(index, "warning", "changed-since-review", (index, _CHANGED)))
        if removed := requirement.block.status("removed"):
            advice = f" is {removed.value}. Delete the requirement, or its 'removed:' line to keep it."
            found.append(Remark(index, "warning", "removed-from-document", (index, advice)))
    return found
