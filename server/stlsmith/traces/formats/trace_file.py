"""`.trace` files: good traces, `---`, bad traces, then optionally operators and names."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stlsmith.charsets import decode
from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal
from stlsmith.traces.formats.log import Log
from stlsmith.traces.log_files import Label, display_name
from stlsmith.traces.time.clock import Clock
from stlsmith.traces.trace import Column, Trace

_WEIGHT = re.compile(r"\[(\d+\.?\d*(?:e-?\d+)?)\]")


class BitTrace(NamedTuple):
    line: int
    label: Label
    bits: str  # a 0 or 1 for each proposition, step after step
    weight: float


class TraceFile(Log):
    def signals(self) -> list[Signal]:
        return [Signal(proposition, "bool") for proposition in _read(self.path)[0]]

    def runs(self, only: Collection[str] | None) -> list[Trace]:
        propositions, words = _read(self.path)
        bits = np.frombuffer("".join(word.bits for word in words).encode(), np.uint8) - ord("0")
        values = bits.reshape(-1, len(propositions)).T.astype(np.float64, order="C")
        runs, start = [], 0
        for word in words:
            stop = start + len(word.bits) // len(propositions)
            columns = {name: Column.of_truths(row[start:stop]) for name, row in zip(propositions, values, strict=True)}
            runs.append(Trace(f"{self.name}:{word.line}", Clock(stop - start), columns, word.label, word.weight))
            start = stop
        return runs


def _read(path: Path) -> tuple[list[str], list[BitTrace]]:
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
