"""The DeepSTL paper's measures (section 6.3.2), which compare text and not meaning."""

from __future__ import annotations

import re

from sacrebleu import corpus_bleu

from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import Compare, Name, Node, map_children
from stlsmith.translator.network.building import readable
from stlsmith.translator.network.targets import canonical

_TOKEN = re.compile(r"<->|->|[<>=!]=|`[^`]*`|[\w.]+|\S")


def formula_accuracy(pairs: list[tuple[Node, Node | None]]) -> float:
    """The share of positions at which the reference and the prediction have the same token."""
    return sum(_alignment(_tokens(reference), _tokens(guess)) for reference, guess in pairs) / len(pairs)


def template_accuracy(pairs: list[tuple[Node, Node | None]]) -> float:
    """The same, with every atom replaced by one placeholder."""
    return formula_accuracy([(_template(reference), guess and _template(guess)) for reference, guess in pairs])


def bleu(pairs: list[tuple[Node, Node | None]]) -> float:
    references, guesses = ([" ".join(_tokens(node)) for node in side] for side in zip(*pairs, strict=True))
    return corpus_bleu(guesses, [references], tokenize="none", force=True).score / 100


def _tokens(node: Node | None) -> list[str]:
    # Both sides get the translator's own spelling first: `not (x > 5)` is `x <= 5`.
    return [] if node is None else _TOKEN.findall(to_text(readable(canonical(node))))


def _alignment(reference: list[str], guess: list[str]) -> float:
    return sum(a == b for a, b in zip(reference, guess, strict=False)) / max(len(reference), len(guess))


def _template(node: Node) -> Node:
    def blanked(part: Node) -> Node:
        return Name("phi") if isinstance(part, Compare | Name) else map_children(part, blanked)

    return blanked(readable(canonical(node)))
