"""One-pick changes to a draft or a written formula: another signal, level or edge, `unless` or `until`, now or next."""

from collections.abc import Iterable, Iterator
from itertools import islice

from stlsmith.editor.edits import set_formula
from stlsmith.editor.offers import Action
from stlsmith.logic.checks import check_formula
from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import has_error
from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import Node, walk
from stlsmith.spec import Requirement
from stlsmith.translator import Translation
from stlsmith.translator.english.sentence import MAX_CHARACTERS
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Job

_MOST_SWAPS = 16
_LARGEST_FORMULA = 300  # parts; each swap writes out the whole


def swappable(requirement: Requirement, translation: Translation) -> Node | None:
    """What is written, unless it has an error; with nothing written, the first draft."""
    if requirement.formula_text:
        formula = requirement.tree if requirement.is_incomplete else requirement.formula
    else:
        formula = translation.candidates[0].formula if translation.candidates else None
    return formula if formula and sum(1 for _ in walk(formula)) <= _LARGEST_FORMULA else None


def find_swaps(formula: Node, english: str, scope: Scope, job: Job) -> list[tuple[str, str]]:
    """Each one's title and formula. None adds an error, as a signal in another dimension would."""
    from stlsmith.translator.swaps import swaps_of

    swaps = job.each(swaps_of(formula, english[:MAX_CHARACTERS], scope))
    sound = (swap for swap in swaps if not has_error(check_formula(swap.formula, scope)))
    return [(swap.title, to_text(swap.formula)) for swap in islice(sound, _MOST_SWAPS)]


def swap_actions(document: Document, requirement: Requirement, swaps: Iterable[tuple[str, str]]) -> Iterator[Action]:
    lead = "" if requirement.formula_text else "Insert the draft, changed. "
    for title, stl in swaps:
        yield Action(lead + title, [set_formula(document, requirement, stl)], kind="refactor")
