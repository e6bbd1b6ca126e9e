"""What the translator answers."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import Node

CONFIDENT = 0.9


@dataclass(frozen=True)
class Candidate:
    formula: Node
    confidence: float

    @property
    def stl(self) -> str:
        return to_text(self.formula)


@dataclass(frozen=True)
class Translation:
    candidates: tuple[Candidate, ...] = ()
    problem: Literal["vague", "unit", "other"] | None = None  # why there are no candidates
    hint: str | None = None
    undeclared_units: dict[str, str] = field(default_factory=dict)  # signal -> the sentence's unit for it

    @property
    def confident(self) -> bool:
        """Likely enough to be right to be shown as ghost text, or written unasked."""
        return bool(self.candidates) and self.candidates[0].confidence >= CONFIDENT
