"""What the translator answers."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import Node

CONFIDENT = 0.9


class Precedent(NamedTuple):
    """A sentence with the formula that somebody accepted for it."""

    english: str
    formula: Node


class Derivation(NamedTuple):
    words: str
    part: str  # the name or number of the formula that they became


@dataclass(frozen=True)
class Candidate:
    formula: Node
    confidence: float
    derivations: tuple[Derivation, ...] = ()
    unused: tuple[str, ...] = ()  # stretches of the sentence that may matter and became nothing
    evidence: dict[str, float] = field(default_factory=dict, compare=False, repr=False)  # behind the confidence

    @property
    def stl(self) -> str:
        return to_text(self.formula)


@dataclass(frozen=True)
class Translation:
    candidates: tuple[Candidate, ...] = ()
    problem: Literal["vague", "unit", "other"] | None = None  # why there is no candidate, or why the first is in doubt
    hint: str | None = None  # the same in words, with the next step
    undeclared_units: dict[str, str] = field(default_factory=dict)  # signal -> the sentence's unit for it

    @property
    def confident(self) -> bool:
        """Likely enough to be right to be shown as ghost text, or written unasked."""
        return bool(self.candidates) and self.candidates[0].confidence >= CONFIDENT
