"""What the solver adds: faults and drift in the background, and on request examples and rival readings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from stlsmith.checking.drift_warnings import drift_warnings
from stlsmith.checking.proved_faults import specification_faults
from stlsmith.checking.reviews import review_warnings
from stlsmith.checking.saved_examples import example_file_name
from stlsmith.checking.witnesses import difference_between, examples_of
from stlsmith.editor.edits import set_formula
from stlsmith.editor.offers import Action, Command, Findings
from stlsmith.errors import InputError
from stlsmith.logic.printer import to_text
from stlsmith.logic.readback import explain
from stlsmith.logic.tree import Node, Span
from stlsmith.plot.figure import Plot
from stlsmith.spec import Requirement
from stlsmith.workspace.document import Document, formula_of
from stlsmith.workspace.job import Job

_MOST_KEPT = 100  # each one adds to every keystroke


def find_faults(document: Document, job: Job) -> Findings:
    remarks = specification_faults(document, job)
    return Findings(
        [each.diagnostic(document.spec.requirements) for each in remarks[_MOST_KEPT:]], remarks[:_MOST_KEPT]
    )


def find_drift(document: Document, job: Job) -> Findings:
    return Findings(remarks=[*review_warnings(document, job), *drift_warnings(document, job)])


def example_actions(document: Document, span: Span) -> Iterator[Action]:
    if requirement := document.requirement_at(span.start):
        target = document.reference(requirement)
        if requirement.formula is not None:
            command = Command("stlsmith.showExamples", target)
            yield Action("Show a passing and a failing example", (), command, "refactor")
        if requirement.english:
            yield Action("Compare the two likeliest readings", (), Command("stlsmith.compare", target), "refactor")


def show_examples(document: Document, index: int, job: Job) -> dict[str, object]:
    from stlsmith.plot.chart import plot_formula

    requirement = document.spec.requirements[index]
    result = examples_of(document, formula_of(requirement), job)
    shown = [
        {
            "label": kind.capitalize(),
            "plot": plot_formula(result.formula, example.table.as_trace(), f"{requirement.id}, {kind}"),
            "csv": example.table.as_csv(),
            "fileName": example_file_name(requirement.id, kind),
        }
        for kind, example in result.found.items()
    ]
    return {"examples": shown, "note": result.note}


def compare_readings(document: Document, index: int, suggestions: Sequence[Node], job: Job) -> dict[str, Any]:
    """A trace on which the two likeliest readings disagree, and for each the edit that chooses it."""
    from stlsmith.plot.chart import plot_formula

    requirement = document.spec.requirements[index]
    readings = _rivals(requirement, suggestions)
    difference = difference_between(document, *readings, job)
    if (example := difference.example) is None:
        raise InputError(difference.summary)
    choices = [
        {
            "formula": to_text(reading),
            "english": explain(reading, document.scope),
            "verdict": verdict,
            "edit": set_formula(document, requirement, to_text(reading)),
        }
        for reading, verdict in zip(readings, example.verdicts, strict=True)
    ]
    plots = [plot_formula(formula, example.table.as_trace(), requirement.id) for formula in difference.formulas]
    plot = _joined(*(plots[::-1] if example.verdicts[1] == "fail" else plots))
    saved = {"csv": example.table.as_csv(), "fileName": example_file_name(requirement.id, "difference")}
    return {"question": difference.summary, "plot": plot, **saved, "choices": choices}


def _joined(main: Plot, other: Plot) -> Plot:
    """With the signals, thresholds and parts that only the other reading has."""
    panels = {panel.label: panel for panel in main.panels}
    for panel in other.panels:
        known = panels.get(panel.label, panel)
        panels[panel.label] = replace(known, thresholds=list(dict.fromkeys([*known.thresholds, *panel.thresholds])))
    bands = {band.label: band for band in (*main.bands, *other.bands)}
    return replace(main, panels=list(panels.values()), bands=list(bands.values()))


def _rivals(requirement: Requirement, suggestions: Sequence[Node]) -> tuple[Node, Node]:
    """What is written against the best other suggestion, or else the two best suggestions."""
    from stlsmith.learner.templates.holes import hole_spans
    from stlsmith.translator.equivalence import meaning

    written = [requirement.formula] if requirement.formula else []
    distinct: dict[object, Node] = {}
    for formula in [*written, *(each for each in suggestions if not hole_spans(each))]:
        distinct.setdefault(meaning(formula), formula)
    if len(distinct) < 2:
        raise InputError(f"No second reading of {requirement.id} was found to compare with.")
    first, second, *_ = distinct.values()
    return first, second
