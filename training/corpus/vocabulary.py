"""Reads the domain vocabularies and the words for two-valued states."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache

from .pair import DATA

STATE_PARTS = ("adjectives", "state_verbs", "change_verbs", "actions", "nouns")
# For each part of speech, the words for true and the words for false.
StateWords = dict[str, tuple[list[str], list[str]]]


@dataclass(frozen=True)
class Concept:
    kind: str  # real, thing, event or mode
    phrases: tuple[str, ...]
    detail: str  # a unit, state classes or mode values
    identifiers: tuple[str, ...]


@dataclass
class Domain:
    actors: list[str] = field(default_factory=list)
    concepts: list[Concept] = field(default_factory=list)


@cache
def domains() -> list[Domain]:
    result = []
    for path in sorted((DATA / "vocabulary").glob("*.txt")):
        domain = Domain()
        for line in filter(str.strip, path.read_text(encoding="utf-8").splitlines()):
            kind, _, rest = line.partition(": ")
            fields = [part.strip() for part in rest.split(";")]
            phrases = tuple(phrase.strip() for phrase in fields[0].split("|"))
            if kind == "actor":
                domain.actors += phrases
            else:
                domain.concepts.append(Concept(kind, phrases, "".join(fields[1:-1]), tuple(fields[-1].split())))
        result.append(domain)
    return result


@cache
def states() -> dict[str, StateWords]:
    result = {}
    for line in (DATA / "states.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            name, *parts = line.split(";")
            sides = [part.split("/") for part in parts]
            result[name.strip()] = {
                part: (_listed(true), _listed(false)) for part, (true, false) in zip(STATE_PARTS, sides, strict=True)
            }
    return result


def _listed(words: str) -> list[str]:
    return [word.strip() for word in words.split(",") if word.strip()]
