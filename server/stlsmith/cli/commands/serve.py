"""`stlsmith serve`."""

from typing import Annotated

import typer


def serve(
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True, help="Editors pass this; it is the only way.")] = True,
) -> None:
    """Run the language server on standard input and output."""
    from stlsmith.lsp import main

    main.serve()
