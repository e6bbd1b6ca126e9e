"""Units as engineers spell them. pint takes most of a second to load, so times and equal units do without it."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import Any, TypeVar

from stlsmith.errors import InputError
from stlsmith.logic.diagnostic import quoted
from stlsmith.logic.tree import SECONDS_PER_UNIT

_Value = TypeVar("_Value")


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {spelling: unit for unit, spellings in table.items() for spelling in spellings.split(",")}


# Symbols keep their case (mV is not MV, Nm is not nm, S is not s); words do not.
_SYMBOLS = _spellings(
    {
        "us": "µs,μs",
        "degC": "C,°C,℃,ºC",
        "degF": "F,°F,℉,ºF",
        "K": "°K,degK",
        "deg": "°,º",
        "N*m": "Nm,N.m,N-m,N m,N·m",
        "kN*m": "kNm",
        "mN*m": "mNm",
        "A*h": "Ah",
        "mA*h": "mAh",
        "ohm": "Ω,Ω",
        "V": "v",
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
        "km/h": "km/h,kph,kmh,kmph,km/hr",
        "m/s": "mps,m/sec",
        "mph": "mph",
        "knot": "kt,kts,knots",
        "degC": "degc,deg c,° c,celsius,centigrade,degree c,degrees c,degree celsius,degrees celsius",
        "degF": "degf,deg f,° f,fahrenheit,degree f,degrees f,degree fahrenheit,degrees fahrenheit",
        "deg": "deg,degs,degree,degrees",
        "%": "pct,percent,per cent",
        "rpm": "rpm,r/min,rev/min,1/min",
        "V": "volt,volts,vdc,vac",
        "A": "amp,amps,ampere,amperes",
        "Hz": "hz,hertz",
        "kHz": "khz",
        "kW": "kw",
        "kWh": "kwh",
        "kPa": "kpa",
        "bar": "bar,bars",
        "psi": "psi",
        "l/min": "lpm",
        "ft/min": "fpm",
        "N*m": "newton metre,newton metres,newton meter,newton meters,newton-metres,newton-meters",
    }
)
_COMMON = {
    *_SYMBOLS.values(),
    *_WORDS.values(),
    *"m mm cm km m/s2 m/s^2 m/s² rad rad/s deg/s kg g N kN Pa hPa MPa mbar mV kV mA W MW J l L L/min m3/h".split(),
}
# pint evaluates what it is given, so only products of names with one-digit powers reach it.
_FACTOR = r"(?:[^\W\d]+|%)(?:\*\*-?[1-9])?"
_PRODUCT = re.compile(rf"(?:1|{_FACTOR})(?:(?:[*/]| per | ){_FACTOR}){{0,5}}")
_POWERS = str.maketrans("¹²³⁴⁻·⋅µμ", "1234-**uu")


def convert(value: _Value, from_unit: str, to_unit: str, *, is_difference: bool = False) -> _Value:
    """A number or an array in another unit. A difference of 5 K is one of 5 °C, where a level is not."""
    conversion = _conversion(_canonical(from_unit), _canonical(to_unit))
    if isinstance(conversion, str):
        raise InputError(f"Cannot convert {quoted(from_unit)} to {quoted(to_unit)}: {conversion}.")
    scale, offset = conversion
    if scale == 1 and offset == 0:
        return value
    converted = value * scale + (0 if is_difference else offset)
    # 36 km/h is 10 m/s, not 10.000000000000002.
    return float(f"{converted:.14g}") if isinstance(converted, float) else converted  # type: ignore[return-value]


def same_unit(first: str, second: str) -> bool:
    return _conversion(_canonical(first), _canonical(second)) == (1, 0)


def time_unit(text: str) -> str | None:
    """One of `ns us ms s min h`, for any spelling of it."""
    unit = _canonical(text)
    return unit if unit in SECONDS_PER_UNIT else None


def is_unit(text: str) -> bool:
    unit = _canonical(text)
    return unit in _COMMON or _pint_unit(unit) is not None


def _canonical(text: str) -> str:
    text = " ".join(text.split())
    return _SYMBOLS.get(text) or _WORDS.get(text.lower()) or text


@lru_cache(maxsize=1024)
def _conversion(source: str, target: str) -> tuple[Any, Any] | str:
    """Scale and offset, or the reason why there are none."""
    if source == target:
        return 1, 0
    if source in SECONDS_PER_UNIT and target in SECONDS_PER_UNIT:
        return float(SECONDS_PER_UNIT[source] / SECONDS_PER_UNIT[target]), 0
    import pint

    old, new = _pint_unit(source), _pint_unit(target)
    if old is None or new is None:
        return f"{quoted(source if old is None else target)} is not a known unit"
    quantity = _registry().Quantity
    try:
        # To pint an angle is a plain number, so it would turn degrees into percent and 60 rpm into 6.28 Hz.
        if quantity(1.0, old).to_root_units().units != quantity(1.0, new).to_root_units().units:
            return "they measure different things"
        one, two, three = (quantity(amount, old).to(new).magnitude for amount in (100.0, 200.0, 300.0))
        if not abs((three - two) - (two - one)) <= 1e-9 * abs(two - one):
            return "one is not a multiple of the other"  # such as dBm and W
        zero, thousand = (quantity(amount, old).to(new).magnitude for amount in (0.0, 1000.0))
    except (pint.PintError, ArithmeticError):
        return "they measure different things"
    return float(f"{(thousand - zero) / 1000:.15g}"), float(f"{zero:.15g}")


@lru_cache(maxsize=1024)
def _pint_unit(unit: str) -> Any:
    import pint

    written = re.sub(r"(?<=[^\W\d])(?:\^|\*\*)?(-?\d)\b", r"**\1", unit.translate(_POWERS))
    written = re.sub(r" ?([*/]) ?", r"\1", written).replace("°/", "deg/")
    written = re.sub(r"°(?=[CFK]\b)", "deg", written)
    if len(written) > 60 or not _PRODUCT.fullmatch(written):
        return None
    try:
        return _registry().parse_units(re.sub(r"[^\W\d]+", lambda word: _pint_word(word[0]), written))
    except (pint.PintError, ValueError, TypeError, KeyError, AssertionError):
        return None


def _pint_word(word: str) -> str:
    # "Volt" is a capitalised word, whereas in a symbol such as "Mohm" the case is the meaning.
    if re.fullmatch(r"[A-Z][a-z]{3,}|[A-Z]{5,}", word) and word not in _registry():
        word = word.lower()
    return "/" if word == "per" else f"({_canonical(word)})"


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
