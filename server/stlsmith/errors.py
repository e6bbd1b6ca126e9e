"""The errors that every interface shows as a plain message."""


class InputError(ValueError):
    """Unusable input. The message names the cause and what to do; the command line exits with 2."""


class MachineError(OSError):
    """The work was cut short through no fault of the input. The command line exits with 2."""
