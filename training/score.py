"""Scores a model folder on JSON-lines files, by equivalence and by the paper's measures.

python -m training.score training/data/blind/test.jsonl
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rich.console import Console
from rich.progress import track

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Scope
from stlsmith.logic.printer import to_text
from stlsmith.logic.resolve import resolve
from stlsmith.logic.syntax.parser import parse
from stlsmith.logic.tree import (
    HOLE_BOUND,
    Call,
    Compare,
    Connective,
    Name,
    Node,
    Number,
    Text,
    Unary,
    Wait,
    bounds_of,
    map_children,
    walk,
)
from stlsmith.translator import SHIPPED_MODEL, Translation, suggest
from stlsmith.translator.english.sentence import Kind, split_sentence
from stlsmith.translator.equivalence import meaning
from stlsmith.translator.linking.entries import terms_of
from stlsmith.translator.network.actions import UNSPOKEN
from stlsmith.translator.network.building import readable
from stlsmith.translator.network.targets import canonical
from stlsmith.translator.translation import CONFIDENT

from . import metrics
from .corpus.crowd import crowded
from .corpus.pair import Pair, read_pairs


@dataclass(frozen=True)
class Outcome:
    pair: Pair
    translation: Translation
    rank: int | None  # of the first candidate that is equivalent to an accepted reading

    @property
    def is_right(self) -> bool:
        return self.rank == 0 if self.pair.readings else not self.translation.candidates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--model", type=Path, default=SHIPPED_MODEL)
    parser.add_argument("--errors", action="store_true", help="list them; the file is development data from then on")
    parser.add_argument("--signals", type=int, default=0, help="pad each declared scope to this many signals")
    options = parser.parse_args()
    for path in options.files:
        pairs = track(list(read_pairs(path)), path.name, transient=True, console=Console(stderr=True))
        outcomes = [judge(crowded(pair, options.signals), options.model) for pair in pairs]
        for outcome in outcomes:
            if options.errors and not outcome.is_right:
                print(_describe(outcome))
        print(path.name, json.dumps(summary(outcomes), indent=2))


def judge(pair: Pair, model: Path) -> Outcome:
    translation = suggest(pair.english, pair.scope, model)
    ranks = [n for n, candidate in enumerate(translation.candidates) if is_accepted(candidate.formula, pair)]
    return Outcome(pair, translation, ranks[0] if ranks else None)


def is_accepted(formula: Node, pair: Pair) -> bool:
    return any(not _meanings(formula, pair.scope).isdisjoint(_meanings(each, pair.scope)) for each in pair.readings)


def _meanings(formula: Node, scope: Scope) -> set[Hashable]:
    """As it is written, and with its values in their signals' units."""
    formula = readable(canonical(formula))  # also inside functions, which `meaning` compares as text
    found = {meaning(_as_labelled(formula, scope))}
    if any(isinstance(part, Number) and part.unit for part in walk(formula)):
        with suppress(InputError):
            found.add(meaning(_as_labelled(resolve(formula, scope), scope)))
    return found


def _as_labelled(node: Node, scope: Scope) -> Node:
    """References hold bare values, and older ones write `until` for `unless`. A constant is as good as its value."""

    def is_boolean(node: Node) -> bool:
        return isinstance(node, Name) and node.name in scope.signals and scope.signals[node.name].type == "bool"

    match node := map_children(node, lambda child: _as_labelled(child, scope)):
        case Number(value):
            return Number(value)
        case Text(value):
            return Name(value)
        case Name(name) if name in scope.constants and scope.constants[name].value != 1:
            return Number(scope.constants[name].value)
        case Wait("until", interval=None):
            return replace(node, op="unless")
        case Compare("==" | "!=" as op, left, Number(0 | 1 as value)) if is_boolean(left):
            return left if (op == "==") == bool(value) else Unary("not", left)
        case Call("changed", (operand,)) if is_boolean(operand):
            return Connective("or", Unary("rise", operand), Unary("fall", operand))
    return node


def summary(outcomes: list[Outcome]) -> dict[str, str]:
    requirements = [outcome for outcome in outcomes if outcome.pair.readings]
    result = {
        f"right, {group}": _share([outcome.is_right for outcome in outcomes if outcome.pair.group == group])
        for group in sorted({outcome.pair.group for outcome in outcomes})
    }
    texts = [_reference_and_guess(outcome) for outcome in requirements]
    candidates = [(outcome.pair, c) for outcome in outcomes for c in outcome.translation.candidates]
    return result | {
        "right among the first three": _share([outcome.rank is not None for outcome in requirements]),
        f"right at confidence {CONFIDENT}": _share([o.is_right for o in outcomes if o.translation.confident]),
        "requirements at that confidence": _share([outcome.translation.confident for outcome in requirements]),
        "requirements declined": _share([not outcome.translation.candidates for outcome in requirements]),
        "suggestions that do not parse back": _share([parse(c.stl) != c.formula for _, c in candidates]),
        "suggestions with no source": _share([not has_sources(c.formula, pair) for pair, c in candidates]),
        "formula accuracy": f"{metrics.formula_accuracy(texts):.4f}",
        "template accuracy": f"{metrics.template_accuracy(texts):.4f}",
        "BLEU": f"{metrics.bleu(texts):.4f}",
    }


def has_sources(formula: Node, pair: Pair) -> bool:
    """Every name is declared or made of the sentence's words; every number is 0 to 2, spoken, or converted from one."""
    numbers = [word for word in split_sentence(pair.english) if word.kind is Kind.NUMBER]
    spoken = {*UNSPOKEN.values(), float("inf"), *(abs(word.value) for word in numbers)}
    spoken |= {
        round((base + sign * w.value) / 100, 12) for w in numbers for base, sign in ((0, 1), (100, 1), (100, -1))
    }
    declared = {*pair.scope.signals, *pair.scope.constants, *(v for s in pair.scope.signals.values() for v in s.values)}

    def is_sourced(value: float | str) -> bool:
        if isinstance(value, str):
            return value in (HOLE_BOUND, *declared) or all(term in pair.english.lower() for term in terms_of(value))
        return abs(value) in spoken

    def is_converted(number: Number) -> bool:
        words = split_sentence(pair.english)
        return number.span.end > 0 and words[number.span.start].unit is not None

    return all(
        all(is_sourced(bound.value) for bound in bounds_of(node))
        and (not isinstance(node, Name) or is_sourced(node.name))
        and (not isinstance(node, Number) or is_sourced(node.value) or is_converted(node))
        for node in walk(formula)
    )


def _reference_and_guess(outcome: Outcome) -> tuple[Node, Node | None]:
    candidates = outcome.translation.candidates
    return outcome.pair.readings[0], candidates[0].formula if candidates else None


def _share(flags: list[bool]) -> str:
    return f"{sum(flags)}/{len(flags)} = {sum(flags) / max(len(flags), 1):.1%}"


def _describe(outcome: Outcome) -> str:
    pair, translation = outcome.pair, outcome.translation
    lines = [pair.english, *(f"  want {to_text(reading)}" for reading in pair.readings[:1])]
    lines += [f"  got  {c.stl}  ({c.confidence}, right at rank {outcome.rank})" for c in translation.candidates[:1]]
    return "\n".join(lines + [f"  declined: {translation.hint}"] * (not translation.candidates))


if __name__ == "__main__":
    main()
