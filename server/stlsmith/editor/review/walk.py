"""The walk through the requirements that await review: what a reviewer is shown, and what a decision writes."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from stlsmith.checking.drift_warnings import drift_of
from stlsmith.checking.reviews import state_of
from stlsmith.editor.edits import edits_between, set_formula
from stlsmith.errors import InputError
from stlsmith.logic.diagnostic import Edit, apply_edits
from stlsmith.logic.readback import explain
from stlsmith.spec import Requirement
from stlsmith.spec.fingerprints import SETTLED, STATE_WORDS, fingerprint, review_edits, verify_edits
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Job
from stlsmith.workspace.state import Workspace


class Draft(NamedTuple):
    """The file as it would be with another formula for one requirement."""

    document: Document
    number: int  # the requirement's index

    @property
    def requirement(self) -> Requirement:
        return self.document.spec.requirements[self.number]


@dataclass(frozen=True)
class Step:
    id: str
    english: str
    state: str
    formula: str
    read_back: str
    doubts: list[str]
    can_accept: bool
    fingerprint: str  # of what is shown, so that nothing else can be signed for


def awaits_review(document: Document, requirement: Requirement) -> bool:
    is_ours = document.spec.dialect == "req" and not requirement.block.status("removed")
    return is_ours and state_of(document, requirement) not in SETTLED


def waiting(document: Document) -> list[Requirement]:
    """Those changed since their review come first, since they were once relied on."""
    unsettled = [each for each in document.spec.requirements if awaits_review(document, each)]
    return sorted(unsettled, key=lambda each: state_of(document, each) != "changed")


def drafted(workspace: Workspace, document: Document, index: int, formula: str | None) -> Draft:
    if formula is None:
        return Draft(document, index)
    if not formula.strip() or re.search(r"[\r\n]", formula):
        raise InputError("Write the formula on one line.")
    text = apply_edits(document.text, [set_formula(document, document.spec.requirements[index], formula.strip())])
    return Draft(workspace.attach(text, document.path, document.attachments, (document.name, "draft")), index)


def step_of(document: Document, index: int, state: str, job: Job) -> Step:
    """`state` is that of the file itself, where `document` may be a draft."""
    requirement = document.spec.requirements[index]
    span, formula = requirement.span, requirement.formula
    doubts = [each.message for each in document.spec.diagnostics if span.start <= each.span.start <= span.end]
    readable = formula or (requirement.tree if requirement.is_incomplete else None)
    return Step(
        requirement.id,
        requirement.english,
        state,
        _on_one_line(requirement),
        explain(readable, document.scope) if readable else "",
        [*doubts, *drift_of(document, requirement)],
        formula is not None or requirement.is_verified_otherwise,
        fingerprint(requirement, document.scope),
    )


def state_text(document: Document, requirement: Requirement) -> str:
    method = f" (verify: {requirement.verify})" if requirement.verify else ""
    return STATE_WORDS[state_of(document, requirement)] + method


def decision_edits(original: Document, draft: Draft, seen: str, method: str | None = None) -> list[Edit]:
    """Accepts the draft, or with `method` drops it for that way to verify. `seen` is its `Step`'s fingerprint."""
    spec, requirement = draft.document.spec, draft.requirement
    if fingerprint(requirement, spec.scope) != seen:
        raise InputError(f"{requirement.id} changed while it was on show, so nothing was written. Read it again.")
    if method is not None:
        return verify_edits(original.spec, original.spec.requirements[draft.number], method)
    return edits_between(original.text, apply_edits(spec.text, review_edits(spec, requirement)))


def _on_one_line(requirement: Requirement) -> str:
    """Without its comments, which would swallow the lines after them."""
    text = requirement.formula_text
    for token in requirement.tokens:
        if token.type == "COMMENT":
            text = text.replace(token, "", 1)
    return " ".join(filter(None, map(str.strip, text.splitlines())))
