"""A sentence beside its formula, in the forms that every rule of drift reads."""

from __future__ import annotations

import math
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from stlsmith.logic.calls import inlined
from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import FormulaError
from stlsmith.logic.resolve import is_clock
from stlsmith.logic.tree import HOLE_BOUND, Bound, Call, Name, Node, Number, Text, Unary, bounds_of, walk
from stlsmith.translator.drift.assertions import Clause, clauses_of
from stlsmith.translator.english.sentence import MAX_CHARACTERS, Word, split_sentence
from stlsmith.translator.linking.entries import likeness, terms_of, word_terms

NEGATION = re.compile(r"\b(?:not|never|no|nor|neither|none|nothing)\b")
_CITATION = re.compile(
    r"\b(?:ISO|IEC|IEEE|EN|DO|SAE|UL|MIL|DIN|ARINC)[ -]\d[\w.:-]*|\b(?i:section|table|fig(?:ure|\.)|clause) \d[\w.-]*"
)
_ALIKE = 0.7


@dataclass
class Contents:
    nodes: list[Node] = field(default_factory=list)
    names: dict[str, None] = field(default_factory=dict)  # an ordered set
    numbers: list[Number] = field(default_factory=list)
    bounds: list[Bound] = field(default_factory=list)
    functions: set[str] = field(default_factory=set)
    moves_by_rows: bool = False


@dataclass
class Pair:
    words: list[Word]
    formula: Node
    scope: Scope

    @cached_property
    def texts(self) -> list[str]:
        return [word.text.lower() for word in self.words]

    @cached_property
    def sentence(self) -> str:
        return " ".join(self.texts)

    @cached_property
    def clauses(self) -> list[Clause]:
        return list(clauses_of(self.texts))

    @cached_property
    def written(self) -> Contents:
        """What stands in the formula itself."""
        return self._contents(opens=False)

    @cached_property
    def opened(self) -> Contents:
        """With what stands in the lets that it uses."""
        return self._contents(opens=True)

    @cached_property
    def anchors(self) -> dict[int, str]:
        """The positions of the words that speak of just one of the formula's names."""
        names = {name: self.own_terms(name) for name in self.written.names}
        found = {}
        for position, word in enumerate(self.words):
            meant = [name for name in names if name == word.text] or [
                name
                for name, terms in names.items()
                if any(likeness(spoken, term) >= _ALIKE for spoken in word_terms(word) for term in terms)
            ]
            if len(meant) == 1 and (meant[0] == word.text or not self.scope.defines(word.text)):
                found[position] = meant[0]
        return found

    def own_terms(self, name: str) -> tuple[str, ...]:
        signal = self.scope.signals.get(name)
        return terms_of(f"{name} {signal.about if signal else ''}")

    def described(self, name: str) -> tuple[str, ...]:
        """Every term that the declaration offers for the name."""
        signal = self.scope.signals.get(name)
        return (*self.own_terms(name), *terms_of(" ".join(signal.values) if signal else ""), name.lower())

    def _contents(self, opens: bool) -> Contents:
        contents, pending = Contents(), [self.formula]
        while pending:
            root = pending.pop()
            with suppress(FormulaError):
                root = inlined(root, self.scope) if opens else root
            for node in walk(root):
                contents.nodes.append(node)
                match node:
                    case Name(name) if is_clock(name, self.scope):
                        contents.functions.add(name)
                    case Name(name) | Text(name):
                        if opens and name in self.scope.lets and name not in contents.names:
                            pending.append(self.scope.lets[name])
                        contents.names[name] = None
                    case Number():
                        contents.numbers.append(node)
                    case Call(function):
                        contents.functions.add(function)
                        contents.moves_by_rows |= function == "changed"
                    case Unary(op) if op.endswith(("next", "prev")):
                        contents.moves_by_rows = True
                for bound in bounds_of(node):
                    if isinstance(bound.value, str) and bound.value != HOLE_BOUND:
                        contents.names[bound.value] = None
                    elif bound.value not in (0, math.inf, HOLE_BOUND):
                        contents.bounds.append(bound)
        return contents


def pair_of(english: str, formula: Node, scope: Scope) -> Pair | None:
    """None for a text too long to be one requirement."""
    return Pair(split_sentence(_CITATION.sub("", english)), formula, scope) if len(english) <= MAX_CHARACTERS else None
