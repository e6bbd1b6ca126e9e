"""Column headings: their names, their units, and which of them name a time."""

from __future__ import annotations

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from stlsmith.errors import InputError
from stlsmith.logic.units import unit as units
from stlsmith.traces.tables.cells import composed

ROWS = "none"  # stated as the time column, it counts rows on purpose
DAYS = "days"  # a unit for time columns alone

_BRACKETED = re.compile(r"(?P<name>.*?\S)(?P<space>\s*)(?:\[(?P<square>[^\[\]]*)\]|\((?P<round>[^()]*)\))")
_FUNCTIONS = frozenset("der pre abs min max sin cos log".split())  # der(V) is not in volts
# In SPICE, V(a) and I(V) are probes at a node or a part, but nobody calls those by the probe's own unit.
_PROBE_UNITS = {"v": r"[mkµu]?V|.+/.+", "u": r"[mkµu]?V|.+/.+", "i": r"[mkµun]?A"}
_NO_UNIT = frozenset(("", "-", "1", "–"))
_TIME_NAMES = "time timestamp timestamps datetime zeit t elapsed elapsedtime date".split()
_UNIT_SUFFIX = re.compile(
    r"(?i)(?:^(?=..)|[\W_]|(?<=time)|(?<=stamp)|(?<=elapsed))"
    r"([pnuµμm]?s(?:ecs?)?|(?:milli|micro|nano)s(?:ecs?)?|[a-z]*seconds|min(?:s|utes)?|h(?:rs?|ours)?|days)[}>]?$"
)
# As in "Time [ms] UTC". Other languages' words, as in "Zeit (Minuten)", are caught so that they can be refused.
_UNIT_INSIDE = re.compile(
    r"(?i)[\[(]\s*([pnuµμm]?s(?:ecs?)?|h|(?:min|milli|mili|mi[ck]ro|nano|stund|hour|heure|hora|day|tag|jour)\w*)\s*[\])]"
)
_UNIT_WORD = re.compile(r"(?i)[nuµμm]s(ecs?)?|(milli|micro|nano)(s|secs?|seconds?|tm)|min(s|utes)?|h(rs?|ours)")


class Field(NamedTuple):
    place: int
    heading: str
    name: str
    unit: str | None = None
    is_text: bool = False  # its cells must be read as they were written, even if they look like numbers


def read_fields(headings: Sequence[str], unit_row: Sequence[str] = ()) -> list[Field]:
    """A field for each column that has a heading."""
    fields = []
    for place, heading in enumerate(headings):
        name, unit = _split(composed(heading.strip()))
        if unit is None and place < len(unit_row):
            unit = re.sub(r"^[\[(](.*)[\])]$", r"\1", unit_row[place]).strip()
        if name:
            fields.append(Field(place, heading.strip(), name, None if unit in _NO_UNIT else unit))
    # `speed [km/h]` beside `speed [mph]`: only the whole heading tells them apart.
    counts = Counter(field.name for field in fields)
    return [field._replace(name=field.heading) if counts[field.name] > 1 else field for field in fields]


def with_time_unit(field: Field) -> Field:
    """A time column, with the unit that its heading gives anywhere, as `time_ms_raw` does."""
    marked = _UNIT_SUFFIX.search(field.name) or _UNIT_INSIDE.search(field.name)
    words = (word for word in re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", field.name) if _UNIT_WORD.fullmatch(word))
    spelling = field.unit or marked and marked[1] or next(words, None)
    return field._replace(unit=time_unit_of(spelling) if spelling else None)


def is_time_heading(heading: str) -> bool:
    return any(time_rank(field) is not None for field in read_fields([heading]))


def is_labelled(fields: list[Field]) -> bool:
    return {"trace", "label"} <= {field.name.lower() for field in fields}


def missing_column(where: str, name: str, names: list[str]) -> InputError:
    close = [other for other in names if other.endswith(f".{name}") or other.casefold() == name.casefold()]
    if close := close or difflib.get_close_matches(name, names, n=1):
        advice = (
            "Did you mean " + " or ".join(f"'{other}'" for other in close[:8]) + ("?" if len(close) <= 8 else " …?")
        )
    else:
        advice = f"Its columns are: {', '.join(names[:12]) or 'none'}{', …' if len(names) > 12 else '.'}"
    return InputError(f"{where} has no column '{name}'. {advice}")


def time_unit_of(spelling: str) -> str:
    """In a time column S is not siemens. A spelling that is no unit of time is kept, to be refused when it is read."""
    word = re.sub(r"^(milli|micro|nano)(s|secs?|tm)$", r"\1seconds", spelling.lower())
    return DAYS if word in ("d", "day", "days") else units.time_unit(word) or spelling


def time_rank(field: Field) -> int | None:
    """The lower, the likelier that this is the time column."""
    name = re.sub(r"[\W_]", "", _UNIT_SUFFIX.sub("", _split(field.heading)[0])).lower()
    is_temperature = name == "t" and (
        not units.time_unit(field.unit) if field.unit else field.name == "T" and field.place
    )
    return _TIME_NAMES.index(name) if name in _TIME_NAMES and not is_temperature else None


def _split(heading: str) -> tuple[str, str | None]:
    match = _BRACKETED.fullmatch(heading) if len(heading) < 500 else None
    if match is None:
        return heading, None
    name = match["name"]
    if match["square"] is not None:
        unit = match["square"].strip()
        is_unit = not re.fullmatch(r"[\d\s,:]+", unit)
    else:
        unit = match["round"].strip()
        if match["space"]:
            is_unit = not unit.isdigit() and (len(unit) < 4 or not unit.isalpha() or units.is_unit(unit))
        elif name.lower() in _PROBE_UNITS:
            is_unit = bool(re.fullmatch(_PROBE_UNITS[name.lower()], unit)) and units.is_unit(unit)
        else:
            is_unit = name.lower() not in _FUNCTIONS and ("/" in unit or units.is_unit(unit))
    return (name, unit) if is_unit else (heading, None)
