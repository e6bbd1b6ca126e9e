"""The translator's formulas for a sentence: as text to accept at the cursor, as actions, and as hints."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from stlsmith.checking.drift_warnings import drift_of
from stlsmith.checking.remarks import Remark
from stlsmith.editor.edits import FORMULA_LEAD, line_end, line_start, set_formula
from stlsmith.editor.offers import Action
from stlsmith.editor.writing.declare_actions import declare_missing, declare_units
from stlsmith.editor.writing.drift_actions import number_actions
from stlsmith.logic.diagnostic import Edit
from stlsmith.logic.tree import Node, Span
from stlsmith.spec import Requirement
from stlsmith.translator import Candidate, Precedent, Translation, suggest, warm_up
from stlsmith.translator.records import precedents_in
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Job

_FORMULA_FOLLOWS = re.compile(r"\s*stl:")


class Slot(NamedTuple):
    """A place where a sentence's formula can be typed: `lead` and the formula go over `span`."""

    requirement: Requirement
    span: Span
    lead: str
    typed: str = ""  # what there is of the formula so far


class Question(NamedTuple):
    """All of a requirement that its translation rests on."""

    english: str
    written: Node | None


def get_ready(document: Document, model: Path | None, job: Job) -> None:
    """Has a worker parse the file and load the model before the first sentence is finished."""
    warm_up(model)


def question_of(requirement: Requirement) -> Question:
    return Question(requirement.english, requirement.formula)


def translations(
    document: Document, questions: Sequence[Question], model: Path | None, job: Job
) -> dict[Question, Translation]:
    found, precedents = {}, precedents_in(document.spec)
    for english, written in job.each(questions):
        others = list(precedents)
        if written is not None and (own := Precedent(english, written)) in others:
            others.remove(own)  # or it would only be told what it already says
        found[Question(english, written)] = suggest(english, document.scope, model, others)
    return found


def slot_at(document: Document, offset: int) -> Slot | None:
    """At the end of a sentence, on the empty line below it, or on its unfinished `stl:` line."""
    text = document.text
    start, end = line_start(text, offset), line_end(text, offset)
    before = text[start:offset].rstrip()
    anchor = start + len(before) if before else len(text[:start].rstrip())
    requirement = document.requirement_at(anchor)
    if requirement is None or not requirement.english or requirement.span.end != anchor or text[offset:end].strip():
        return None
    if requirement.block.status_lines:
        return None
    if formula := requirement.formula_span:
        if not before or formula.start < start:
            return None
        if formula.start == formula.end:
            return Slot(requirement, Span(offset, offset), " " * (anchor == offset))
        return Slot(requirement, Span(formula.start, offset), "", text[formula.start : offset])
    if _FORMULA_FOLLOWS.match(text, end):
        return None  # a line was opened between a sentence and its formula
    if before:
        # Editors turn this line feed into the file's own line end; some would keep a carriage return as text.
        return Slot(requirement, Span(offset, offset), "\n" + FORMULA_LEAD)
    if text[line_end(text, anchor) : start] not in ("\n", "\r\n", "\r"):
        return None
    return Slot(requirement, Span(offset, offset), FORMULA_LEAD if offset == start else FORMULA_LEAD.lstrip())


def fillings(slot: Slot, translation: Translation) -> list[tuple[Candidate, Edit]]:
    """The candidates that go on from what is typed, each with the edit that writes it."""
    fitting = [
        found for found in translation.candidates if found.stl.startswith(slot.typed) and found.stl != slot.typed
    ]
    return [(candidate, Edit(slot.span, slot.lead + candidate.stl)) for candidate in fitting]


def ghost_text(slot: Slot, translation: Translation) -> list[Edit]:
    """Nothing unless the first is a formula that the translator is sure of; the others are there to cycle through."""
    found = fillings(slot, translation)
    is_sure = translation.confident and found and found[0][0] is translation.candidates[0]
    return [edit for _, edit in found] if is_sure else []


def suggestion_actions(document: Document, requirement: Requirement, translation: Translation) -> Iterator[Action]:
    has_drifted = bool(drift_of(document, requirement))
    mends = list(number_actions(document, requirement)) if has_drifted else []
    yield from mends
    written = written_formula(requirement)
    is_settled = bool(mends) or any(candidate.formula == written for candidate in translation.candidates)
    for rank, candidate in enumerate(translation.candidates):
        if candidate.formula == written:
            continue
        is_sure = rank == 0 and translation.confident
        verb = (
            "Insert formula" if not requirement.formula_text else "Translate again" if has_drifted else "Replace with"
        )
        title = f"{verb}: {candidate.stl}" + ("" if is_sure else f" ({confidence_text(candidate)})")
        edit = set_formula(document, requirement, candidate.stl)
        if has_drifted or requirement.formula is None:
            yield Action(title, [edit], preferred=is_sure and not is_settled)
        else:
            yield Action(title, [edit], kind="refactor")
    if translation.candidates:
        yield from declare_units(document, translation.undeclared_units, translation.candidates[0].formula)
    if requirement.formula is None and translation.hint:
        yield from declare_missing(document, translation.hint)


def written_formula(requirement: Requirement) -> Node | None:
    """As it stands, also with a hole or an unknown name; None if it does not parse."""
    parsed = requirement.block.parsed
    return parsed.tree if parsed and parsed.ok else None


def confidence_text(candidate: Candidate) -> str:
    # Rounded down: nothing that a model says is 100% sure.
    return f"{min(int(candidate.confidence * 100), 99) or 'under 1'}% likely"


def untranslated(document: Document) -> dict[int, Question]:
    """The sentences that are owed a formula, by their requirement's index."""
    requirements = enumerate(document.spec.requirements)
    return {
        index: question_of(each)
        for index, each in requirements
        if each.block.parsed is None and each.english and each.verify is None
    }


def translation_hints(document: Document, known: Mapping[Question, Translation]) -> list[Remark]:
    """For each sentence with no formula and no ghost text: the draft that there is, and what is in doubt."""
    found = []
    for index, question in untranslated(document).items():
        translation = known.get(question)
        if translation is None or translation.confident or not (translation.candidates or translation.hint):
            continue
        parts = [translation.hint]
        if translation.candidates:
            first = translation.candidates[0]
            parts.append(f"An unsure draft is among the quick fixes ({confidence_text(first)}): {first.stl}")
        message = (" ".join(filter(None, parts)),)
        if translation.problem == "unit":
            found.append(Remark(index, "warning", "unit-mismatch", message))
        else:
            code = "vague" if translation.problem == "vague" else "draft" if translation.candidates else "untranslated"
            found.append(Remark(index, "hint", code, message))
    return found
