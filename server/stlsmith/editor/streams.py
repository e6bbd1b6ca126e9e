"""Standard input and output, for a process that uses them to talk to its parent."""

import os
from typing import BinaryIO


def take_standard_streams() -> tuple[int, BinaryIO]:
    """The input's descriptor and the output, out of reach of libraries and child processes.

    What those print goes to standard error. They get an empty input, since on Windows a library that looks at
    standard input as it loads would hang while another thread is reading it.
    """
    incoming, outgoing = os.dup(0), os.fdopen(os.dup(1), "wb")
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return incoming, outgoing
