"""`stlsmith import`."""

from pathlib import Path
from typing import Annotated

import typer

from stlsmith.cli.arguments import JsonOption
from stlsmith.cli.output import inert, print_json, print_message, write_file
from stlsmith.errors import InputError

_COLUMN = "by its heading, letter or number"


def import_(
    document: Annotated[Path, typer.Argument(help="An .xlsx, .csv, .reqif, .reqifz or .md file.")],
    into: Annotated[Path, typer.Option(metavar="FILE.req", help="The file to create or update.")],
    id_column: Annotated[str | None, typer.Option(metavar="COLUMN", help=f"That of the IDs, {_COLUMN}.")] = None,
    text_column: Annotated[str | None, typer.Option(metavar="COLUMN", help="That of the sentences, likewise.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Change nothing; exit with 1 if the file would.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Create or update a .req file from a document, keeping every formula, comment and review."""
    from stlsmith.importing import import_document
    from stlsmith.spec import read_text, write_text

    if into.suffix.lower() != ".req":
        raise InputError(f"{into} is no .req file, so nothing was changed. Give --into a name that ends in .req.")
    old_text = read_text(into) if into.exists() else ""
    imported = import_document(old_text, document, id_column, text_column)
    is_behind = imported.text != old_text
    if is_behind and not check:
        if into.exists():
            write_text(into, imported.text)
        else:
            write_file(into, imported.text.encode())
    for note in imported.notes:
        print_message(f"note: {note}")
    if as_json:
        print_json({name: value for name, value in vars(imported).items() if name != "text"})
    else:
        print(inert(f"{into}{' (not written)' if check and is_behind else ''}: {imported.summary()}"))
    raise typer.Exit(int(check and is_behind))
