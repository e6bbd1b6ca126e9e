"""Bringing one number of a formula into line with its sentence, and leaving the rest as it was written."""

from collections.abc import Iterator

from stlsmith.editor.offers import Action
from stlsmith.logic.diagnostic import Edit
from stlsmith.spec import Requirement
from stlsmith.workspace.document import Document


def number_actions(document: Document, requirement: Requirement) -> Iterator[Action]:
    from stlsmith.translator.drift.number_fixes import number_mends

    if (span := requirement.formula_span) is None:
        return
    fixes = number_mends(requirement.english, requirement.formula_text, document.scope)
    for title, edits in fixes:
        moved = [Edit(edit.span.moved(span.start), edit.text) for edit in edits]
        yield Action(title, moved, preferred=len(fixes) == 1)
