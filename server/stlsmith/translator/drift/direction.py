"""Finds a comparison that points one way in the sentence and the other way in the formula."""

from __future__ import annotations

import re
from collections.abc import Iterator

from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import Compare, Connective, Name, Node, Number, Unary, Wait, Window, children, walk
from stlsmith.translator.drift.pair import NEGATION, Pair
from stlsmith.translator.english.sentence import Kind

_UPWARD = (
    r"above|over|exceed(?:s|ing|ed)?|beyond|(?:greater|higher|more|larger|faster|hotter|warmer|older) than|at least|>=?"
)
_DOWNWARD = r"below|under|(?:less|fewer|lower|smaller|slower|colder|cooler) than|at most|<=?"
_COMPARISON = re.compile(rf"(?:^| )(?P<no>no )?(?:(?P<up>{_UPWARD})|{_DOWNWARD})(?: or equal to)?$")
# Wording whose reach these rules cannot tell.
_INDIRECT = re.compile(
    r"\b(?:unless|except|otherwise|without|prevent|prohibit|forbid|forbidden|prohibited|inhibit|avoid|stop|from|before|"
    r"impossible|incapable|violat\w+|unacceptable|inadmissible|fail(?:ure|s|ed)|"
    r"tolerated|for (?:more|longer|no|at most|up to|over))\b"
)
_NEGATED_VERB = re.compile(r"\b(?:not|never)(?: (?:ever|be|go|get|rise|climb|fall|drop|dip|sink|stay|remain))?$")
_CLAUSE_START = re.compile(r".*(?:[,:;]|\b(?:when|whenever|if|while|until|then|once|after)\b)")


def reversed_comparisons(pair: Pair) -> Iterator[str]:
    words, texts, formula = pair.words, pair.texts, pair.formula
    if _INDIRECT.search(" ".join(texts)):
        return
    comparisons = list(_comparisons(formula, is_negated=False))
    for position, word in enumerate(words):
        limit = Number(word.value) if word.kind is Kind.NUMBER else Name(word.text)
        matching = [(node, is_negated) for node, is_negated in comparisons if _bare(node.right) == limit]
        is_unique = sum(other.text == word.text or other.value == word.value != 0 for other in words) == 1
        if len(matching) != 1 or not is_unique or not (said := _COMPARISON.search(" ".join(texts[:position]))):
            continue
        node, is_negated = matching[0]
        says_up = _spoken_direction(said, " ".join(texts), formula)
        if says_up is not None and says_up != ((node.op in (">", ">=")) != is_negated):
            yield f'The sentence says "{said[0].strip()} {word.text}", but {to_text(node)} points the other way.'


def _bare(node: Node) -> Node:
    return Number(node.value) if isinstance(node, Number) else node


def _spoken_direction(said: re.Match[str], sentence: str, formula: Node) -> bool | None:
    """Whether the sentence asks for larger values; None if a negation elsewhere might turn it round."""
    says_up = bool(said["up"]) != bool(said["no"])
    negations = len(NEGATION.findall(sentence)) - len(re.findall(r"\bno \w+ than", sentence))
    if negations == 0:
        # "x may be above 5 for 2 s at most" negates with no negative word.
        return None if any(map(_may_limit_a_duration, walk(formula))) else says_up
    clause = _CLAUSE_START.sub("", said.string[: said.start()])
    if negations == 1 and _NEGATED_VERB.search(clause):
        return not says_up
    has_condition = any(isinstance(node, Connective) and node.op == "->" for node in walk(formula))
    is_own_clause = clause != said.string[: said.start()] and not NEGATION.search(clause)
    return says_up if has_condition and is_own_clause and re.search(r"\b(?:is|are|\w+s)$", clause.strip()) else None


def _may_limit_a_duration(node: Node) -> bool:
    return isinstance(node, Window) and node.op == "always" and getattr(node.operand, "op", None) == "eventually"


def _comparisons(node: Node, *, is_negated: bool) -> Iterator[tuple[Compare, bool]]:
    """Ordering comparisons as a reader meets them: under `not` and `fall` they read reversed."""
    match node:
        case Compare("<" | "<=" | ">" | ">="):
            yield node, is_negated
        case Unary("not" | "fall", operand):
            yield from _comparisons(operand, is_negated=not is_negated)
        case Connective("->" | "or") | Wait() if is_negated:
            return
        case _:
            for child in children(node):
                yield from _comparisons(child, is_negated=is_negated)
