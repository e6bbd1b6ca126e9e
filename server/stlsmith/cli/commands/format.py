"""`stlsmith format`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from stlsmith.cli.output import print_message
from stlsmith.errors import InputError


def format(
    files: Annotated[list[str], typer.Argument(help=".req files, or globs.")],
    check: Annotated[bool, typer.Option("--check", help="Change nothing; exit with 1 if a file would change.")] = False,
    to_stdout: Annotated[bool, typer.Option("--stdout", help="Print the result and leave the file alone.")] = False,
) -> None:
    """Lay out .req files in place, keeping all English and comments."""
    from stlsmith.spec import write_text
    from stlsmith.traces.sources import find_files

    paths = dict.fromkeys(path for pattern in files for path in find_files(pattern, Path()))  # for Windows shells
    is_in_place = not (check or to_stdout)
    # All are laid out before any is written, so that one unusable file leaves the others alone.
    results = [(file, *_before_and_after(file, is_in_place)) for file in paths]
    for file, text, formatted in results:
        if to_stdout:
            sys.stdout.buffer.write(formatted.encode("utf-8"))
        elif formatted != text:
            if is_in_place:
                write_text(file, formatted)
            print_message(f"{'Would format' if check else 'Formatted'} {file}")
    raise typer.Exit(int(check and any(formatted != text for _, text, formatted in results)))


def _before_and_after(file: Path, is_in_place: bool) -> tuple[str, str]:
    from stlsmith.spec import read_text
    from stlsmith.spec.files import is_stl
    from stlsmith.spec.formats.req.formatting import format_spec

    text = read_text(file)
    if is_stl(file):
        raise InputError(f"{file} is another tool's file. To get a .req file, use 'stlsmith convert --to req'.")
    if is_in_place and file.suffix.lower() != ".req":  # any text parses as English, so a log would be indented
        raise InputError(f"{file} is no .req file, so nothing was changed. Rename it, or use --stdout.")
    try:
        return text, format_spec(text)
    except InputError as failure:
        raise InputError(f"{file}: {failure}") from None
