"""Units as engineers spell them, taken apart into named units with powers."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice, product
from typing import TypeAlias

Powers: TypeAlias = tuple[tuple[str, float], ...]


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {spelling: unit for unit, spellings in table.items() for spelling in spellings.split(",")}


# Symbols keep their case (mV is not MV, Nm is not nm, S is not s); words do not.
_SYMBOLS = _spellings(
    {
        "us": "µs,μs",
        "degC": "°C,℃,ºC,c",
        "degF": "°F,℉,ºF,f",
        "K": "°K,degK,k",
        "deg": "°,º",
        "N*m": "Nm,N.m,N-m,N m,N·m",
        "kN*m": "kNm",
        "mN*m": "mNm",
        "N*cm": "Ncm",
        "N*mm": "Nmm",
        "A*h": "Ah",
        "mA*h": "mAh",
        "ohm": "Ω,Ω",
        "Mohm": "MOhm,MOhms",
        "mohm": "mOhm,mOhms",
        "V": "v",
        "mV": "mv",
        "mA": "ma",
        "W": "w",
        "mbar": "mb",
        "metric_horsepower": "PS",
        "1": "-",
    }
)
_WORDS = _spellings(
    {
        "ns": "nsec,nsecs,nanosecond,nanoseconds",
        "us": "usec,usecs,µsec,μsec,microsecond,microseconds",
        "ms": "msec,msecs,millis,millisecond,milliseconds",
        "s": "sec,secs,second,seconds",
        "min": "min,mins,minute,minutes",
        "h": "hr,hrs,hour,hours",
        "m": "metre,metres,meter,meters",
        "km": "km,kilometre,kilometres,kilometer,kilometers",
        "kg": "kg",
        "km/h": "km/h,kph,kmh,kmph,km/hr",
        "m/s": "mps,m/sec",
        "mph": "mph",
        "knot": "kt,kts,knots",
        "nmi": "nmi,nautical mile,nautical miles",
        "degC": "degc,deg c,° c,celsius,centigrade,degree c,degrees c,degree celsius,degrees celsius,grad c",
        "degF": "degf,deg f,° f,fahrenheit,degree f,degrees f,degree fahrenheit,degrees fahrenheit",
        "K": "kelvin",
        "deg": "deg,degs,degree,degrees",
        "deg/s": "dps",
        "%": "pct,percent,per cent,percentage point,percentage points,%rh,% rh,%soc,% soc,%soh,% soh",
        "rpm": "rpm,r/min,rev/min,u/min,upm,tr/min",
        "revolution": "rev,revs",
        "V": "volt,volts,vdc,vac,vrms",
        "kV": "kv",
        "A": "amp,amps,ampere,amperes,arms",
        "ohm": "ohm,ohms",
        "kohm": "kohm,kohms",
        "Hz": "hz,hertz",
        "kHz": "khz",
        "kW": "kw",
        "kWh": "kwh",
        "VA": "var",
        "kVA": "kvar,kva",
        "MVA": "mvar",
        "kPa": "kpa",
        "hPa": "hpa",
        "bar": "bar,bars",
        "mbar": "mbar",
        "psi": "psi,psid",
        "psia": "psia",
        "psig": "psig",
        "bara": "bara,bar(a),bar abs",
        "barg": "barg,bar(g)",
        "hp": "hp,bhp",
        "l/min": "lpm",
        "ft/min": "fpm",
        "gal/min": "gpm",
        "ft^3/min": "cfm",
        "N*m": "newton metre,newton metres,newton meter,newton meters,newton-metres,newton-meters",
    }
)
_COMMON = {
    *_SYMBOLS.values(),
    *_WORDS.values(),
    *"C F mm cm m/s2 m/s^2 m/s² rad rad/s g N kN Pa MPa MW J l L L/min m3/h".split(),
} - {"1"}
# What a spelling may stand for. `units.readings` chooses among them by the units that it meets.
_SEVERAL_READINGS = {
    "g": ("gram", "g0"),
    "G": ("g0", "gauss"),
    "mg": ("milligram", "millig0"),
    "nm": ("nanometre", "nmi", "N*m"),
    "NM": ("nmi", "N*m"),
    "Grad": ("deg", "degC"),
    "grad": ("deg", "gon", "degC"),
    "C": ("degC", "coulomb"),
    "F": ("degF", "farad"),
    "a": ("A", "year"),
    "kn": ("knot", "kN"),
    "KN": ("knot", "kN"),
    "lb": ("pound", "lbf"),
    "lbs": ("pound", "lbf"),
    "ton": ("tonne", "short_ton", "long_ton"),
    "tons": ("tonne", "short_ton", "long_ton"),
    "fps": ("ft/s", "Hz"),
}
_SPEEDS = {"mph": "mile/h", "knot": "nmi/h"}
_IMPERIAL_TORQUE = re.compile(r"lb[fs]?[-.·* ]?(ft|in)|(ft|in)[-.·* ]?lb[fs]?", re.IGNORECASE)
_PLAIN = str.maketrans("¹²³⁴⁻−·⋅µμº", "1234--**uu°")
_FACTOR = re.compile(r"(?P<name>°?[^\W\d]+(?:(?<=g)0|2O)?|[%‰°℃℉]|1(?!\d))(?:(?:\^|\*\*)?(?P<power>-[1-9]|[2-9]))?")
_JOINT = re.compile(r" ?(?P<over>/) ?| (?P<per>per) | ?\* ?|[ .]|(?<=[NAW])-(?=[mhs]\b)")
_LONGEST = 60
_MOST_READINGS = 8


def canonical(text: str) -> str:
    text = " ".join(text.split())
    return _SYMBOLS.get(text) or _WORDS.get(text.lower()) or text


def is_common(text: str) -> bool:
    return canonical(text) in _COMMON


@lru_cache(maxsize=1024)
def spelled_powers(text: str) -> tuple[Powers, ...]:
    """Each way to read the text. What is no product of units counts as one unit with that name."""
    unit = canonical(text)
    if torque := _IMPERIAL_TORQUE.fullmatch(unit):
        return ((("lbf", 1), ((torque[1] or torque[2]).lower().replace("in", "inch"), 1)),)
    factors = _factors(unit.translate(_PLAIN).replace(" squared", "^2")) if len(unit) <= _LONGEST else None
    if factors is None:
        return (((unit, 1),),)
    choices = [_factor_readings(name, power) for name, power in factors]
    found = [sum(choice, ()) for choice in islice(product(*choices), _MOST_READINGS)]
    if found == [(("min", -1),)]:
        found.insert(0, (("rpm", 1),))
    return tuple(found)


def _factor_readings(name: str, power: float) -> list[Powers]:
    name = canonical(name)
    meanings = _SEVERAL_READINGS.get(name) or (_SPEEDS.get(name, name),)
    return [tuple((part, own * power) for part, own in _factors(each) or [(each, 1)]) for each in meanings]


def _factors(text: str) -> list[tuple[str, float]] | None:
    """In `J/kg*K` only kg divides, whereas in `J/(kg*K)` both do."""
    if bracketed := re.fullmatch(r"([^()]+?) ?/ ?\(([^()]+)\)", text):
        above, below = _factors(bracketed[1]), _factors(bracketed[2])
        return None if above is None or below is None else [*above, *((name, -power) for name, power in below)]
    factors: list[tuple[str, float]] = []
    at, sign = 0, 1
    while factor := _FACTOR.match(text, at):
        name, power = factor["name"], int(factor["power"] or 1)
        if name == "ms" and power < 0 < sign:  # `ms^-2` is short for `m s^-2`
            factors += [("m", 1), ("s", power)]
        elif name != "1":
            factors.append((name, sign * power))
        if factor.end() == len(text):
            return factors
        if not (joint := _JOINT.match(text, factor.end())):
            break
        at, sign = joint.end(), -1 if joint["over"] or joint["per"] else 1
    return None
