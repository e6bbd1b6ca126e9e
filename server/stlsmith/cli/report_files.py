"""The JUnit and HTML files of a check. They never show an earlier run."""

from __future__ import annotations

from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path

from stlsmith.checking.verdicts import Report
from stlsmith.cli.endings import FAULTS, message_of
from stlsmith.cli.output import write_file
from stlsmith.errors import InputError
from stlsmith.report.junit import to_junit
from stlsmith.report.page import to_html

_UNFINISHED = "The check is still running, or was stopped before it finished."


class ReportFiles:
    def __init__(self, junit: Path | None, html: Path | None) -> None:
        self._junit, self._html = junit, html

    @classmethod
    def named_in(cls, arguments: list[str]) -> ReportFiles:
        """From a command line that is otherwise unusable."""
        parser = ArgumentParser(add_help=False, allow_abbrev=False)
        for option in ("--junit", "--html"):
            parser.add_argument(option, type=Path, nargs="?", action="append", default=[])
        given = parser.parse_known_args(arguments)[0]
        return cls(*(next(filter(None, reversed(paths)), None) for paths in (given.junit, given.html)))

    def refuse(self, message: str) -> None:
        with suppress(InputError):
            self.begin()
        self.write(Report([], [message]))

    def begin(self) -> None:
        """Writes an error into each, which is what stays if the process is killed."""
        refusals = []
        # `--html logs/*.csv` must not overwrite the first log.
        if _is_other_file(self._junit, ".xml"):
            refusals.append(f"{self._junit} exists and is no .xml file.")
            self._junit = None
        if _is_other_file(self._html, ".html", ".htm"):
            refusals.append(f"{self._html} exists and is no .html file.")
            self._html = None
        if refusals:
            raise InputError(f"{' '.join(refusals)} Give the report another name.")
        # A pipe or a device cannot take back what it was given.
        files = (path if path and (path.is_file() or not path.exists()) else None for path in (self._junit, self._html))
        ReportFiles(*files).write(Report([], [_UNFINISHED]))

    def write(self, report: Report) -> None:
        """A file that cannot be written is removed, and the reason joins the report's errors."""
        for path, render in ((self._html, to_html), (self._junit, to_junit)):
            if path:
                try:
                    write_file(path, render(report).encode(errors="replace"))
                except FAULTS as fault:
                    report.failures.append(message_of(fault))
                    with suppress(OSError):
                        if path.is_file():
                            path.unlink()


def _is_other_file(path: Path | None, *suffixes: str) -> bool:
    return path is not None and path.suffix.lower() not in suffixes and path.is_file()
