"""The names, values and bounds that a formula holds."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from stlsmith.logic.declarations import Scope
from stlsmith.logic.tree import Bound, Name, Node, Number, Text, Unary, bounds_of, walk
from stlsmith.translator.linking.entries import terms_of


@dataclass
class Contents:
    names: dict[str, None] = field(default_factory=dict)  # an ordered set
    numbers: list[Number] = field(default_factory=list)
    bounds: list[Bound] = field(default_factory=list)
    moves_by_rows: bool = False


def contents_of(formula: Node, scope: Scope) -> Contents:
    """With those of the scope's `let`s that it uses."""
    contents, pending = Contents(), [formula]
    while pending:
        for node in walk(pending.pop()):
            match node:
                case Name(name) | Text(name):
                    if name in scope.lets and name not in contents.names:
                        pending.append(scope.lets[name])
                    contents.names[name] = None
                case Number():
                    contents.numbers.append(node)
                case Unary(op) if op.endswith(("next", "prev")):
                    contents.moves_by_rows = True
            for bound in bounds_of(node):
                if isinstance(bound.value, str):
                    contents.names[bound.value] = None
                elif bound.value not in (0, math.inf):
                    contents.bounds.append(bound)
    return contents


def described(name: str, scope: Scope) -> tuple[str, ...]:
    """Every term that the declaration offers for the name."""
    signal = scope.signals.get(name)
    extra = " ".join((signal.about, *signal.values)) if signal else ""
    return (*terms_of(f"{name} {extra}"), name.lower())
