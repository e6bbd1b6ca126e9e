"""Expands the frames in `data/frames` into a sentence and its formula together. `data/README.md` gives the syntax."""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias

from .inflection import inflect


class Phrase(NamedTuple):
    text: str
    formula: str = ""


class DeadEndError(Exception):
    """This frame needs a word that the cast lacks; another frame is tried."""


@dataclass(frozen=True)
class Frame:
    weight: float
    guard: str | None
    text: str
    formula: str


Terminal: TypeAlias = Callable[[], Phrase]

_FRAME = re.compile(r"(?:(?P<guard>[?@]\w+) )?(?:(?P<weight>[\d.]+)\* )?(?P<text>.*?)(?:(?:^| )=> (?P<formula>.*))?")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_REFERENCE = re.compile(
    r"<(?P<moved>\^)?(?P<rule>[a-z_]+)(?:@(?P<form>\+?\w+))?(?::(?P<slot>[A-Z]))?>|~(?P<verb>[\w-]+)"
)
_VARIABLE = re.compile(r"\$([A-Z])(\()?")
_ATTEMPTS = 6
_MAX_DEPTH = 40


def load_frames(folder: Path) -> dict[str, list[Frame]]:
    rules: dict[str, list[Frame]] = {}
    for path in sorted(folder.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if not line.strip() or line.startswith("#"):
                continue
            if not line.startswith(" "):
                frames = rules.setdefault(line.rstrip(":"), [])
            elif found := _FRAME.fullmatch(line.strip()):
                formula = (found["formula"] or "$A").replace('""', "")
                frames.append(Frame(float(found["weight"] or 1), found["guard"], found["text"], formula))
    return rules


@dataclass
class Expander:
    rules: Mapping[str, list[Frame]]
    terminals: Mapping[str, Terminal]
    traits: frozenset[str]  # the `?guards` that hold for this sentence
    rng: random.Random
    depth: int = 0

    def expand(self, rule: str, form: str = "s", verb: str = "") -> Phrase:
        if rule in self.terminals:
            text, formula = self.terminals[rule]()
            return Phrase(self._fill(text, form, verb)[0], formula)
        frames = [frame for frame in self.rules[rule] if frame.guard in (None, "@" + form, *self.traits)]
        self.depth += 1
        try:
            for _ in range(_ATTEMPTS if frames and self.depth < _MAX_DEPTH else 0):
                frame = self.rng.choices(frames, [frame.weight for frame in frames])[0]
                try:
                    text, slots = self._fill(frame.text, form, verb)
                except DeadEndError:
                    continue
                return Phrase(text, _substitute(frame.formula, slots))
        finally:
            self.depth -= 1
        raise DeadEndError(rule)

    def _fill(self, text: str, form: str, verb: str) -> tuple[str, dict[str, str]]:
        while choice := _CHOICE.search(text):
            text = text[: choice.start()] + self.rng.choice(choice[1].split("|")) + text[choice.end() :]
        slots: dict[str, str] = {}
        moved: list[str] = []

        def refer(found: re.Match[str]) -> str:
            if found["verb"]:
                return self._verb_group(found["verb"], form)
            wanted = found["form"] or form
            phrase = self.expand(found["rule"], form + wanted[1:] if wanted[0] == "+" else wanted, verb)
            slots[found["slot"]] = phrase.formula
            if found["moved"]:
                moved.append(phrase.text)
            return "" if found["moved"] else phrase.text

        text = _REFERENCE.sub(refer, re.sub(r"\bVERB\w*", lambda found: inflect(verb, found[0]), text))
        return re.sub(r"(?<!\S)\^(?!\S)", lambda _: moved[0], text) if moved else text, slots

    def _verb_group(self, verb: str, form: str) -> str:
        rule = f"be_{form}" if verb == "be" and f"be_{form}" in self.rules else f"verb_{form}"
        return self.expand(rule, form, verb).text


def _substitute(template: str, slots: Mapping[str, str]) -> str:
    """Puts formulas in place of `$A`; `$P(x)` also fills P's holes with x."""
    found = _VARIABLE.search(template)
    if not found:
        return template
    formula, end = slots.get(found[1], ""), found.end(1)
    if found[2] and "#" in formula:
        end = _closing(template, end) + 1
        formula = formula.replace("#", _bracketed(_substitute(template[found.end() : end - 1], slots)))
    is_whole = found.start() == 0 and end == len(template)
    return (
        template[: found.start()] + (formula if is_whole else _bracketed(formula)) + _substitute(template[end:], slots)
    )


def _bracketed(formula: str) -> str:
    return f"({formula})" if " " in formula and not formula.startswith("[") else formula


def _closing(text: str, opening: int) -> int:
    depth = 0
    for position in range(opening, len(text)):
        depth += {"(": 1, ")": -1}.get(text[position], 0)
        if depth == 0:
            return position
    raise ValueError(f"unbalanced formula in a frame: {text}")
