"""Where a template's holes are, which way each one loosens it, and writing values into them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from stlsmith.logic import tree
from stlsmith.logic.tree import HOLE_BOUND, Arithmetic, Bound, Call, Compare, Hole, Interval, Node, Number, Span, Window

Values: TypeAlias = Mapping[Span, float | Node]
_RISING = frozenset("sqrt exp ln log10 atan floor ceil round sign min max mean integral duration count".split())
_GROWS_WITH_WINDOW = {"max": 1, "duration": 1, "count": 1, "min": -1}


class Place(NamedTuple):
    hole: Hole | Bound
    direction: int  # 1 if a larger or truer value makes the formula easier to pass, -1 if harder, 0 if either
    around: Node  # the comparison of a number, or the operator of a bound


def hole_spans(node: Node) -> list[Span]:
    """In reading order."""
    parts = list(tree.walk(node))
    bounds = (bound.span for part in parts for bound in tree.bounds_of(part) if bound.value == HOLE_BOUND)
    return sorted({*bounds, *(part.span for part in parts if isinstance(part, Hole))})


def places(resolved: Node, sign_of: Callable[[Node], int]) -> list[Place]:
    """A definition may use its argument twice, and then both uses decide the direction."""
    found: dict[Span, Place] = {}
    for place in _places(resolved, 1, resolved, sign_of):
        first = found.setdefault(place.hole.span, place)
        if first.direction != place.direction:
            found[place.hole.span] = first._replace(direction=0)
    return [found[span] for span in sorted(found)]


def _places(node: Node, direction: int, around: Node, sign_of: Callable[[Node], int]) -> Iterator[Place]:
    if isinstance(node, Hole):
        yield Place(node, direction, around)
    for bound, side in zip(tree.bounds_of(node), (-1, 1), strict=False):
        if bound.value == HOLE_BOUND:
            yield Place(bound, direction * side * _effect_of_widening(node), node)
    around = node if isinstance(node, Compare) else around
    for child, effect in zip(tree.children(node), _effects(node, sign_of), strict=True):
        yield from _places(child, direction * effect, around, sign_of)


def _effect_of_widening(node: Node) -> int:
    if isinstance(node, Window | tree.Wait):
        return -1 if node.op in tree.UNIVERSAL_OPS else 0 if node.op == "unless" else 1
    return _GROWS_WITH_WINDOW.get(node.function, 0) if isinstance(node, Call) else 0


def _effects(node: Node, sign_of: Callable[[Node], int]) -> list[int]:
    """How the node's value follows each child's."""
    count = len(tree.children(node))
    match node:
        case Compare(">" | ">=") | Arithmetic("-"):
            return [1, -1]
        case Compare("<" | "<=") | tree.Connective("->"):
            return [-1, 1]
        case tree.Negate() | tree.Unary("not"):
            return [-1]
        case Arithmetic("*", left, right):
            return [sign_of(right), sign_of(left)]
        case Arithmetic("/", _, right):
            return [sign_of(right), 0]
        case Call("if" | "at"):
            return [0, *[1] * (count - 1)]
        case Call(function, arguments, _, since):
            return [0] * bool(since) + [int(function in _RISING)] * len(arguments)
        case Compare() | Arithmetic("%" | "^") | tree.Connective("<->") | tree.Unary("rise" | "fall"):
            return [0] * count
    return [1] * count


def filled(node: Node, values: Values) -> Node:
    """A window that ends before it starts is empty, so that tightening a bound never loosens the formula."""
    if isinstance(node, Hole):
        value = values[node.span]
        return Number(float(value)) if isinstance(value, float | int) else value
    node = tree.map_children(node, lambda child: filled(child, values))
    if not any(bound.value == HOLE_BOUND for bound in tree.bounds_of(node)):
        return node
    unit = next((bound.unit for bound in tree.bounds_of(node) if bound.unit), None)
    bounds = [_filled_bound(bound, values, unit) for bound in tree.bounds_of(node)]
    if isinstance(node, tree.Shifted):
        return replace(node, offset=bounds[0])
    assert isinstance(node, Window | tree.Wait | Call)
    low, high = bounds
    is_plain = not isinstance(low.value, str) and not isinstance(high.value, str) and low.unit == high.unit
    if is_plain and float(low.value) > float(high.value) and not isinstance(node, Call):
        return tree.Truth(node.op in tree.UNIVERSAL_OPS)
    return replace(node, interval=Interval(low, high))


def _filled_bound(bound: Bound, values: Values, unit: str | None) -> Bound:
    if bound.value != HOLE_BOUND:
        return bound
    value = values[bound.span]
    assert isinstance(value, float | int)
    return Bound(-value if bound.negated else value, (bound.unit or unit) if value else None)
