"""`.trace` files: good traces, `---`, bad traces, then optionally operators and names. Needs no numpy."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from stlsmith.charsets import decode
from stlsmith.errors import InputError
from stlsmith.traces.log_files import Label, display_name

_WEIGHT = re.compile(r"\[(\d+\.?\d*(?:e-?\d+)?)\]")


class BitTrace(NamedTuple):
    line: int
    label: Label
    bits: str  # a 0 or 1 for each proposition, step after step
    weight: float


def read_sample(path: Path) -> tuple[list[str], list[BitTrace]]:
    """The propositions' names and the traces."""
    name = display_name(path)
    sections: list[list[tuple[int, str]]] = [[]]
    for number, line in enumerate(decode(path.read_bytes()).text.removeprefix("\ufeff").splitlines(), 1):
        text = "".join(line.split())
        if text.startswith("---"):
            sections.append([])
        elif text:
            sections[-1].append((number, text))
    good, bad, _, named = (*sections, [], [], [])[:4]
    if not good and not bad:
        raise InputError(f"{name} holds no traces.")
    width = re.split("[;:]", (good or bad)[0][1])[0].count(",") + 1
    shape = re.compile(rf"[01](?:,[01]){{{width - 1}}}(?:;[01](?:,[01]){{{width - 1}}})*+;?")
    words = [_word(name, *line, "good", shape) for line in good] + [_word(name, *line, "bad", shape) for line in bad]
    if not named or named[0][1].isdigit():
        return [f"x{index}" for index in range(width)], words
    names = named[0][1].rstrip(",").split(",")
    if len(names) != width or len(set(names)) != width:
        raise InputError(
            f"{name}, line {named[0][0]}: the traces have {width} propositions, so give {width} different names."
        )
    return names, words


def _word(name: str, line: int, text: str, label: Label, shape: re.Pattern[str]) -> BitTrace:
    steps, *suffixes = text.split("::")
    weights = [_WEIGHT.fullmatch(suffix) for suffix in suffixes]
    if any(suffix.isdigit() for suffix in suffixes):
        raise InputError(
            f"{name}, line {line} is a lasso: `::{suffixes[0]}` makes it loop for ever, and only finite traces are "
            "supported. Remove the suffix, after writing the loop out as often as it matters."
        )
    if not shape.fullmatch(steps) or None in weights:
        raise InputError(
            f"{name}, line {line} is not a trace like the first: steps are separated by `;`, and each holds the same "
            "number of 0 or 1 values, separated by `,`."
        )
    return BitTrace(line, label, steps[::2], next((float(weight[1]) for weight in weights if weight), 1.0))
