"""`stlsmith compare`."""

from typing import Annotated

import typer

from stlsmith.cli.arguments import JsonOption, OutOption, SpecOption, document_of, named_formula
from stlsmith.cli.output import deliver_tables, inert, print_json

_HELP = "A formula in quotes, or a requirement's ID with --spec."


def compare(
    first: Annotated[str, typer.Argument(metavar="A", help=_HELP)],
    second: Annotated[str, typer.Argument(metavar="B", help=_HELP)],
    spec_file: SpecOption = None,
    folder: OutOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a trace on which two formulas disagree."""
    from stlsmith.checking.witnesses import difference_between
    from stlsmith.workspace.job import Job

    document = document_of(spec_file)
    formulas = [named_formula(text, document, "")[1] for text in (first, second)]
    difference = difference_between(document, formulas[0], formulas[1], Job())
    example = difference.example
    if as_json:
        relation = "different" if example else "equivalent" if difference.is_equivalent else "unknown"
        verdicts, table = (example.verdicts, example.table.as_csv()) if example else (None, None)
        print_json({"relation": relation, "verdicts": verdicts, "trace": table})
    else:
        print(difference.summary)
        for text, verdict in zip((first, second), example.verdicts if example else (), strict=False):
            print(inert(f"  {verdict}: {text}"))
    if example:
        deliver_tables({"difference": example.table.as_csv()}, folder, is_quiet=as_json)
    elif not difference.is_equivalent:
        raise typer.Exit(3)
