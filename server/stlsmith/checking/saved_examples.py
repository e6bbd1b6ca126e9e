"""A saved example holds only its own requirement's signals, so its file's name says which requirement that is."""

import re

from stlsmith.checking.verdicts import FileReport, RequirementReport
from stlsmith.traces.sources import Source

_NAME = re.compile(r"(.+)\.(?:passing|failing|difference)-example\.csv")


def example_file_name(id: str, kind: str) -> str:
    return f"{_in_a_file_name(id)}.{kind}-example.csv"


def checked_on(source: Source, file: FileReport) -> list[RequirementReport]:
    """All of the file's requirements, unless this is the example of one of them."""
    named = _NAME.fullmatch(source.paths[0].name) if len(source.paths) == 1 else None
    if named and any(_in_a_file_name(each.id) == named[1] for each in file.spec.requirements):
        return [each for each in file.checked if _in_a_file_name(each.requirement.id) == named[1]]
    return file.checked


def _in_a_file_name(id: str) -> str:
    return re.sub(r"[^\w.-]+", "-", id)
