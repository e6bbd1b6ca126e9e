"""The comment that lists which IDs a document gave, so that a later import marks only those as removed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from stlsmith.logic.tree import Span

_RECORD = re.compile(r"(?<![^\r\n\ufeff])# Imported from (?P<name>[^\r\n]*?); IDs:(?P<ids>[^\r\n]*)")
_NUMBERED = re.compile(r"(?P<stem>.*?)(?P<number>[0-9]{1,9})")
_GROUP = re.compile(r"(?P<stem>[^{]*)\{(?P<ranges>[0-9]{1,9}(?:(?:\.\.|,)[0-9]{1,9})*)\}")


class Record(NamedTuple):
    name: str
    ids: set[str]  # those of the asked ones that it lists
    listing: str
    span: Span


def records_in(text: str, among: Iterable[str]) -> Iterator[Record]:
    asked = set(among)
    by_stem = _by_stem(asked)
    for found in _RECORD.finditer(text):
        ids = asked.intersection(found["ids"].split())
        for group in filter(None, map(_GROUP.fullmatch, found["ids"].split())):
            numbers = by_stem.get(group["stem"], set())
            for ends in (each.split("..") for each in group["ranges"].split(",")):
                low, high = int(ends[0]), int(ends[-1])
                tried = map(int, numbers) if high - low > len(numbers) else range(low, high + 1)
                spelt = (str(each).zfill(len(ends[0])) for each in tried if low <= each <= high)
                ids.update(group["stem"] + each for each in spelt if each in numbers)
        yield Record(found["name"], ids, found["ids"].strip(), Span(*found.span()))


def record_line(name: str, listing: str) -> str:
    return f"# Imported from {name}; IDs: {listing}".rstrip()


def listing_of(ids: Iterable[str]) -> str:
    """Such as `BRK-{01..12,15} SYS-{7}`."""
    distinct = set(ids)
    words = [id for id in distinct if not _NUMBERED.fullmatch(id)]
    for stem, numbers in _by_stem(distinct).items():
        runs: list[list[str]] = []
        for number in sorted(numbers, key=lambda each: (len(each), each)):
            if runs and number == str(int(runs[-1][-1]) + 1).zfill(len(runs[-1][0])):
                runs[-1][1:] = [number]
            else:
                runs.append([number])
        words.append(f"{stem}{{{','.join('..'.join(run) for run in runs)}}}")
    return " ".join(sorted(words))


def _by_stem(ids: Iterable[str]) -> dict[str, set[str]]:
    pairs = sorted(found.groups() for found in map(_NUMBERED.fullmatch, ids) if found)
    return {stem: {number for _, number in own} for stem, own in groupby(pairs, lambda pair: pair[0])}
