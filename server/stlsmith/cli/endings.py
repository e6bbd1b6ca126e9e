"""How a command ends when something stops it. Status 1 is kept for what is wrong with a requirement."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

import typer

from stlsmith.cli import output
from stlsmith.errors import InputError, MachineError

FAULT_STATUS = 2
# ImportError is a library that is damaged, or lacks a part of the system.
FAULTS = (InputError, OSError, MemoryError, ImportError)
_TERMINATED = "Stopped by SIGTERM before the work was done."


def message_of(fault: BaseException) -> str:
    if isinstance(fault, InputError | MachineError):
        return str(fault)
    if isinstance(fault, MemoryError):
        return "There is not enough memory."
    if isinstance(fault, ImportError):
        return f"A library cannot be loaded: {' '.join(str(fault).split())}. Install stlsmith again."
    if isinstance(fault, OSError):
        place = f" ({fault.filename})" if fault.filename else ""
        return f"Could not finish: {fault.strerror or fault}{place}."
    return f"This is a bug in stlsmith: {type(fault).__name__}: {fault}"


@contextmanager
def ending_plainly(*, as_json: bool) -> Iterator[None]:
    """Whatever stops the command gives one line and status 2. Only a bug also gives a traceback."""
    output.is_json_owed = as_json
    try:
        try:
            yield
        finally:
            sys.stdout.flush()  # or a full disk would show only as Python exits
    except SystemExit as stop:
        if stop.code != 1 or isinstance(stop.__context__, typer.Exit):
            raise
        _end("")  # Typer's own status for a closed pipe
    except (BrokenPipeError, KeyboardInterrupt):
        _end("")
    except FAULTS as fault:
        _end(message_of(fault))
    except BaseException as bug:  # a panic in Polars is no Exception
        import traceback

        with suppress(OSError):
            traceback.print_exc()
        _end(message_of(bug))


@contextmanager
def hearing_sigterm() -> Iterator[None]:
    previous = signal.signal(signal.SIGTERM, _terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def _terminate(*_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if "multiprocessing" in sys.modules and sys.modules["multiprocessing"].active_children():
        raise MachineError(_TERMINATED)  # workers must be closed down in order
    # An exception would wait for threads that cannot be interrupted.
    with suppress(OSError):
        os.write(2, f"error: {_TERMINATED}\n".encode())
    os._exit(FAULT_STATUS)


def _end(message: str) -> NoReturn:
    if message:
        with suppress(OSError):
            output.print_message(f"error: {message}")
        with suppress(OSError):
            if output.is_json_owed:
                output.print_json({"errors": [message]})
    for stream, descriptor in ((sys.__stdout__, 1), (sys.__stderr__, 2)):
        try:
            if stream:
                stream.flush()
        except OSError:  # Python would try again as it exits, complain, and change the status
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    sys.exit(FAULT_STATUS)
