"""Numbers and units as people write them in a sentence."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

from stlsmith.logic.tree import SECONDS_PER_UNIT

STEPS = "steps"


class Quantity(NamedTuple):
    end: int
    value: float
    unit: str | None  # a key of SECONDS_PER_UNIT, STEPS, or any other unit as written


_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_WORD_VALUES = {word: n for n, word in enumerate(_SMALL)} | {word: 20 + 10 * n for n, word in enumerate(_TENS)}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6}
_FRACTIONS = {"half": Fraction(1, 2), "quarter": Fraction(1, 4), "tenth": Fraction(1, 10)}
_AND_A_HALF = " and a half"
_MULTIPLES = {"twice": 2, "double": 2, "triple": 3}
_BASES = {"x": 16, "h": 16, "d": 10, "b": 2}
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−", "0123456789--")

_SIGN = r"(?P<sign>(?<![\w)\]|%°])[-−–+]|(?i:minus|negative)\s+)?"
_DIGITS = re.compile(
    _SIGN + r"(?:(?P<based>0x[0-9A-Fa-f]+|0b[01]+|\d*'(?:h[0-9A-Fa-f]+|b[01]+|d\d+))|"
    r"(?P<grouped>[1-9]\d{0,2}(?:[,' \u00a0\u2009\u202f]\d{3}(?!\d))+(?:\.\d+)?)|"
    r"(?P<plain>\d+(?:\.\d+|,\d{1,2}(?![\d.,])|(?<=\b0),\d+)?|\.\d+))"
    r"(?:[eE](?P<exponent>[-−+]?\d{1,3})(?!\d)|\s?[x×*·]\s?10(?:\^\(?|(?=[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]))"
    r"(?P<power>[-−⁻]?[\d⁰¹²³⁴⁵⁶⁷⁸⁹]{1,3})\)?)?"
    r"(?:\s(?P<scale>hundred|thousand|million)\b|(?P<kilo>k)\b)?",
)
_VULGAR = str.maketrans({"½": "1/2", "¼": "1/4", "¾": "3/4"})
_COMMON_FRACTION = re.compile(r"(?:(?P<whole>\d{1,3})(?:[ -]|(?=[½¼¾])))?(?P<part>[½¼¾]|1/(?:[248]|10)\b|3/[48]\b)")
_POINT_GROUPED = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+,\d+")
_CLOCK_TIME = re.compile(r"(?P<large>\d{1,3}):(?P<small>[0-5]\d) ?(?P<unit>min(?:ute)?s?|h(?:ours?|rs?)?)\b")
_CARDINAL = "|".join(sorted(_WORD_VALUES, key=len, reverse=True))
_SCALE = "|".join(_SCALES)
_UNDER_100 = rf"(?:(?:{'|'.join(_TENS)})[- ](?:{'|'.join(_SMALL[1:10])})|{_CARDINAL})\b"
_WORDED = re.compile(
    _SIGN + rf"(?P<words>(?:{_UNDER_100}|a(?= (?:{_SCALE})))(?: (?:{_SCALE})\b(?:(?: and)? {_UNDER_100})?)*)"
    rf"(?P<and_half>{_AND_A_HALF})?",
    re.IGNORECASE,
)
_FRACTION = re.compile(
    rf"(?:(?P<count>a|one|three)[- ])?(?P<part>{'|'.join(_FRACTIONS)})s?\b(?:(?: of)? an?(?= ))?", re.IGNORECASE
)
_TIME_SPELLINGS = {
    "ns": "ns|nsecs?|(?i:nanoseconds?)",
    "us": "[uµμ]s(?:ecs?)?|(?i:microseconds?)",
    "ms": "ms|msecs?|(?i:milliseconds?)",
    "s": "s|(?i:secs?|seconds?)",
    "min": "(?i:mins?|minutes?)",
    "h": "h|(?i:hrs?|hours?)",
    "day": "(?i:days?)",
    "week": "(?i:weeks?)",
    STEPS: r"(?i:(?:(?:time|clock|control|execution|sampling|sample)[- ]?)?"
    r"(?:steps?|cycles?|samples?|ticks?|frames?|scans?|time[- ]?(?:points?|stamps?))|time[- ]?units?|clocks|rows?)",
}
_TIME = re.compile(
    r"[\s-]?(?:(?:consecutive|successive|continuous|full|whole|more|further|straight)\s)?(?:"
    + "|".join(f"(?P<{unit}>{spelling})" for unit, spelling in _TIME_SPELLINGS.items())
    + r")(?![\w/^])"
)
_TIME_NOUN = re.compile(r"(?:milli|micro|nano)?second\b|minute\b|hour\b|day\b", re.IGNORECASE)
_BEFORE_TIME_NOUN = re.compile(
    r"\b(?:an?|any|every|each|per|first|last|past|next|previous|preceding|following|full|whole) $", re.IGNORECASE
)
_SYMBOL = (
    r"(?:°\s?[CF]?|℃|deg\s?[CF]|[pnuµμmcdhkKMG]?(?:V(?:Ar?|DC|AC|dc|ac|rms|pp)?|A(?:h|rms)?|Wh?|Hz|Pa|N[·. ]?m|N|J|Ω|"
    r"[Oo]hms?|var|bar[ag]?|rad|m|g|[lL]|F|H|T|S|Sv|Gy|B|bps|bit|mol)|K|C|t|deg|rpm|RPM|psi[ag]?|dB[mAc]?|ppm|ppb|"
    r"kph|mph|kts?|kn|ft|fpm|lbf?|lbs|lux|lx|mmHg|cmH2O|bpm|gpm|lpm|cfm|NTU|pu|nmi|atm|Torr|LSB|px)"
)
_SPELLED = (
    r"(?i:p\.s\.i\.?|r\.p\.m\.?|m\.p\.h\.?|degrees?(?: (?:celsius|centigrade|fahrenheit|c|f))?|"
    r"(?:kilo|milli|micro|mega|centi)?"
    r"(?:volts?|amp(?:ere)?s?|watts?|hertz|pascals?|newtons?(?:[- ]met(?:re|er)s?)?|met(?:re|er)s?|grams?|"
    r"lit(?:re|er)s?|bars?|joules?|radians?)|celsius|kelvin|knots?|feet|foot|miles?|inch(?:es)?|pounds?|tonnes?|"
    r"months?|years?|yards?|gallons?|picoseconds?|ps|fps|mps|kmp?h|km/hr|[km]?(?:hz|pa|v|wh?)|ma|counts?|revolutions|beats|breaths|bytes?|bits?)"
)
_POWER = r"(?:\^-?\d|[²³]|(?<=[ms])[23]| squared)?"
_UNIT = re.compile(
    rf"[\s-]?(?P<unit>%(?:\s?(?:RH|FS|LEL|So[CH])\b)?|(?i:per ?cent(?:age points?)?)\b|(?:{_SPELLED}|{_SYMBOL}){_POWER}"
    rf"(?:(?:/[A-Za-zµ°]+| per (?:(?:milli|micro)?second|minute|hour)){_POWER})*(?![\w'’]|\.\w))"
)
_PER_TIME = re.compile(r"/(ms|s|sec|min|h|hr)\b| per (second|minute|hour)\b")


def read_quantity(text: str, start: int) -> Quantity | None:
    """The number that begins at `start`, with its unit."""
    if (noun := _TIME_NOUN.match(text, start)) and _BEFORE_TIME_NOUN.search(text, max(start - 12, 0), start):
        quantity = _with_unit(text, noun.start(), Fraction(1))
        if text.startswith(_AND_A_HALF, quantity.end):
            return Quantity(quantity.end + len(_AND_A_HALF), quantity.value * 1.5, quantity.unit)
        return quantity
    if clock := _CLOCK_TIME.match(text, start):
        smaller = "min" if clock["unit"].startswith("h") else "s"
        return Quantity(clock.end(), int(clock["large"]) * 60.0 + int(clock["small"]), smaller)
    number = _read_number(text, start)
    if number is None:
        return None
    quantity = _with_unit(text, *number)
    if quantity.end < len(text) and (text[quantity.end].isalnum() or text[quantity.end] == "_"):
        return None  # a name such as 3V3 or 2nd
    return _with_smaller_time(text, quantity)


def _read_number(text: str, start: int) -> tuple[int, Fraction] | None:
    if found := _COMMON_FRACTION.match(text, start):
        return found.end(), int(found["whole"] or 0) + Fraction(found["part"].translate(_VULGAR))
    if found := _POINT_GROUPED.match(text, start):
        return found.end(), Fraction(found[0].replace(".", "").replace(",", "."))
    if found := _DIGITS.match(text, start):
        return found.end(), _signed(found, _digits_value(found))
    if found := _FRACTION.match(text, start):
        return found.end(), _WORD_VALUES.get((found["count"] or "").lower(), 1) * _FRACTIONS[found["part"].lower()]
    if found := _WORDED.match(text, start):
        value = _words_value(found["words"]) + (Fraction(1, 2) if found["and_half"] else Fraction(0))
        return found.end(), _signed(found, value)
    for word, multiple in _MULTIPLES.items():
        if text[start : start + len(word)].lower() == word:
            return start + len(word), Fraction(multiple)
    return None


def _signed(found: re.Match[str], value: Fraction) -> Fraction:
    return -value if found["sign"] not in (None, "+") else value


def _digits_value(found: re.Match[str]) -> Fraction:
    if found["based"]:
        literal = found["based"].partition("'")[2] or found["based"][1:]
        return Fraction(int(literal[1:], _BASES[literal[0]]))
    digits = re.sub(r"[^\d.]", "", found["grouped"]) if found["grouped"] else found["plain"].replace(",", ".")
    exponent = int((found["exponent"] or found["power"] or "0").translate(_SUPERSCRIPTS))
    return (
        Fraction(digits)
        * Fraction(10) ** min(exponent, 200)
        * (1000 if found["kilo"] else _SCALES.get(found["scale"], 1))
    )


def _words_value(words: str) -> int:
    total = group = 0
    for word in re.split(r"[- ]", words.lower()):
        if word == "hundred":
            group *= 100
        elif word in _SCALES:
            total, group = total + group * _SCALES[word], 0
        elif word != "and":
            group += _WORD_VALUES.get(word, 1)
    return total + group


def _with_unit(text: str, end: int, value: Fraction) -> Quantity:
    if time := _TIME.match(text, end):
        if hours := {"day": 24, "week": 168}.get(time.lastgroup or ""):
            return Quantity(time.end(), float(value * hours), "h")
        return Quantity(time.end(), float(value), time.lastgroup)
    unit = _UNIT.match(text, end)
    if unit is None:
        return Quantity(end, float(value), None)
    spelling = unit["unit"].replace(".", "") if unit["unit"].count(".") > 1 else unit["unit"]
    if not _is_percent(spelling):
        return Quantity(unit.end(), float(value), spelling)
    per = _PER_TIME.match(text, unit.end())
    return (
        Quantity(per.end(), float(value), f"%/{per[1] or per[2]}") if per else Quantity(unit.end(), float(value), "%")
    )


def _is_percent(spelling: str) -> bool:
    return spelling.startswith("%") or spelling.lower().replace(" ", "").startswith("percent")


def _with_smaller_time(text: str, first: Quantity) -> Quantity:
    """Joins "1 min 30 s" into 90 s."""
    if first.unit not in ("h", "min") or not text.startswith(" ", first.end):
        return first
    number = _DIGITS.match(text, first.end + 1)
    second = number and _with_unit(text, number.end(), _digits_value(number))
    if not second or second.unit not in ("min", "s") or second.unit == first.unit:
        return first
    ratio = SECONDS_PER_UNIT[first.unit] / SECONDS_PER_UNIT[second.unit]
    return Quantity(second.end, first.value * float(ratio) + second.value, second.unit)


def in_seconds(value: float, unit: str | None) -> float:
    """Steps and bare numbers stay as they are."""
    return value * float(SECONDS_PER_UNIT.get(unit or "s", 1))
