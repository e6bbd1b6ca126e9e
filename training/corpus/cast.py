"""The signals of one generated sentence: it chooses them, names them and declares them."""

from __future__ import annotations

import random
import re
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from stlsmith.logic.declarations import Constant, Scope, Signal
from stlsmith.logic.printer import name_text

from . import spelling
from .frames import DeadEndError, Phrase
from .vocabulary import Concept, Domain, StateWords, states

# named: identifiers in the sentence. declared: plain words and declarations. undeclared: plain words alone.
Style: TypeAlias = Literal["named", "declared", "undeclared", "paper"]

_OPPOSITES = (
    "left right", "front rear", "upper lower", "primary secondary", "inner outer", "main standby", "port starboard",
    "upstream downstream", "north south", "measured commanded", "forward aft", "local remote",
)  # fmt: skip


@dataclass
class Switch:
    """A Boolean thing: `name` is true in the states at index `side` of `words`."""

    mention: str
    name: str | None
    words: StateWords
    side: int = 0
    last_side: int = 0


@dataclass
class Cast:
    domain: Domain
    style: Style
    rng: random.Random
    is_declared: bool = True
    signals: dict[str, Signal] = field(default_factory=dict)
    constants: dict[str, Constant] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.taken: list[Concept] = []
        self.naming = self.rng.random()
        self.unit = self.spoken_unit = ""
        self.values: list[str] = []
        self.switch = Switch("", "", states()["flag"])

    def scope(self) -> Scope:
        """The sentence's declarations among distractors, in no telling order."""
        spoken = {word for concept in self.taken for word in concept.phrases[0].split()}
        for _ in range(self.rng.choice((0, 1, 1, 2, 2, 3, 3, 4, 6))):
            free = [concept for concept in self.domain.concepts if concept not in self.taken]
            siblings = [concept for concept in free if spoken & set(concept.phrases[0].split())]
            concept = self.rng.choice(siblings if siblings and self.rng.random() < 0.6 else free)
            self.taken.append(concept)
            {"real": self.real, "thing": self.thing, "event": self.event, "mode": self.mode}[concept.kind](concept)
        signals = list(self.signals.items())
        self.rng.shuffle(signals)
        return Scope(dict(signals), self.constants)

    def pick(self, kind: str, unit: str | None = None) -> Concept:
        free = [c for c in self.domain.concepts if c.kind == kind and c not in self.taken]
        free = [c for c in free if unit is None or not self.is_declared or c.detail == unit]
        if not free:
            raise DeadEndError(kind)
        self.taken.append(self.rng.choice(free))
        return self.taken[-1]

    def introduce(self, concept: Concept, declared: Signal, state: str = "") -> tuple[str, str]:
        """Declares the concept, and returns how the sentence mentions it and its name."""
        rng = self.rng
        phrase = concept.phrases[0] if rng.random() < 0.7 else rng.choice(concept.phrases)
        is_forgotten = self.style == "declared" and concept.kind == "real" and rng.random() < 0.07
        if self.style == "undeclared" or is_forgotten:
            phrase = re.sub(r"[^\w ]", " ", phrase.split(" of ")[0].replace("'s", ""))
            if not is_forgotten and concept.kind == "real" and rng.random() < 0.45:
                phrase = phrase.split()[-1]
            return phrase, "_".join(phrase.lower().split()) if " " in phrase else phrase
        qualifier = ""
        if self.style == "declared" and rng.random() < 0.15:
            qualifier, opposite = rng.sample(rng.choice(_OPPOSITES).split(), 2)
            twin = spelling.identifier(f"{opposite} {phrase} {state}", rng, self.naming)
            self.signals[twin] = replace(declared, name=twin)
            phrase = f"{qualifier} {phrase}"
        name, about = spelling.identifier(f"{phrase} {state}", rng, self.naming), ""
        if self.style == "paper":
            name = spelling.random_identifier(rng) if rng.random() < 0.8 else name
        elif rng.random() < 0.4:
            name = rng.choice(concept.identifiers) + (
                f"_{state.split()[0][:3]}" if state and rng.random() < 0.4 else ""
            )
            about = f"{phrase} {rng.choice(('is ', ''))}{state}" if state else phrase
        elif self.style == "named" and rng.random() < 0.15:
            name = re.findall("[A-Za-z]+", f"{phrase} {state * rng.randint(0, 1)}")[-1]
        elif rng.random() < 0.15:
            about = f"{rng.choice(concept.phrases)} {state}"
        name = re.sub(r"\W", "_", name)
        if name in self.signals or name[0].isdigit():
            name = f"s{len(self.signals)}_{name}"
        self.signals[name] = Signal(name, declared.type, declared.unit, declared.values, about.strip())
        if self.style != "declared" or rng.random() < 0.04:
            return name, name_text(name)
        return rng.choice(concept.phrases) if rng.random() < 0.15 and not qualifier else phrase, name_text(name)

    def noun(self, mention: str, name: str, concept: Concept) -> str:
        rng = self.rng
        if name_text(mention) != name or self.style == "undeclared" or mention in concept.phrases:
            return rng.choice(("the ", "the ", "the ", "")) + mention
        if self.style == "paper" or rng.random() < 0.88:
            return mention
        phrase = rng.choice(concept.phrases)
        return rng.choice(
            (f"the {phrase} {mention}", f"{phrase} ( {mention} )", f"the {mention} signal", f"signal {mention}")
        )

    def real(self, concept: Concept) -> Phrase:
        unit = "" if self.style == "paper" else concept.detail
        if unit != self.unit:
            self.unit, self.spoken_unit = unit, spelling.spell_unit(unit, self.rng)
        mention, name = self.introduce(concept, Signal("", "real", concept.detail or None))
        if name not in self.signals and self.style == "declared":
            self.spoken_unit = self.unit  # there is no declaration to convert to
        return Phrase(self.noun(mention, name, concept), name)

    def constant(self, unit: str | None) -> Phrase:
        rng = self.rng
        stems = ("t", "T", "hold time", "debounce", "response") if unit == "s" else (self.topic_word(), "v", "X")
        phrase = f"{rng.choice(stems)} {rng.choice(('max', 'min', 'limit', 'threshold', 'ref', 'nom', 'trip'))}"
        name = spelling.identifier(phrase, rng, self.naming)
        self.constants[name] = Constant(name, 1, unit)
        return Phrase(name, name)

    def topic_word(self) -> str:
        return self.taken[-1].phrases[0].split()[-1] if self.taken else "x"

    def drop_unit(self) -> Phrase:
        self.unit = self.spoken_unit = ""
        return Phrase("")

    def thing(self, concept: Concept | None = None) -> Phrase:
        concept = concept or self.pick("thing")
        words = states().get(self.rng.choice(concept.detail.split()), states()["on"])
        side = int(bool(words["adjectives"][1]) and self.rng.random() < 0.32)
        state = self.rng.choice(words["adjectives"][side][:3])
        mention, name = self.introduce(concept, Signal("", "bool"), state)
        noun = self.noun(mention, name, concept)
        if self.style == "undeclared":
            self.switch = Switch(noun, None, words)
        elif name_text(mention) == name:
            self.switch = Switch(noun, name, states()["flag"])
        else:
            self.switch = Switch(noun, name, words, side)
        return Phrase("")

    def flag(self) -> Phrase:
        self.thing()
        return Phrase(self.switch.mention, self.switch.name or "")

    def event(self, concept: Concept | None = None) -> Phrase:
        suffix = self.rng.choice(("", "", "", "detected", "flag", "active"))
        return Phrase(*self.introduce(concept or self.pick("event"), Signal("", "bool"), suffix))

    def an_event(self) -> Phrase:
        mention, name = self.event()
        return Phrase(self.rng.choice(("", "an " if mention[0] in "aeiou" else "a ")) + mention, name)

    def mode(self, concept: Concept | None = None) -> Phrase:
        concept = concept or self.pick("mode")
        values = [value.strip() for value in concept.detail.split(",") if value.strip().isidentifier()]
        if self.style == "paper":
            values = [spelling.random_identifier(self.rng) for _ in range(3)] + values[:1]
        values = [value.title() for value in values] if self.rng.random() < 0.15 and self.style != "paper" else values
        self.values = self.rng.sample(values, len(values))
        mention, name = self.introduce(concept, Signal("", "enum", values=tuple(values)))
        return Phrase(self.noun(mention, name, concept), name)

    def value(self) -> Phrase:
        if not self.values:
            raise DeadEndError("value")
        value = self.values.pop()
        is_plain = self.style == "declared" and self.rng.random() < 0.7
        return Phrase(value.lower().replace("_", " ") if is_plain else value, name_text(value))
