"""The command line: arguments, printing and exit statuses."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from keyword import iskeyword
from typing import Annotated

import typer

from stlsmith.cli.endings import ending_plainly, hearing_sigterm

COMMANDS = "translate explain check signals examples compare learn import review format convert finetune serve".split()


def main() -> None:
    gc.set_threshold(50_000)  # parsing makes many objects and no cycles, and a pass over a long file takes 0.1 s
    atexit.register(gc.freeze)  # walking numba's objects at exit would take a quarter of a second
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # nothing here needs them, and they spin as numpy loads
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):  # Windows would otherwise fail on "≤" in redirected output
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    with ending_plainly(as_json="--json" in sys.argv), hearing_sigterm():
        build_app(sys.argv[1:])(prog_name="stlsmith", windows_expand_args=False)  # a quoted glob is one value


def build_app(arguments: list[str]) -> typer.Typer:
    """Only the command that is asked for is imported. Help is plain, because rich takes 0.1 s to load."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(_options)
    for name in arguments[:1] if arguments and arguments[0] in COMMANDS else COMMANDS:
        settings = {"ignore_unknown_options": name == "explain"}  # a formula may start with a minus sign
        own = f"{name}_" if iskeyword(name) else name
        module = import_module(f"stlsmith.cli.commands.{own}")
        app.command(name, cls=getattr(module, "Parser", None), context_settings=settings)(getattr(module, own))
    return app


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"stlsmith {version('stlsmith')}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    """Write requirements in English, get Signal Temporal Logic, and check it against your logs."""
