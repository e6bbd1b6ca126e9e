"""Words for the states of the Boolean thing last mentioned, and for what changes them."""

from __future__ import annotations

from stlsmith.logic.printer import name_text

from .cast import Cast
from .frames import DeadEndError, Phrase
from .inflection import inflect


def state(cast: Cast, part: str, pattern: str, side: int | None = None) -> Phrase:
    switch = cast.switch
    switch.last_side = int(cast.rng.random() < 0.42) if side is None else side
    options = switch.words[part][switch.last_side]
    if not options or (switch.name is None and part != "adjectives"):
        raise DeadEndError(part)
    word = cast.rng.choice(options)
    if switch.name is None:
        words = [*switch.mention.removeprefix("the ").lower().split(), *word.lower().replace("-", " ").split()]
        return Phrase(word, name_text("_".join(words)))
    return Phrase(pattern.format(word), switch.name if switch.last_side == switch.side else f"not {switch.name}")


def action(cast: Cast) -> Phrase:
    text, formula = state(cast, "actions", "~{}")
    verb, _, particle = text.partition(" ")
    is_split = particle in ("on", "off", "up", "down") and cast.rng.random() < 0.4
    return Phrase(f"{verb} {cast.switch.mention} {particle}" if is_split else f"{text} {cast.switch.mention}", formula)


def participle(cast: Cast) -> Phrase:
    text, formula = state(cast, "actions", "{}")
    verb, _, particle = text.partition(" ")
    return Phrase(f"{inflect(verb, 'VERBEN')} {particle}", formula)
