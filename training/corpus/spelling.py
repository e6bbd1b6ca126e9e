"""The many ways that people spell names, numbers and times."""

from __future__ import annotations

import random
import re
import string

from stlsmith.logic.printer import KEYWORDS, number_text

from .frames import Phrase

_TIME_UNITS = {
    "s": ("s", "s", "s", "seconds", "seconds", "sec"),
    "ms": ("ms", "ms", "ms", "milliseconds"),
    "min": ("min", "minutes"),
    "us": ("us", "µs", "microseconds"),
    "h": ("h", "hours"),
    "ns": ("ns",),
    "": ("steps", "cycles", "samples", "ticks", "time units", "clock cycles"),
}
_TIME_WEIGHTS = (40, 28, 12, 6, 3, 2, 9)
_WORDED_TIMES = (
    ("one second", "1s"), ("a second", "1s"), ("two seconds", "2s"), ("half a second", "0.5s"), ("a minute", "1min"),
    ("two minutes", "2min"), ("ten minutes", "10min"), ("half an hour", "0.5h"), ("an hour", "1h"),
    ("five seconds", "5s"), ("one minute", "1min"), ("three cycles", "3"), ("one hour", "1h"),
)  # fmt: skip
_UNIT_SPELLINGS = {
    "degC": ("°C", "°C", "degC", "degrees"), "deg": ("deg", "degrees", "°"), "%": ("%", "%", "percent"),
    "V": ("V", "V", "volts", "mV"), "A": ("A", "A", "amps", "mA"), "m": ("m", "m", "metres", "cm"),
    "bar": ("bar", "bar", "kPa"), "km/h": ("km/h", "km/h", "mph"), "kW": ("kW", "W"), "kt": ("kt", "knots"),
}  # fmt: skip
_ENGLISH = frozenset(
    "is if in it or of on to at be no as by an up so do we the and not for has are was may all".split()
)


def amount(rng: random.Random) -> float:
    return rng.choice((rng.randint(1, 12), rng.randint(10, 400), rng.randint(1, 99) / 10, rng.randint(1, 60) * 100))


def spell_number(value: float, rng: random.Random) -> Phrase:
    digits = f"{int(value):,}" if value >= 1000 and value % 1 == 0 and rng.random() < 0.4 else number_text(value)
    return Phrase(digits, number_text(value))


def spell_unit(unit: str, rng: random.Random) -> str:
    """The unit, another spelling or scale of it, or nothing."""
    return rng.choice(_UNIT_SPELLINGS.get(unit, (unit,))) if rng.random() < 0.85 and unit[:1] != "1" else ""


def time_unit(rng: random.Random) -> tuple[str, str]:
    """A formula's unit and one spelling of it."""
    unit = rng.choices(list(_TIME_UNITS), _TIME_WEIGHTS)[0]
    return unit, rng.choice(_TIME_UNITS[unit])


def worded_time(rng: random.Random) -> Phrase:
    return Phrase(*rng.choice(_WORDED_TIMES))


def identifier(phrase: str, rng: random.Random, style: float) -> str:
    """A name made of the phrase's words. One file keeps to one `style`."""
    words = [word for word in re.findall(r"[A-Za-z0-9]+", phrase) if word not in ("of", "the", "s")]
    if rng.random() < 0.25:
        words = [_shortened(word, rng) for word in words]
    if style < 0.65:
        name = "_".join(words).lower()
    elif style < 0.85:
        name = words[0].lower() + "".join(word.title() for word in words[1:])
    elif style < 0.93:
        name = "".join(word.title() for word in words)
    else:
        name = "_".join(words).upper()
    return name if name[0].isalpha() and name not in KEYWORDS else "s_" + name


def _shortened(word: str, rng: random.Random) -> str:
    if len(word) < 7 or rng.random() < 0.3:
        return word
    return word[: rng.choice((3, 4, 4, 5))] if rng.random() < 0.85 else word[0] + re.sub("[aeiou]", "", word[1:])[:3]


def random_identifier(rng: random.Random) -> str:
    length = rng.choice((1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 10))
    name = rng.choice(string.ascii_letters + "_") + "".join(
        rng.choices(string.ascii_letters + string.digits + "____", k=length - 1)
    )
    return name + "_" if name.lower() in _ENGLISH or name in KEYWORDS else name


def tidy(text: str, *, capitalise: bool) -> str:
    """Spacing and the opening capital of a composed sentence."""
    for placeholder, mark in (("BARBAR", "||"), ("BAR", "|"), ("LBRACE", "{"), ("RBRACE", "}")):
        text = re.sub(rf"\b{placeholder}\b", mark, text)
    text = re.sub(r"(,\s*)+(?=[,.])", "", " ".join(text.split()))
    text = re.sub(r" (?=[,.:;)\]](?: |$))|(?<=[(\[]) ", "", text)
    return text[0].upper() + text[1:] if capitalise else text
