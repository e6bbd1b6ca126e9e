"""The headings of a .req file: comments such as `## Braking` and, below it, `### Parking brake`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from stlsmith.spec.model import Spec

_HEADING = re.compile(r"(?:^|(?<=[\r\ufeff]))(?P<marks>#{2,}+)[ \t]++(?P<title>[^\r\n]*\w[^\r\n]*)", re.MULTILINE)


class Heading(NamedTuple):
    start: int
    path: tuple[str, ...]  # its title, after those of the headings that it is under


def headings(spec: Spec) -> Iterator[Heading]:
    above: list[tuple[int, str]] = []
    for match in _HEADING.finditer(spec.text) if spec.dialect == "req" else ():
        if spec.block_at(match.start()):
            continue
        level = len(match["marks"])
        above = [*(each for each in above if each[0] < level), (level, match["title"].strip())]
        yield Heading(match.start(), tuple(title for _, title in above))


def heading_paths(spec: Spec) -> list[tuple[str, ...]]:
    """For each requirement, the titles of the headings that it is under."""
    waiting, current, paths = list(headings(spec))[::-1], Heading(0, ()), []
    for requirement in spec.requirements:
        while waiting and waiting[-1].start < requirement.start:
            current = waiting.pop()
        paths.append(current.path)
    return paths


def heading_text(path: tuple[str, ...]) -> str:
    return f"{'#' * (len(path) + 1)} {path[-1]}"
