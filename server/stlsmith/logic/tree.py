"""The one immutable formula tree. Equality and hashing ignore source spans."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from typing import Literal, NamedTuple, TypeAlias, TypeVar, assert_never

_Member = TypeVar("_Member")
ArithmeticOp: TypeAlias = Literal["+", "-", "*", "/", "%", "^"]
CompareOp: TypeAlias = Literal["<", "<=", "==", "!=", ">=", ">"]
UnaryOp: TypeAlias = Literal["not", "rise", "fall", "next", "prev", "s_next", "s_prev"]
ConnectiveOp: TypeAlias = Literal["and", "or", "->", "<->"]
WindowOp: TypeAlias = Literal["always", "eventually", "historically", "once"]
WaitOp: TypeAlias = Literal["until", "unless", "since"]

PAST_OPS = frozenset({"historically", "once", "since"})  # their interval reaches back; `prev` has none
UNIVERSAL_OPS = frozenset({"always", "historically"})  # they speak of every moment of their window

SECONDS_PER_UNIT: dict[str, Fraction] = {
    "ns": Fraction(1, 10**9),
    "us": Fraction(1, 10**6),
    "ms": Fraction(1, 1000),
    "s": Fraction(1),
    "min": Fraction(60),
    "h": Fraction(3600),
}
NEGATED: dict[CompareOp, CompareOp] = {"<": ">=", "<=": ">", "==": "!=", "!=": "==", ">=": "<", ">": "<="}
MIRRORED: dict[CompareOp, CompareOp] = {"<": ">", "<=": ">=", "==": "==", "!=": "!=", ">=": "<=", ">": "<"}


class Span(NamedTuple):
    """Code-point offsets into the parsed text; `end` is exclusive."""

    start: int
    end: int

    def moved(self, by: int) -> Span:
        return Span(self.start + by, self.end + by)


NO_SPAN = Span(0, 0)
# Parsing and resolving refuse deeper trees, so every layer above may recurse freely.
MAX_DEPTH = 128
MAX_EXPANDED_SIZE = 200_000
LONGEST_NESTED_CHAIN = 32
HOLE_BOUND = "?"  # the value of a bound that is not known yet


@dataclass(frozen=True, slots=True)
class Spanned:
    span: Span = field(default=NO_SPAN, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Bound(Spanned):
    """A number (`math.inf` allowed) or a constant's name. No unit means seconds, or rows."""

    value: float | str
    unit: str | None = None
    negated: bool = False  # only for a constant's name, as in `x[t-dt]`

    @property
    def seconds(self) -> Fraction:
        """Exactly the decimal that was written. Only for a finite number."""
        return Fraction(str(self.value)) * SECONDS_PER_UNIT[self.unit or "s"]


@dataclass(frozen=True, slots=True)
class Interval(Spanned):
    """Closed. The parser copies a unit written on one bound alone to the other number; 0 and inf carry none."""

    low: Bound
    high: Bound


@dataclass(frozen=True, slots=True)
class Number(Spanned):
    value: float
    unit: str | None = None  # as written in `30 [km/h]`; resolving converts it away
    had_unit: bool = field(default=False, compare=False, repr=False, kw_only=True)  # before resolving
    is_conversion: bool = field(default=False, compare=False, repr=False, kw_only=True)  # put in to make units agree


@dataclass(frozen=True, slots=True)
class Truth(Spanned):
    value: bool


@dataclass(frozen=True, slots=True)
class Name(Spanned):
    """A signal, constant, `let` or mode value; as a formula, a Boolean signal or a `let`."""

    name: str


@dataclass(frozen=True, slots=True)
class Text(Spanned):
    """A text signal's value: quoted in the source, or a bare word once resolved."""

    value: str


@dataclass(frozen=True, slots=True)
class Hole(Spanned):
    """`?` for a number that is not known yet, or `??` for a condition."""

    is_condition: bool = False


@dataclass(frozen=True, slots=True)
class Negate(Spanned):
    operand: Node


@dataclass(frozen=True, slots=True)
class Call(Spanned):
    """A function of `functions.FUNCTIONS`, `if` and `time` among them, or a definition with parameters.

    One over a window has an interval, an event to start from, or neither.
    """

    function: str
    arguments: tuple[Node, ...]
    interval: Interval | None = None
    since: Node | None = None


@dataclass(frozen=True, slots=True)
class Shifted(Spanned):
    """The operand's value `offset` later (earlier if negative), as in Breach's `x[t-dt]`."""

    operand: Node
    offset: Bound


@dataclass(frozen=True, slots=True)
class Arithmetic(Spanned):
    op: ArithmeticOp
    left: Node
    right: Node


@dataclass(frozen=True, slots=True)
class Compare(Spanned):
    op: CompareOp
    left: Node
    right: Node


@dataclass(frozen=True, slots=True)
class Unary(Spanned):
    """`prev` alone takes a number or a mode too."""

    op: UnaryOp
    operand: Node


@dataclass(frozen=True, slots=True)
class Connective(Spanned):
    op: ConnectiveOp
    left: Node
    right: Node


@dataclass(frozen=True, slots=True)
class Window(Spanned):
    """A temporal prefix; no interval means unbounded."""

    op: WindowOp
    operand: Node
    interval: Interval | None = None


@dataclass(frozen=True, slots=True)
class Wait(Spanned):
    op: WaitOp
    left: Node
    right: Node
    interval: Interval | None = None


Node: TypeAlias = (
    Number
    | Truth
    | Name
    | Text
    | Hole
    | Negate
    | Call
    | Shifted
    | Arithmetic
    | Compare
    | Unary
    | Connective
    | Window
    | Wait
)


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Name() | Number():  # first, since half of all nodes are these
            return ()
        case Compare() | Connective() | Arithmetic() | Wait():
            return (node.left, node.right)
        case Window() | Unary() | Negate() | Shifted():
            return (node.operand,)
        case Truth() | Text() | Hole():
            return ()
        case Call():
            return node.arguments if node.since is None else (node.since, *node.arguments)
    assert_never(node)


def walk(node: Node) -> Iterator[Node]:
    """The node, then its descendants from left to right."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending += children(current)[::-1]


def map_children(node: Node, change: Callable[[Node], Node]) -> Node:
    match node:
        case Negate() | Shifted() | Unary() | Window():
            operand = change(node.operand)
            return node if operand is node.operand else replace(node, operand=operand)
        case Arithmetic() | Compare() | Connective() | Wait():
            left, right = change(node.left), change(node.right)
            return node if left is node.left and right is node.right else replace(node, left=left, right=right)
        case Number() | Name() | Truth() | Text() | Hole():
            return node
        case Call():
            since = node.since and change(node.since)
            return Call(node.function, tuple(map(change, node.arguments)), node.interval, since, span=node.span)
    assert_never(node)


def bounds_of(node: Node) -> tuple[Bound, ...]:
    if isinstance(node, Window | Wait | Call) and node.interval:
        return (node.interval.low, node.interval.high)
    return (node.offset,) if isinstance(node, Shifted) else ()


def has_own_hole(node: Node) -> bool:
    """It is a hole, or one of its bounds is."""
    return isinstance(node, Hole) or any(bound.value == HOLE_BOUND for bound in bounds_of(node))


def depth(node: Node) -> int:
    levels, level = 0, [node]
    while level:
        levels += 1
        level = list({id(child): child for parent in level for child in children(parent)}.values())
    return levels


def negation(node: Node) -> Node:
    match node:
        case Unary("not", operand):
            return operand
        case Compare(op, left, right):
            return Compare(NEGATED[op], left, right)
    return Unary("not", node)


def operands(op: ConnectiveOp, node: Node) -> list[Node]:
    """The members of a chain of `and` or `or`, however it is bracketed."""
    members, pending = [], [node]
    while pending:
        current = pending.pop()
        if isinstance(current, Connective) and current.op == op:
            pending += (current.right, current.left)
        else:
            members.append(current)
    return members


def join(op: ConnectiveOp, members: list[Node]) -> Node:
    """A left-nested chain of one or more members; a very long one is split in halves to stay shallow."""
    return fold_chain(members, lambda left, right: Connective(op, left, right))


def fold_chain(members: Sequence[_Member], pair: Callable[[_Member, _Member], _Member]) -> _Member:
    if len(members) <= LONGEST_NESTED_CHAIN:
        return reduce(pair, members)
    half = len(members) // 2
    return pair(fold_chain(members[:half], pair), fold_chain(members[half:], pair))
