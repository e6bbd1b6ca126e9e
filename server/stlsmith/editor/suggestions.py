"""The translator's formulas for a sentence: as text to accept at the cursor, as actions, and as hints."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from stlsmith.editor.declaring import declare_units
from stlsmith.editor.document import Document
from stlsmith.editor.drift import drift_of
from stlsmith.editor.edits import FORMULA_LEAD, line_end, line_start, set_formula
from stlsmith.editor.job import Job
from stlsmith.editor.memo import Memo, keep_only
from stlsmith.editor.results import Action
from stlsmith.logic.diagnostic import Diagnostic, Edit
from stlsmith.logic.tree import Span
from stlsmith.spec import Requirement
from stlsmith.translator import Candidate, Translation, suggest

_FORMULA_FOLLOWS = re.compile(r"\s*stl:")
_translations: Memo[str, Translation] = Memo()


class Slot(NamedTuple):
    """A place where a sentence's formula can be typed: `lead` and the formula go over `span`."""

    requirement: Requirement
    span: Span
    lead: str
    typed: str = ""  # what there is of the formula so far


def translation_of(document: Document, requirement: Requirement, model: Path | None) -> Translation:
    table = _table(document, model)
    if (translation := table.get(requirement.english)) is None:
        translation = table[requirement.english] = suggest(requirement.english, document.scope, model)
    return translation


def _table(document: Document, model: Path | None) -> dict[str, Translation]:
    """The model reads the declarations in order, which equal scopes need not share."""
    return _translations.table(document, (model, *document.scope.signals, *document.scope.constants))


def slot_at(document: Document, offset: int) -> Slot | None:
    """At the end of a sentence, on the empty line below it, or on its unfinished `stl:` line."""
    text = document.text
    start, end = line_start(text, offset), line_end(text, offset)
    before = text[start:offset].rstrip()
    anchor = start + len(before) if before else len(text[:start].rstrip())
    requirement = document.requirement_at(anchor)
    if requirement is None or not requirement.english or requirement.span.end != anchor or text[offset:end].strip():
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
    is_written = any(candidate.formula == requirement.formula for candidate in translation.candidates)
    for rank, candidate in enumerate(translation.candidates):
        if candidate.formula == requirement.formula:
            continue
        is_sure = rank == 0 and translation.confident
        verb = (
            "Insert formula" if not requirement.formula_text else "Translate again" if has_drifted else "Replace with"
        )
        title = f"{verb}: {candidate.stl}" + ("" if is_sure else f" ({confidence_text(candidate)})")
        edit = set_formula(document, requirement, candidate.stl)
        if has_drifted or requirement.formula is None:
            yield Action(title, [edit], preferred=is_sure and not is_written)
        else:
            yield Action(title, [edit], kind="refactor")
    if translation.candidates:
        yield from declare_units(document, translation.undeclared_units, translation.candidates[0].formula)


def confidence_text(candidate: Candidate) -> str:
    # Rounded down: nothing that a model says is 100% sure.
    return f"{min(int(candidate.confidence * 100), 99) or 'under 1'}% likely"


def translation_hints(document: Document, model: Path | None, job: Job) -> list[Diagnostic]:
    """Why sentences that have no formula get none, where their author can do something about it."""
    keep_only(_table(document, model), (item.english for item in document.spec.requirements))
    waiting = _untranslated(document)
    translations = {}  # not read back from the table, which a request about an earlier text may replace
    for done, requirement in enumerate(job.each(waiting)):
        job.report(f"{done} of {len(waiting)} sentences", done / len(waiting))
        translations[requirement.english] = translation_of(document, requirement, model)
    return _hints(document, translations)


def known_translation_hints(document: Document, model: Path | None) -> list[Diagnostic]:
    return _hints(document, _table(document, model))


def _hints(document: Document, translations: dict[str, Translation]) -> list[Diagnostic]:
    found = []
    for requirement in _untranslated(document):
        translation = translations.get(requirement.english)
        if translation and translation.hint and (span := requirement.english_span):
            if translation.problem == "unit":
                found.append(Diagnostic(span, "warning", "unit-mismatch", translation.hint))
            else:
                code = "vague" if translation.problem == "vague" else "untranslated"
                found.append(Diagnostic(span, "hint", code, translation.hint))
    return found


def _untranslated(document: Document) -> list[Requirement]:
    return [item for item in document.spec.requirements if item.block.parsed is None and item.english]
