"""`stlsmith convert`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from stlsmith.cli.arguments import JsonOption, document_of
from stlsmith.cli.output import diagnostic_text, inert, print_json, print_message
from stlsmith.errors import InputError


class Target(StrEnum):
    req = "req"
    rtamt = "rtamt"


def convert(
    file: Annotated[Path, typer.Argument(help="A .req file, or a .stl file of RTAMT or Breach.")],
    to: Annotated[Target, typer.Option("--to", help="The dialect to write.")],
    ids: Annotated[list[str] | None, typer.Option("--id", help="With --to rtamt: only this requirement.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Print a specification in another dialect, and say where its meaning changes."""
    from stlsmith.logic.diagnostic import has_error
    from stlsmith.spec import read_spec
    from stlsmith.spec.formats.differences import Conversion
    from stlsmith.spec.formats.req.formatting import format_spec
    from stlsmith.spec.formats.to_req import to_req
    from stlsmith.spec.formats.to_rtamt import to_rtamt

    # RTAMT gets constants and modes written out, which takes the units and types of the attached logs.
    spec = document_of(file).spec if to is Target.rtamt else read_spec(file)
    for diagnostic in spec.diagnostics:
        print_message(diagnostic_text(spec, diagnostic))
    if ids and to is Target.req:
        raise InputError("--id goes with --to rtamt only.")
    if unknown := set(ids or ()) - {requirement.id for requirement in spec.requirements}:
        raise InputError(f"{file} has no requirement {', '.join(sorted(unknown))}.")
    if to is Target.rtamt:
        result = to_rtamt(spec, [requirement for requirement in spec.requirements if not ids or requirement.id in ids])
    else:
        result = Conversion(format_spec(spec.text), [], []) if spec.dialect == "req" else to_req(spec)
    for note in (*(f"note: {change}" for change in result.changes), *(f"error: {left}" for left in result.omissions)):
        print_message(note)
    if as_json:
        print_json(result._asdict())
    else:
        print(inert(result.text.replace("\r\n", "\n")), end="")
    raise typer.Exit(int(bool(result.omissions) or has_error(spec.diagnostics)))
