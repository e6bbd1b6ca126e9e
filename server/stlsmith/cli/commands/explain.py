"""`stlsmith explain`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from stlsmith.cli.arguments import JsonOption, document_of, requirement_named
from stlsmith.cli.output import diagnostic_text, inert, print_json, print_message
from stlsmith.errors import InputError


def explain(
    formula: Annotated[str, typer.Argument(help="A formula in quotes, or a requirement's ID with --spec.")],
    spec_file: Annotated[
        Path | None, typer.Option("--spec", help="Take units, constants and lets from this file.")
    ] = None,
    as_outline: Annotated[bool, typer.Option("--outline", help="Print nested points, for a long formula.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Read a formula back in English."""
    from stlsmith.logic import readback
    from stlsmith.logic.checks import check_formula
    from stlsmith.logic.declarations import Scope
    from stlsmith.logic.printer import to_text
    from stlsmith.logic.syntax.parser import parse_tolerant

    scope = Scope()
    if spec_file:
        document = document_of(spec_file)
        scope = document.scope
        if requirement := requirement_named(formula, document):
            from stlsmith.workspace.document import formula_of

            formula = requirement.formula_text if requirement.is_incomplete else to_text(formula_of(requirement))
    elif formula.lower().endswith((".req", ".stl")) and os.path.isfile(formula):
        raise InputError(f"{formula} is a file. Give a formula in quotes, or an ID with --spec {formula}.")
    parsed = parse_tolerant(formula)
    # A bound may well be named without its declaration at hand.
    problems = parsed.diagnostics or [
        found for found in check_formula(parsed.tree, scope) if spec_file or found.code != "unknown-constant"
    ]
    for problem in problems:
        from stlsmith.spec import Spec

        print_message(diagnostic_text(Spec(formula, None, "req"), problem))
    if any(problem.severity == "error" for problem in problems):
        raise typer.Exit(2)
    english = readback.explain(parsed.tree, scope)
    if as_json:
        print_json({"stl": to_text(parsed.tree), "english": english})
    elif as_outline:
        print(inert("\n".join(f"{'  ' * line.depth}- {line.text}" for line in readback.outline(parsed.tree, scope))))
    else:
        print(inert(english))
