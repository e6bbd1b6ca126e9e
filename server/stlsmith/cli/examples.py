"""`stlsmith examples`."""

from pathlib import Path
from typing import Annotated

import typer

from stlsmith.cli.arguments import JsonOption, OutOption, SpecOption, document_of, named_formula
from stlsmith.cli.output import deliver_tables, print_json, print_message


def examples(
    source: Annotated[str, typer.Argument(help="A formula in quotes, a requirement's ID with --spec, or a file.")],
    spec_file: SpecOption = None,
    folder: OutOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a small passing trace and a small failing one."""
    from stlsmith.editor.analysis_examples import examples_of, examples_of_all
    from stlsmith.editor.job import Job
    from stlsmith.logic.printer import to_text

    if source.lower().endswith((".req", ".stl")):
        document = document_of(Path(source))
        formulas = {each.id: each.formula for each in document.spec.requirements if each.formula is not None}
        results = examples_of_all(document, Job())
    else:
        document = document_of(spec_file)
        formulas = dict([named_formula(source, document, "example")])
        results = {name: examples_of(document, formula, Job()) for name, formula in formulas.items()}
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
