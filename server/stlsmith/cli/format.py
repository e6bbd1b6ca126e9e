"""`stlsmith format`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from stlsmith.cli.output import print_message
from stlsmith.errors import InputError


def format(
    files: Annotated[list[Path], typer.Argument(help=".req files.")],
    check: Annotated[bool, typer.Option("--check", help="Change nothing; exit with 1 if a file would change.")] = False,
    to_stdout: Annotated[bool, typer.Option("--stdout", help="Print the result and leave the file alone.")] = False,
) -> None:
    """Lay out .req files in place, keeping all English and comments."""
    from stlsmith.spec import read_text, write_text
    from stlsmith.spec.files import is_stl
    from stlsmith.spec.formatting import format_spec

    is_untidy = False
    for file in files:
        text = read_text(file)
        if is_stl(file):
            raise InputError(f"{file} is another tool's file. To get a .req file, use 'stlsmith convert --to req'.")
        formatted = format_spec(text)
        is_untidy |= formatted != text
        if to_stdout:
            sys.stdout.buffer.write(formatted.encode("utf-8"))
        elif formatted != text:
            if not check:
                write_text(file, formatted)
            print_message(f"{'Would format' if check else 'Formatted'} {file}")
    raise typer.Exit(int(check and is_untidy))
