"""Turns a finished action sequence into a formula tree."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import cast

from stlsmith.logic.declarations import Scope
from stlsmith.logic.syntax.tree_builder import share_unit
from stlsmith.logic.tree import (
    HOLE_BOUND,
    NEGATED,
    SECONDS_PER_UNIT,
    Arithmetic,
    ArithmeticOp,
    Bound,
    Call,
    Compare,
    CompareOp,
    Connective,
    ConnectiveOp,
    Hole,
    Interval,
    Name,
    Negate,
    Node,
    Number,
    Span,
    Unary,
    UnaryOp,
    Wait,
    WaitOp,
    Window,
    WindowOp,
    join,
    map_children,
    operands,
)
from stlsmith.logic.units.unit import time_unit
from stlsmith.translator.english.quantities import in_seconds
from stlsmith.translator.english.sentence import Kind, Word
from stlsmith.translator.linking.entries import Entry, terms_of
from stlsmith.translator.network import actions
from stlsmith.translator.network.actions import (
    FIRST_POINTER,
    KEYWORDS,
    ONE_VALUE,
    OVER_CONDITIONS,
    OVER_VALUES,
    TWO_VALUES,
    UNSPOKEN,
)
from stlsmith.translator.network.prompt import Item, Source

_WORD_BITS = 64


class IllTypedError(Exception):
    """The sequence fits the grammar but not the declarations, or has a reversed interval."""


def symbols_of(source: Source) -> list[str]:
    """What the grammar calls each action."""
    return [*KEYWORDS, *map(_item_class, source.items)]


def _item_class(item: Item) -> str:
    if isinstance(item, Entry):
        return {"bool": actions.BOOLEAN, "enum": actions.MODE}.get(item.kind, actions.NAME)
    if item.kind is Kind.NUMBER:
        return actions.DURATION if item.is_duration else actions.NUMBER
    return "mark" if item.kind in (Kind.MARK, Kind.REFERENCE) else actions.WORD


def build(sequence: Sequence[int], source: Source, scope: Scope) -> Node:
    """The formula, with the sentence's own numbers. A copied number's span is its word's index."""
    return readable(_Reader(list(reversed(sequence)), source.items, scope).formula())


@dataclass
class _Reader:
    pending: list[int]
    items: list[Item]
    scope: Scope
    declared: dict[tuple[str, ...], str] = field(init=False)

    def __post_init__(self) -> None:
        entries = [item for item in self.items if isinstance(item, Entry) and item.kind != "value"]
        self.declared = {terms_of(entry.name): entry.name for entry in entries}

    def take(self, *keywords: str) -> str | None:
        if self.pending[-1] < FIRST_POINTER and KEYWORDS[self.pending[-1]] in keywords:
            return KEYWORDS[self.pending.pop()]
        return None

    def formula(self) -> Node:
        if self.take("rise"):
            return Unary("rise", self.formula())
        if op := self.take("not", "next", "prev"):
            return Unary(cast(UnaryOp, op), self.formula())
        if op := self.take("and", "or"):
            members = []
            while not self.take("END"):
                members.append(self.formula())
            return join(cast(ConnectiveOp, op), members)
        if op := self.take("->", "<->"):
            return Connective(cast(ConnectiveOp, op), self.formula(), self.formula())
        if op := self.take("always", "eventually", "historically", "once"):
            interval = self.interval()
            return Window(cast(WindowOp, op), self.formula(), interval)
        if op := self.take("until", "unless", "since"):
            interval = self.interval()
            return Wait(cast(WaitOp, op), self.formula(), self.formula(), interval)
        if self.take("changed"):
            return Call("changed", (self.varying(self.term()),))
        if self.take("bit"):
            word, place = self.varying(self.operand()), self.operand()
            if isinstance(place, Number) and place.value not in range(_WORD_BITS):
                raise IllTypedError
            return Call("bit", (word, place))
        return self.atom()

    def atom(self) -> Node:
        said = self.digit_said_of(self.pending[-1] - FIRST_POINTER)
        subject = self.term()
        if polarity := self.take("IS", "IS_NOT"):
            if self.type_of(subject) in ("real", "enum", "constant", "value"):
                raise IllTypedError
            if said == (polarity == "IS") and self.type_of(subject) is None:
                return Compare("==", subject, Number(said))  # it may well be a number
            return subject if polarity == "IS" else Unary("not", subject)
        result = self.comparison(subject)
        while link := self.take("ALSO", "ELSE"):
            result = Connective("and" if link == "ALSO" else "or", result, self.comparison(subject))
        return result

    def digit_said_of(self, index: int) -> float | None:
        """The 0 of "x is 0"."""
        match self.items[index + 1 : index + 3] if index >= 0 else []:
            case [Word(text="is"), Word(text="0" | "1", value=value)]:
                return value
        return None

    def comparison(self, subject: Node) -> Node:
        op = cast(CompareOp, self.take(*NEGATED))
        other = self.term()
        types = self.type_of(subject), self.type_of(other)
        if types[0] == "bool" and op in ("==", "!=") and other in (Number(0), Number(1)):
            return subject if (op == "==") == (other == Number(1)) else Unary("not", subject)
        if types[0] == "enum" and types[1] != "enum":
            other = self.mode_value(subject, other)
        elif "value" in types or subject == other or ({"bool", "real"} <= set(types)):
            raise IllTypedError
        if {"bool", "enum"} & set(types) and op not in ("==", "!="):
            raise IllTypedError
        return Compare(op, subject, other)

    def mode_value(self, signal: Node, value: Node) -> Node:
        if not isinstance(signal, Name):
            raise IllTypedError
        allowed = self.scope.signals[signal.name].values
        spoken = value.name if isinstance(value, Name) else None
        matches = [option for option in allowed if spoken and terms_of(option) == terms_of(spoken)]
        if allowed and not matches:
            raise IllTypedError
        return value if spoken in allowed or not allowed else Name(matches[0])

    def type_of(self, node: Node) -> str | None:
        match node:
            case Unary("prev", operand) | Call("at", (_, operand)):
                return self.type_of(operand)
        if not isinstance(node, Name):
            return None
        if node.name in self.scope.signals:
            return self.scope.signals[node.name].type
        if node.name in self.scope.constants:
            return "constant"
        is_value = any(isinstance(item, Entry) and item.name == node.name and item.owner for item in self.items)
        return "value" if is_value else None

    def term(self) -> Node:
        if op := self.take("+", "-", "*", "/", "%", "^"):
            left, right = self.operand(), self.operand()
            if left == right and op in "-/":
                raise IllTypedError
            return Arithmetic(cast(ArithmeticOp, op), left, right)
        if self.take("abs"):
            return Call("abs", (self.operand(),))
        if self.take("NEGATIVE"):
            operand = self.operand()
            return Number(-operand.value, span=operand.span) if isinstance(operand, Number) else Negate(operand)
        if number := self.take(*UNSPOKEN):
            return Number(UNSPOKEN[number])
        if self.take("HOLE"):
            return Hole()
        if computed := self.computed():
            return computed
        if kind := self.take("PERCENT", "PERCENT_MORE", "PERCENT_LESS"):
            percent = cast(Word, self.items[self.pending.pop() - FIRST_POINTER]).value
            return Number(percent_factor(kind, percent))
        index = self.pending.pop() - FIRST_POINTER
        item = self.items[index]
        if isinstance(item, Entry):
            return Name(item.name)
        if item.kind is Kind.NUMBER:
            return Number(item.value, span=Span(index, index + 1))
        return self.name(item)

    def computed(self) -> Node | None:
        if self.take("PREVIOUS"):
            return Unary("prev", self.varying(self.term()))
        if self.take("at"):
            return Call("at", (self.formula(), self.varying(self.term())))
        if function := self.take(*ONE_VALUE):
            return Call(function, (self.varying(self.term() if function == "age" else self.operand()),))
        if choice := self.take(*TWO_VALUES):
            return Call(TWO_VALUES[choice], (self.operand(), self.operand()))
        if function := self.take(*OVER_VALUES, *OVER_CONDITIONS):
            interval = Interval(Bound(0), self.bound()) if self.take("UPTO") else None
            since = self.formula() if not interval and self.take("SINCE") else None
            subject = self.formula() if function in OVER_CONDITIONS else self.varying(self.operand())
            return Call(function, (subject,), interval, since)
        return None

    def varying(self, node: Node) -> Node:
        if isinstance(node, Number | Hole) or self.type_of(node) in ("constant", "value"):
            raise IllTypedError
        return node

    def operand(self) -> Node:
        operand = self.term()
        if self.type_of(operand) in ("bool", "enum", "value"):
            raise IllTypedError
        return operand

    def name(self, first: Word) -> Name:
        words = [first]
        while self.take("JOIN"):
            words.append(cast(Word, self.items[self.pending.pop() - FIRST_POINTER]))
        spelled = first.text if len(words) == 1 else "_".join(word.text.lower() for word in words)
        if spelled in self.scope.signals or spelled in self.scope.constants:
            return Name(spelled)
        return Name(self.declared.get(terms_of(spelled), spelled))

    def interval(self) -> Interval | None:
        kind = self.take("UPTO", "RANGE", "FROM", "AT")
        if kind is None:
            return None
        first = self.bound()
        if kind == "RANGE":
            low, high = first, self.bound()
        else:
            low, high = {"UPTO": (Bound(0), first), "FROM": (first, Bound(math.inf)), "AT": (first, first)}[kind]
        ends = [in_seconds(bound.value, bound.unit) for bound in (low, high) if isinstance(bound.value, float)]
        if ends != sorted(ends):
            raise IllTypedError
        if share_unit(Interval(low, high)) != Interval(low, high):
            raise IllTypedError  # "2 s to 5 cycles" would be read back as 5 s
        return Interval(low, high)

    def bound(self) -> Bound:
        if keyword := self.take("ONE", "TWO", "HOLE"):
            return Bound(HOLE_BOUND if keyword == "HOLE" else float(UNSPOKEN[keyword]))
        index = self.pending.pop() - FIRST_POINTER
        item = self.items[index]
        if isinstance(item, Word) and item.kind is Kind.NUMBER:
            if item.value < 0 or (item.unit and not item.is_duration):
                raise IllTypedError
            return Bound(item.value, item.unit if item.unit in SECONDS_PER_UNIT and item.value else None)
        name = item.name if isinstance(item, Entry) else item.text
        if self.type_of(Name(name)) not in ("constant", None):
            raise IllTypedError
        following = self.items[index + 1] if index + 1 < len(self.items) else None
        unit = time_unit(following.text) if isinstance(following, Word) else None
        has_unit = name in self.scope.constants and self.scope.constants[name].unit
        return Bound(name, None if has_unit or unit == "s" else unit)


def percent_factor(kind: str, percent: float) -> float:
    share = {"PERCENT": percent, "PERCENT_MORE": 100 + percent, "PERCENT_LESS": 100 - percent}[kind]
    return round(share / 100, 12)


def readable(node: Node) -> Node:
    """Flattens chains, gives each trigger its own `always`, and writes the `rise` of a negative as `fall`."""
    node = map_children(node, readable)
    match node:
        case Connective("and" | "or" as op):
            return join(op, operands(op, node))
        case Window("always", Connective("and") as body, None):
            members = operands("and", body)
            if any(isinstance(member, Connective) and member.op in ("->", "<->") for member in members):
                return join("and", [Window("always", member) for member in members])
        case Unary("rise", Unary("not", inner)):
            return Unary("fall", inner)
        case Unary("rise", Compare("!=", left, right)):
            return Unary("fall", Compare("==", left, right))
        case Unary("rise", Connective("or", Compare("<" | "<=") as low, Compare(">" | ">=") as high)):
            inside = [Compare(NEGATED[side.op], side.left, side.right) for side in (low, high)]
            return Unary("fall", Connective("and", *inside)) if low.left == high.left else node
    return node
