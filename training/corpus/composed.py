"""Sentences composed from a written specification's own declarations, to practise telling its signals apart."""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from stlsmith.logic.declarations import Scope, Signal
from stlsmith.logic.printer import name_text
from stlsmith.logic.syntax.parser import parse
from stlsmith.translator.linking.entries import terms_of

from . import spelling
from .amounts import Amounts
from .cast import Cast
from .frames import DeadEndError, Expander, Phrase, Terminal, load_frames
from .pair import DATA, Pair
from .variation import with_rivals
from .vocabulary import domains

_PER_DOCUMENT = 8
_NO_DUTY_SHARE = 0.04
_CLAUSE = re.compile(r"(?:the |an? )?(?P<subject>[\w' -]+?) is (?P<predicate>(?!not|no )[\w -]+)")
_NOTICE = re.compile(r"(?!.* (?:is|are) )[\w -]+ (?:alarm|warning|fault|error|flag|interrupt|request|alert|event)")
_NOUN = re.compile(r"(?!.* (?:is|are) )[\w' -]+")


def composed_pairs(documents: list[Pair], rng: random.Random) -> Iterator[Pair]:
    rules = load_frames(DATA / "frames")
    scopes = list({pair.group: pair.scope for pair in documents}.values())
    while True:
        scope = rng.choice(scopes)
        for _ in range(_PER_DOCUMENT):
            rule = "no_duty" if rng.random() < _NO_DUTY_SHARE else "on_documents"
            with suppress(DeadEndError):
                text, formula = Expander(rules, _Picker(scope, rng).terminals(), frozenset(), rng).expand(rule)
                english = spelling.tidy(text, capitalise=text.split()[0] not in scope.signals)
                yield with_rivals(Pair(english, scope, () if rule == "no_duty" else (parse(formula),), "composed"))


class _Picker:
    """Hands out each of a document's signals at most once."""

    def __init__(self, scope: Scope, rng: random.Random) -> None:
        self.rng, self.left = rng, rng.sample(list(scope.signals.values()), len(scope.signals))
        self.last, self.members, self.predicate = Signal(""), list[str](), ""

    def terminals(self) -> dict[str, Terminal]:
        rng = self.rng
        return {
            "described": self.described,
            "subject": lambda: Phrase(self.described().text.partition(" ~be ")[0]),
            "predicate": lambda: Phrase(self.predicate),
            "notice": lambda: self.take("bool", lambda signal: _NOTICE.fullmatch(signal.about), lambda it: it.about),
            "spelled": lambda: self.take("bool", _is_active_high, lambda it: it.name),
            "spelled_real": lambda: self.take("real", bool, lambda it: it.name),
            "spelled_mode": lambda: self.take("enum", bool, lambda it: it.name),
            "measured": lambda: self.take("real", bool, self.noun),
            "twin": lambda: self.take("real", lambda signal: signal.unit == self.last.unit, self.noun),
            "modal_signal": lambda: self.take("enum", bool, self.noun),
            "moded": lambda: self.take("enum", lambda signal: re.search("mode|state", signal.about), lambda _: ""),
            "member": self.member,
            "amount": self.amount,
            "symbol": lambda: Phrase(rng.choice("TVPFXLN") + rng.choice(("max", "lim", "_th", "_min", "ref", "hi"))),
            "tally": lambda: spelling.spell_number(rng.randint(2, 9), rng),
        } | self.times()

    def times(self) -> dict[str, Terminal]:
        amounts = Amounts(Cast(domains()[0], "undeclared", self.rng))
        return {
            "time": amounts.time,
            "early": amounts.early,
            "late": lambda: amounts.duration(round(amounts.low + 5, 1)),
        }

    def take(self, kind: str, fits: Callable[[Signal], object], words: Callable[[Signal], str]) -> Phrase:
        signal = next((each for each in self.left if each.type == kind and fits(each)), None)
        if signal is None:
            raise DeadEndError(kind)
        self.left.remove(signal)
        self.last, self.members = signal, self.rng.sample(signal.values, len(signal.values))
        return Phrase(words(signal), name_text(signal.name))

    def described(self) -> Phrase:
        about, name = self.take("bool", lambda signal: _CLAUSE.fullmatch(signal.about), lambda it: it.about)
        parts = _CLAUSE.fullmatch(about)
        assert parts
        self.predicate = parts["predicate"]
        return Phrase(f"the {parts['subject']} ~be {self.predicate}", name)

    def noun(self, signal: Signal) -> str:
        if self.rng.random() < 0.15:
            return signal.name
        words = signal.about if _NOUN.fullmatch(signal.about) else " ".join(terms_of(signal.name))
        return "the " + (words.title() if self.rng.random() < 0.1 else words).removeprefix("the ")

    def member(self) -> Phrase:
        if not self.members:
            raise DeadEndError("member")
        value = self.members.pop()
        return Phrase(value if self.rng.random() < 0.6 else " ".join(terms_of(value)), name_text(value))

    def amount(self) -> Phrase:
        digits, formula = spelling.spell_number(spelling.amount(self.rng), self.rng)
        return Phrase(f"{digits} {self.last.unit or ''}" if self.rng.random() < 0.8 else digits, formula)


def _is_active_high(signal: Signal) -> bool:
    return not signal.name.endswith(("_n", "_ni", "_no", "_b", "_l", "_N")) and "active" not in signal.about
