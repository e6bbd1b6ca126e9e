"""Example traces for a requirement, and a trace on which two readings of it disagree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stlsmith.editor.analysis import declared_signals
from stlsmith.editor.document import Document
from stlsmith.editor.job import Job
from stlsmith.editor.results import Action, Command
from stlsmith.errors import InputError
from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import quoted
from stlsmith.logic.resolve import resolve
from stlsmith.logic.tree import Compare, Connective, Name, Node, Span, Text, map_children
from stlsmith.spec import Requirement

if TYPE_CHECKING:
    from stlsmith.analyse.examples import Example

_MISSING = {
    "passing": "No passing trace was found: the formula may be unable to hold once triggered, or beyond the search.",
    "failing": "No failing trace was found: the formula may be unable to fail, or beyond the search.",
}


@dataclass(frozen=True)
class Examples:
    formula: Node
    found: "dict[str, Example]"  # by "passing" and "failing"
    refusal: str | None = None

    @property
    def note(self) -> str | None:
        return self.refusal or " ".join(text for kind, text in _MISSING.items() if kind not in self.found) or None


@dataclass(frozen=True)
class Difference:
    formulas: tuple[Node, Node]
    example: "Example | None"
    is_equivalent: bool  # proved; with no example and no proof, nothing is known

    @property
    def summary(self) -> str:
        if self.example and "inconclusive" in self.example.verdicts:
            return "These two readings differ where a log ends: this trace is too short to decide one of them."
        if self.example:
            return "These two readings disagree on this trace. Which do you mean?"
        if self.is_equivalent:
            return "The two formulas mean the same."
        return "No trace was found on which the two disagree, but they were not proved the same either."


def requirement_named(document: Document, name: str) -> Requirement:
    if requirement := document.spec.requirement(name):
        return requirement
    raise InputError(f"There is no requirement {quoted(name)}.")


def formula_of(requirement: Requirement) -> Node:
    if requirement.formula is None:
        raise InputError(f"{requirement.id} has no formula, or its formula has an error.")
    return requirement.formula


def examples_of(document: Document, formula: Node, job: Job) -> Examples:
    from stlsmith.analyse.examples import failing_example, passing_example

    signals = declared_signals(document)
    formula = _ready(formula, document.scope)
    found = {
        "passing": passing_example(formula, signals, job.check),
        "failing": failing_example(formula, signals, job.check),
    }
    return Examples(formula, {kind: example for kind, example in found.items() if example})


def examples_of_all(document: Document, job: Job) -> dict[str, Examples]:
    """By ID. One requirement that is refused does not keep the others from theirs."""
    results = {}
    for requirement in document.spec.requirements:
        if requirement.formula is not None:
            try:
                results[requirement.id] = examples_of(document, requirement.formula, job)
            except InputError as refusal:
                results[requirement.id] = Examples(requirement.formula, {}, str(refusal))
    return results


def difference_between(document: Document, first: Node, second: Node, job: Job) -> Difference:
    from stlsmith.analyse.examples import are_proved_equivalent, disagreement, disagreement_at_the_end

    signals = declared_signals(document)
    resolve(Connective("and", first, second), document.scope)  # refuses two units on a signal that has none
    # A proof must hold whether an undeclared word turns out to be a mode or a signal.
    is_equivalent = are_proved_equivalent(resolve(first, document.scope), resolve(second, document.scope), signals)
    formulas = _ready(first, document.scope), _ready(second, document.scope)
    if is_equivalent:
        return Difference(formulas, None, True)
    example = disagreement(*formulas, signals, job.check) or disagreement_at_the_end(*formulas, signals, job.check)
    return Difference(formulas, example, False)


def rivals(requirement: Requirement, suggestions: Sequence[Node]) -> tuple[Node, Node]:
    """What is written against the best other suggestion, or else the two best suggestions."""
    from stlsmith.translator.equivalence import meaning

    written = [requirement.formula] if requirement.formula else []
    distinct: dict[object, Node] = {}
    for formula in [*written, *suggestions]:
        distinct.setdefault(meaning(formula), formula)
    if len(distinct) < 2:
        raise InputError(f"No second reading of {requirement.id} was found to compare with.")
    first, second, *_ = distinct.values()
    return first, second


def example_actions(document: Document, span: Span) -> Iterator[Action]:
    if requirement := document.requirement_at(span.start):
        target: dict[str, object] = {"id": requirement.id}
        if requirement.formula is not None:
            yield Action(
                "Show a passing and a failing example", (), Command("stlsmith.showExamples", target), "refactor"
            )
        if requirement.english:
            yield Action("Compare the two likeliest readings", (), Command("stlsmith.compare", target), "refactor")


def _ready(formula: Node, scope: Scope) -> Node:
    return _with_mode_words(resolve(formula, scope), scope)


def _with_mode_words(node: Node, scope: Scope) -> Node:
    """With nothing declared and no log to say, `mode == ACTIVE` is shown with a text signal and not two numbers."""
    match node:
        case Compare("==" | "!=" as op, Name() as signal, Name(word)) if word.isupper() and not scope.defines(word):
            return Compare(op, signal, Text(word))
    return map_children(node, lambda child: _with_mode_words(child, scope))
