"""Example traces for a requirement, and a trace on which two readings of it disagree."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from stlsmith.checking.proved_faults import declared_signals
from stlsmith.logic.declarations import Scope
from stlsmith.logic.resolve import resolve
from stlsmith.logic.tree import Compare, Connective, Name, Node, Text, map_children
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Job

if TYPE_CHECKING:
    from stlsmith.analyse.example_search import Example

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


def examples_of(document: Document, formula: Node, job: Job) -> Examples:
    from stlsmith.analyse.example_search import failing_example, passing_example

    signals = declared_signals(document)
    formula = _ready(formula, document.scope)
    found = {
        "passing": passing_example(formula, signals, job.check),
        "failing": failing_example(formula, signals, job.check),
    }
    return Examples(formula, {kind: example for kind, example in found.items() if example})


def difference_between(document: Document, first: Node, second: Node, job: Job) -> Difference:
    from stlsmith.analyse.example_search import are_proved_equivalent, disagreement, disagreement_at_the_end

    signals = declared_signals(document)
    resolve(Connective("and", first, second), document.scope)  # refuses two units on a signal that has none
    # A proof must hold whether an undeclared word turns out to be a mode or a signal.
    is_equivalent = are_proved_equivalent(resolve(first, document.scope), resolve(second, document.scope), signals)
    formulas = _ready(first, document.scope), _ready(second, document.scope)
    if is_equivalent:
        return Difference(formulas, None, True)
    example = disagreement(*formulas, signals, job.check) or disagreement_at_the_end(*formulas, signals, job.check)
    return Difference(formulas, example, False)


def _ready(formula: Node, scope: Scope) -> Node:
    return _with_mode_words(resolve(formula, scope), scope)


def _with_mode_words(node: Node, scope: Scope) -> Node:
    """With nothing declared and no log to say, `mode == ACTIVE` is shown with a text signal and not two numbers."""
    match node:
        case Compare("==" | "!=" as op, Name() as signal, Name(word)) if word.isupper() and not scope.defines(word):
            return Compare(op, signal, Text(word))
    return map_children(node, lambda child: _with_mode_words(child, scope))
