"""What the text of one cell can mean. The patterns are valid both for `re` and for Polars."""

from __future__ import annotations

import re
import unicodedata

TRUTH_WORDS = {"false": 0, "true": 1, "off": 0, "on": 1, "no": 0, "yes": 1}
NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)$"
WHOLE_NUMBER = r"^[-+]?\d{1,19}$"
COMMA_NUMBER = r"(?i)^[-+]?\d*,\d+(e[-+]?\d+)?$"
GROUPED_BY_COMMA = r"^[-+]?[1-9]\d{0,2},\d{3}$"
GROUPED_BY_POINT = r"^[-+]?[1-9]\d{0,2}\.\d{3}$"
# How each month's name starts in English, German, French, Spanish, Italian, Portuguese and Dutch.
MONTHS = (
    "jan|jän|ene|gen feb|fév|fev mar|mär|mrz|maa|mrt apr|avr|abr may|mai|mag|mei jun|juin|giu jul|juil|lug "
    "aug|aoû|ago sep|set oct|okt|ott|out nov dec|dez|déc|dic"
).split()
_MONTH = rf"(?i:{'|'.join(MONTHS)})[A-Za-z]{{0,7}}\.?"
_DAY = r"\d\d?(st|nd|rd|th|\.)?"
_NAMED_DATE = rf"\d{{4}}[-/ ]?{_MONTH}[-/ ]?\d|({_DAY}[-/ ]?{_MONTH}[-/, ]*|{_MONTH}[-/ ]+{_DAY}[-/, ]+)\d[\d:]"
DATE = rf"^([A-Z][a-z]{{2,8}},? )?(\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|{_NAMED_DATE})"
_DURATION = r"^[-+]?[\d.,]+([eE][-+]?\d+)? ?(?:[mµun]?s|m?secs?|seconds?|min|hr?|days?)($|,? \+?\d+:)"
DATE_OR_TIME = rf"{DATE}|^(\d{{8}}[ T_-]|-)?\d+:\d\d|{_DURATION}"
_VALUE = re.compile(r"[-+−]?[.,]?\d[\d.,' ]*(e[-+]?\d+)?|[-+−]?(nan|inf|∞)", re.IGNORECASE)
_DECIMALS = re.compile(r"(?:-?[0-9]+(?:\.[0-9]*)?\n)+")
_PLACEHOLDER = re.compile(r"#?n/a|#?n\.a\.|<?na>?|[(<]?null[)>]?|#nv|#[\w/]+[!?]|#+|[-–—]+|\?+", re.IGNORECASE)


def to_number(text: str) -> float | None:
    return float(text) if re.match(NUMBER, text) else None


def is_grouped(text: str) -> bool:
    """For text that is no plain number: whether it is digits with marks between them."""
    return bool(re.fullmatch(r"[-+]?[.,]?[0-9][0-9.,'\s]*", text))


def truth_of(text: str) -> int | None:
    return int(text) if text in ("0", "1") else TRUTH_WORDS.get(text.lower())


def composed(text: str) -> str:
    """One spelling for an accent, which some tools write as a character of its own."""
    return unicodedata.normalize("NFC", text)


def is_placeholder(text: str) -> bool:
    """Whether it is what spreadsheets, databases and loggers write where they have no value."""
    return bool(_PLACEHOLDER.fullmatch(text))


def are_decimals(texts: list[str]) -> bool:
    """Whether there are some, and all are written like -1.5. Far quicker than asking `is_value` of each."""
    lines = "\n".join(texts) + "\n"
    return lines.count("\n") == len(texts) and bool(_DECIMALS.fullmatch(lines))


def is_value(text: str) -> bool:
    """Whether a cell looks like data rather than a name or a unit."""
    return bool(_VALUE.fullmatch(text) or text.lower() in TRUTH_WORDS or re.match(DATE_OR_TIME, text))
