"""Filling a formula's holes from the attached logs, and putting the number into its sentence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from stlsmith.editor.offers import Action, Command
from stlsmith.learner.result import Fill, Options
from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import Edit
from stlsmith.logic.tree import HOLE_BOUND, Span, Window, walk
from stlsmith.spec import Requirement
from stlsmith.traces.sources import Source
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Job

_VAGUE_DEADLINE = re.compile(
    r"\b(?:(?:very |sufficiently )?(?:quickly|promptly|rapidly|swiftly)(?: enough)?"
    r"|as (?:soon|fast|quickly) as possible|soon|shortly|in (?:a )?timely (?:manner|fashion)|without (?:undue )?delay"
    r"|(?:with)?in a (?:short|reasonable) time)\b(?! after| before)"
)


@dataclass(frozen=True)
class Filling:
    formula: str
    errors: int
    fills: Sequence[Fill]


@dataclass(frozen=True)
class Fillings:
    alternatives: Sequence[Filling]  # the recommended one first
    note: str


def fill_actions(document: Document, span: Span, command: str) -> list[Action]:
    requirement = document.requirement_at(span.start)
    if not (requirement and requirement.is_incomplete):
        return []
    return [Action("Fill the holes from the logs", command=Command(command, document.reference(requirement)))]


def fillings(sources: list[Source], scope: Scope, options: Options, job: Job) -> Fillings:
    from stlsmith.editor.evidence.learned_formulas import learned_from

    learned, _ = learned_from(sources, scope, options, job)
    ordered = sorted(learned.alternatives, key=lambda alternative: alternative.node != learned.node)
    wrong = learned.misclassified
    suspects = [f"It gets {len(wrong)} of the runs wrong, such as {wrong[0]}."] if wrong else []
    return Fillings(
        [Filling(each.formula, len(each.misclassified), each.fills) for each in ordered],
        " ".join([*suspects, *learned.notes]),
    )


def formula_edits(requirement: Requirement, filling: Filling) -> list[Edit]:
    """Only the holes change, so the layout and comments stay."""
    assert requirement.formula_span
    return [Edit(fill.span.moved(requirement.formula_span.start), fill.text) for fill in filling.fills]


def sentence_edit(document: Document, requirement: Requirement, filling: Filling) -> Edit | None:
    """`quickly` becomes `within 180 ms`, where one vague phrase and one filled deadline leave no doubt."""
    span = requirement.english_span
    if span is None or requirement.tree is None:
        return None
    windows = (part for part in walk(requirement.tree) if isinstance(part, Window) and part.op == "eventually")
    ends = [each.interval.high for each in windows if each.interval and each.interval.low.value == 0]
    starts = {end.span.start for end in ends if end.value == HOLE_BOUND}
    amounts = [fill.amount for fill in filling.fills if fill.span.start in starts]
    phrases = list(_VAGUE_DEADLINE.finditer(document.text, *span))
    if len(amounts) != 1 or len(phrases) != 1 or " " not in (amounts[0] or ""):
        return None
    return Edit(Span(*phrases[0].span()), f"within {amounts[0]}")
