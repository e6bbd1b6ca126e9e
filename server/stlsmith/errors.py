"""The errors that every interface shows as a plain message."""


class InputError(ValueError):
    """Unusable input. The message names the cause and what to do; the command line exits with 2."""


class MachineError(OSError):
    """The work was cut short through no fault of the input. The command line exits with 2."""


class MissingExtraError(InputError):
    """A package of an optional extra is needed. The editor recognises the command in the message."""

    def __init__(self, message: str, extra: str | None = None) -> None:
        # By its path: in a registry, the project's name could be anybody's package.
        super().__init__(f'{message} In your clone of stlsmith, run: pip install ".[{extra}]"' if extra else message)
