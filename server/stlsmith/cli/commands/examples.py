"""`stlsmith examples`."""

from pathlib import Path
from typing import Annotated

import typer

from stlsmith.cli.arguments import JsonOption, OutOption, SpecOption, document_of, named_formula
from stlsmith.cli.output import deliver_tables, print_json, print_message
from stlsmith.errors import InputError


def examples(
    source: Annotated[str, typer.Argument(help="A formula in quotes, a requirement's ID with --spec, or a file.")],
    spec_file: SpecOption = None,
    folder: OutOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a small passing trace and a small failing one."""
    from stlsmith.checking.witnesses import Examples, examples_of
    from stlsmith.logic.printer import to_text
    from stlsmith.workspace.job import Job

    is_file = source.lower().endswith((".req", ".stl"))
    document = document_of(Path(source) if is_file else spec_file)
    formulas = {} if is_file else dict([named_formula(source, document, "example")])
    for each in document.spec.requirements if is_file else ():
        if each.formula is not None:
            formulas[f"{each.id} (line {each.line})" if each.id in formulas else each.id] = each.formula
    results = {}
    for name, formula in formulas.items():
        try:
            results[name] = examples_of(document, formula, Job())
        except InputError as refusal:  # one requirement of a file does not keep the others from theirs
            if not is_file:
                raise
            results[name] = Examples(formula, {}, str(refusal))
    tables = {
        f"{name}-{kind}": example.table.as_csv()
        for name, result in results.items()
        for kind, example in result.found.items()
    }
    deliver_tables(tables, folder, is_quiet=as_json)
    if as_json:
        rows = [
            {"id": name, "stl": to_text(formulas[name]), "note": result.note}
            | {kind: tables.get(f"{name}-{kind}") for kind in ("passing", "failing")}
            for name, result in results.items()
        ]
        print_json({"examples": rows})
    notes = [f"{name}: {result.note}" for name, result in results.items() if result.note]
    for note in notes:
        print_message(note)
    if notes or not results:
        raise typer.Exit(3)
