"""The small changes that most often mend a draft: another signal, level or edge, `unless` or `until`, now or next."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from operator import eq
from typing import NamedTuple

from stlsmith.logic.declarations import Scope
from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import (
    Call,
    Compare,
    Connective,
    Name,
    Node,
    Unary,
    Wait,
    Window,
    map_children,
    negation,
    operands,
    walk,
)
from stlsmith.translator.network.prompt import read_source

_RIVALS = 3


class Swap(NamedTuple):
    title: str
    formula: Node


def swaps_of(formula: Node, english: str, scope: Scope) -> list[Swap]:
    return [*timing_swaps(formula), *signal_swaps(formula, english, scope)]


def timing_swaps(formula: Node) -> Iterator[Swap]:
    """The likeliest first."""
    for node in walk(formula):
        if isinstance(node, Wait) and node.op != "since" and node.interval is None:
            op, title = ("until", "Make the end due") if node.op == "unless" else ("unless", "Let the end never come")
            yield Swap(f"{title}: {op}", _with(formula, node, replace(node, op=op)))  # type: ignore[arg-type]
    rules = [node for node in walk(formula) if isinstance(node, Connective) and node.op == "->"]
    for rule in rules:
        for trigger in operands("and", rule.left):
            if isinstance(trigger, Unary) and trigger.op in ("rise", "fall"):
                level = trigger.operand if trigger.op == "rise" else negation(trigger.operand)
                yield Swap(f"While it holds: {to_text(level)}", _with(formula, trigger, level))
            elif _is_instant(trigger):
                is_negated = isinstance(trigger, Unary)
                edge = Unary("fall", negation(trigger)) if is_negated else Unary("rise", trigger)
                yield Swap(f"Only as it begins: {to_text(edge)}", _with(formula, trigger, edge))
    for rule in rules:
        if isinstance(rule.right, Unary) and rule.right.op == "next":
            yield Swap("Respond at the same step", _with(formula, rule, replace(rule, right=rule.right.operand)))
        elif _is_instant(rule.right):
            yield Swap("Respond at the next step", _with(formula, rule, replace(rule, right=Unary("next", rule.right))))


def signal_swaps(formula: Node, english: str, scope: Scope) -> Iterator[Swap]:
    """For each signal, the others of its type that the same words suggest, or failing that any words."""
    source = read_source(english, scope)
    strengths = source.links[: len(source.words), len(source.words) :].clip(max=1)
    columns = {
        entry.name: n for n, entry in enumerate(source.entries) if entry.name in scope.signals and not entry.owner
    }
    used = dict.fromkeys(node.name for node in walk(formula) if isinstance(node, Name) and node.name in scope.signals)
    for name in used:
        own = strengths[:, columns[name]] if name in columns else 0
        signal = scope.signals[name]
        support = {
            other: float((strengths[:, n] * (own + 0.2)).sum())
            for other, n in columns.items()
            if other not in used
            and (scope.signals[other].type, scope.signals[other].values) == (signal.type, signal.values)
        }
        for other in sorted(filter(support.get, support), key=lambda other: -support[other])[:_RIVALS]:
            renamed = _rewritten(formula, partial(eq, Name(name)), Name(other))
            yield Swap(f"Use {other} for {name}", renamed)


def _is_instant(node: Node) -> bool:
    return not any(
        isinstance(part, Window | Wait)
        or (isinstance(part, Unary) and part.op != "not")
        or (isinstance(part, Call) and part.function == "changed")
        for part in walk(node)
    ) and any(isinstance(part, Name | Compare) for part in walk(node))


def _with(formula: Node, old: Node, new: Node) -> Node:
    return _rewritten(formula, lambda node: node is old, new)


def _rewritten(node: Node, is_old: Callable[[Node], bool], new: Node) -> Node:
    return new if is_old(node) else map_children(node, lambda child: _rewritten(child, is_old, new))
