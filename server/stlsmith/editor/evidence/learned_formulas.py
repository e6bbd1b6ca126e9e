"""Formulas learned from the logs, ready to be shown and inserted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stlsmith.editor.edits import FORMULA_LEAD
from stlsmith.editor.offers import Action, Command
from stlsmith.learner.inputs import attached_sources, labelled_sources
from stlsmith.learner.result import Learned, Options, tree_lines
from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import Edit, insertion
from stlsmith.logic.tree import Span
from stlsmith.plot.figure import Plot
from stlsmith.spec.fingerprints import newline_of
from stlsmith.traces.sources import Source
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Job

if TYPE_CHECKING:
    from stlsmith.traces.trace import Trace


@dataclass(frozen=True)
class Choice:
    formula: str
    english: str
    size: int
    loss: float
    errors: int
    minimal: bool
    misclassified: Sequence[str]
    plot: Plot
    insert_text: str
    held_out: float | None


@dataclass(frozen=True)
class Choices:
    alternatives: Sequence[Choice]  # the recommended one first
    note: str | None = None
    tree: str | None = None  # in indented lines


def learn_actions(document: Document, span: Span, command: str) -> list[Action]:
    is_on_trace_line = any(line.span.start <= span.end and span.start <= line.span.end for line in document.spec.traces)
    if not is_on_trace_line:
        return []
    actions = [Action("Learn formula from traces", command=Command(command), kind="refactor")]
    if any(line.label == "bad" for line in document.spec.traces):
        tree = Command(command, {"tree": True})
        actions.append(Action("Learn a decision tree from traces", command=tree, kind="refactor"))
    return actions


def append_requirement(document: Document, choice: Choice) -> Edit:
    text, newline = document.text, newline_of(document.text)
    gap = max(0, 2 - text[len(text.rstrip()) :].count(newline)) if text.strip() else 0
    return insertion(len(text), newline * gap + choice.insert_text.replace("\n", newline))


def sources_to_learn(document: Document | None, good: list[str], bad: list[str]) -> list[Source]:
    return attached_sources(document.spec) if document and not (good or bad) else labelled_sources(good, bad)


def learned_from(sources: list[Source], scope: Scope, options: Options, job: Job) -> tuple[Learned, list["Trace"]]:
    """Stopping the job ends the search with the best so far."""
    from stlsmith.learner.api import read_sources
    from stlsmith.learner.limit import TimeLimit
    from stlsmith.learner.run import learn_from

    limit = TimeLimit(options.timeout, job.stop)
    traces = read_sources(sources, scope.signals, options)
    return learn_from(traces, options, limit, lambda best: job.report(str(best), None), scope=scope), traces


def learn_choices(sources: list[Source], scope: Scope, options: Options, job: Job) -> Choices:
    from stlsmith.plot.classes import plot_classes

    learned, traces = learned_from(sources, scope, options, job)
    if learned.is_guess:
        return Choices((), " ".join(learned.notes))
    choices = []
    for found in sorted(learned.alternatives, key=lambda alternative: alternative.node != learned.node):
        english = found.english(scope)
        choices.append(
            Choice(
                formula=found.formula,
                english=english,
                size=found.size,
                loss=found.loss,
                errors=len(found.misclassified),
                minimal=found.minimal,
                misclassified=found.misclassified,
                plot=plot_classes(found, english, traces),
                insert_text=f"{english}\n{FORMULA_LEAD}{found.formula}\n",
                held_out=found.held_out,
            )
        )
    proved = [f"Minimal means among {learned.minimal_among}."] if any(choice.minimal for choice in choices) else []
    tree = None if learned.tree is None else "\n".join(tree_lines(learned.tree))
    return Choices(choices, " ".join([*learned.notes, *proved]) or None, tree)
