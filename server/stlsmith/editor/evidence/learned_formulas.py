"""Formulas learned from the logs, ready to be shown and inserted."""

from collections.abc import Sequence
from dataclasses import dataclass

from stlsmith.editor.edits import FORMULA_LEAD, newline_of
from stlsmith.editor.offers import Action, Command
from stlsmith.learner.inputs import attached_sources, labelled_sources
from stlsmith.learner.result import Options
from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import Edit, insertion
from stlsmith.logic.tree import Span
from stlsmith.plot.figure import Plot
from stlsmith.traces.sources import Source
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Job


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


@dataclass(frozen=True)
class Choices:
    alternatives: Sequence[Choice]  # the recommended one first
    note: str | None = None


def learn_actions(document: Document, span: Span, command: str) -> list[Action]:
    is_on_trace_line = any(line.span.start <= span.end and span.start <= line.span.end for line in document.spec.traces)
    return [Action("Learn formula from traces", command=Command(command), kind="refactor")] if is_on_trace_line else []


def append_requirement(document: Document, choice: Choice) -> Edit:
    text, newline = document.text, newline_of(document.text)
    gap = max(0, 2 - text[len(text.rstrip()) :].count(newline)) if text.strip() else 0
    return insertion(len(text), newline * gap + choice.insert_text.replace("\n", newline))


def sources_to_learn(document: Document | None, good: list[str], bad: list[str]) -> list[Source]:
    return attached_sources(document.spec) if document and not (good or bad) else labelled_sources(good, bad)


def learn_choices(sources: list[Source], scope: Scope, timeout: float, job: Job) -> Choices:
    """Stopping the job ends the search with the best so far."""
    from stlsmith.learner.api import read_sources
    from stlsmith.learner.limit import TimeLimit
    from stlsmith.learner.run import learn_from
    from stlsmith.plot.classes import plot_classes

    options, limit = Options(timeout=timeout), TimeLimit(timeout, job.stop)
    traces = read_sources(sources, scope.signals)
    learned = learn_from(traces, options, limit, lambda best: job.report(str(best), None))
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
            )
        )
    proved = [f"Minimal means among {learned.minimal_among}."] if any(choice.minimal for choice in choices) else []
    return Choices(choices, " ".join([*learned.notes, *proved]) or None)
