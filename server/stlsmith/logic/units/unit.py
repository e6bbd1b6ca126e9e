"""What units measure and how large they are. pint takes long to load, so times and equal units do without it."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from itertools import product
from typing import Any, NamedTuple, TypeVar

from stlsmith.errors import InputError
from stlsmith.logic.diagnostic import quoted
from stlsmith.logic.tree import SECONDS_PER_UNIT
from stlsmith.logic.units.unit_spellings import Powers, canonical, is_common, spelled_powers

_Value = TypeVar("_Value")
ANGLE, LENGTH, TEMPERATURE, TIME = "radian", "meter", "kelvin", "second"
_RATIOS = {"%": 1e-2, "‰": 1e-3, "permille": 1e-3, "ppm": 1e-6, "ppb": 1e-9}
_PRESSURE_LEVELS = {"a": "absolute", "g": "gauge"}


@dataclass(frozen=True)
class Unit:
    """A product of named units. Unlike in physics an angle is a dimension, or 60 rpm would be 6.28 Hz."""

    powers: Powers = ()
    spelling: str = field(default="", compare=False)

    def __mul__(self, other: Unit) -> Unit:
        return Unit(_collected((*self.powers, *other.powers)))

    def __truediv__(self, other: Unit) -> Unit:
        return self * other**-1

    def __pow__(self, exponent: float) -> Unit:
        return Unit(_collected((name, power * exponent) for name, power in self.powers))

    def __str__(self) -> str:
        def factors(sign: int) -> list[str]:
            own = ((name, power * sign) for name, power in self.powers if power * sign > 0)
            return [name if power == 1 else f"{name}^{power:g}" for name, power in own]

        return self.spelling or "/".join(["*".join(factors(1)) or "1", *factors(-1)])

    @cached_property
    def parts(self) -> list[Unit]:
        return [Unit(((name, 1),)) for name, _ in self.powers]

    @cached_property
    def size(self) -> float:
        """In pint's root units."""
        return math.prod(_named(name).size ** power for name, power in self.powers)

    @cached_property
    def dimension(self) -> Powers:
        return _collected((root, own * power) for name, power in self.powers for root, own in _named(name).dimension)

    @cached_property
    def zero(self) -> float | None:
        """In kelvin, if this can measure a temperature and not just a difference of two."""
        return _named(self.powers[0][0]).zero if len(self.powers) == 1 == self.powers[0][1] else None

    @cached_property
    def shares(self) -> Unit:
        """Its factors that are fractions of one."""
        return Unit(tuple((name, power) for name, power in self.powers if name in _RATIOS))

    @cached_property
    def is_ratio(self) -> bool:
        """Whether it is a fraction of one, such as % and ppm."""
        return len(self.powers) == 1 and self.powers[0][1] == 1 and self.powers[0][0] in _RATIOS

    def power_of(self, root: str) -> float:
        return dict(self.dimension).get(root, 0)

    def obstacle(self, other: Unit, *, ignores_angles: bool = False) -> str | None:
        """Why one cannot be converted to the other."""
        if self == other:
            return None
        if self.dimension != other.dimension and any(
            root != ANGLE or not ignores_angles for root, _ in (self / other).dimension
        ):
            unknown = [name for name, _ in (self / other).powers if not _named(name).is_known]
            return f"{quoted(unknown[0])} is not a known unit" if unknown else "they measure different things"
        references = {_named(name).reference for name, _ in (*self.powers, *other.powers)} - {""}
        return "they count from different zeros" if len(references) > 1 else None

    def scale_to(self, other: Unit) -> float:
        return 1.0 if self == other else _scale(self, other)

    def offset_to(self, other: Unit) -> float:
        """What to add to a level, such as a temperature, once it is scaled."""
        if self == other or self.zero is None or other.zero is None:
            return 0.0
        return float(f"{(self.zero - other.zero) / other.size:.14g}")


ONE = Unit()
PERCENT = Unit((("%", 1),))
THERMOMETERS = tuple(Unit(((name, 1),)) for name in ("degC", "degF", "K"))


def convert(value: _Value, from_unit: str, to_unit: str, *, is_difference: bool = False) -> _Value:
    """A number or an array in another unit. A difference of 5 K is one of 5 °C, where a level is not."""
    conversion = _conversion(from_unit, to_unit)
    if isinstance(conversion, str):
        raise InputError(f"Cannot convert {quoted(from_unit)} to {quoted(to_unit)}: {conversion}.")
    return rescaled(value, conversion[0], 0 if is_difference else conversion[1])


def rescaled(value: _Value, scale: float, offset: float) -> _Value:
    if scale == 1 and offset == 0:
        return value
    converted = value * scale + offset  # type: ignore[operator]
    if not isinstance(converted, float) or not math.isfinite(converted) or not (converted or offset):
        return converted  # type: ignore[return-value]
    # 36 km/h is 10 m/s, not 10.000000000000002, and 32 °F is 0 °C. Columns keep 13 digits too, so that ties hold.
    return round(converted, 12 - math.floor(math.log10(max(abs(converted), abs(offset))))) + 0.0  # type: ignore[return-value]


def same_unit(first: str, second: str) -> bool:
    return _conversion(first, second) == (1, 0)


def time_unit(text: str) -> str | None:
    """One of `ns us ms s min h`, for any spelling of it."""
    unit = canonical(text)
    return unit if unit in SECONDS_PER_UNIT else None


def is_unit(text: str) -> bool:
    if is_common(text):
        return True
    return text.strip() != "-" and any(
        all(_named(name).is_known for name, _ in powers) for powers in spelled_powers(text)
    )


def readings(text: str, beside: Iterable[str] = ()) -> list[Unit]:
    """What the text may mean where it meets those units. Their dimensions are for the caller to hold it to."""
    own = _units(text)
    others = [unit for other in beside if canonical(other) != canonical(text) for unit in _units(other)[:1]]
    if canonical(text) == "deg":  # "80 degrees" is on the scale of the thermometer beside it
        scales = dict.fromkeys(unit.powers for unit in others if unit in THERMOMETERS[:2])
        return [*own, *(Unit(powers, text) for powers in scales)]
    if canonical(text) == "nm":
        lengths = [unit.size for unit in others if unit.dimension == ((LENGTH, 1),)]
        nanometre, nautical_mile, torque = own
        if lengths and (min(lengths) >= 1000 or max(lengths) <= 0.001):
            return [nautical_mile if lengths[0] >= 1000 else nanometre, torque]
    return own


def several_readings(text: str, units: Iterable[Unit]) -> str:
    meanings = dict.fromkeys(str(Unit(unit.powers)) for unit in units)
    return f"{quoted(text)} could mean {' or '.join(meanings)}, so write one of those"


@lru_cache(maxsize=1024)
def _scale(source: Unit, target: Unit) -> float:
    scale = (source / target).size
    if not 0 < scale < math.inf:
        raise OverflowError
    return float(f"{scale:.15g}")


@lru_cache(maxsize=1024)
def _units(text: str) -> list[Unit]:
    return [Unit(_collected(powers), text) for powers in spelled_powers(text)]


@lru_cache(maxsize=1024)
def _conversion(source: str, target: str) -> tuple[float, float] | str:
    """Scale and offset, or the reason why there are none."""
    if canonical(source) == canonical(target):
        return 1, 0
    pairs = list(product(readings(source, [target]), readings(target, [source])))
    fitting = [(old, new) for old, new in pairs if not old.obstacle(new)]
    try:
        conversions = {(old.scale_to(new), old.offset_to(new)) for old, new in fitting}
    except ArithmeticError:
        return "their sizes are too far apart"
    if len(conversions) > 1:
        olds, news = zip(*fitting, strict=True)
        return several_readings(source, olds) if len(set(olds)) > 1 else several_readings(target, news)
    return conversions.pop() if conversions else str(pairs[0][0].obstacle(pairs[0][1]))


def _collected(powers: Iterable[tuple[str, float]]) -> Powers:
    total: dict[str, float] = {}
    for name, power in powers:
        total[name] = total.get(name, 0) + power
    return tuple(sorted((name, power) for name, power in total.items() if power))


class _Named(NamedTuple):
    size: float
    dimension: Powers
    zero: float | None = None
    reference: str = ""  # for levels that cannot be converted to each other: gauge and absolute, dBm and dBV
    is_known: bool = True


@lru_cache(maxsize=1024)
def _named(name: str) -> _Named:
    """A name that is no known unit is a dimension of its own."""
    if name in SECONDS_PER_UNIT:
        return _Named(float(SECONDS_PER_UNIT[name]), ((TIME, 1),))
    if name in _RATIOS:
        return _Named(_RATIOS[name], ())
    if re.fullmatch(r"dB[a-zA-Z]{0,3}", name):
        return _Named(1, (("dB", 1),), reference=name[2:])
    if name == "gauss":  # pint keeps it apart from SI
        return _named("T")._replace(size=_named("T").size / 10_000)
    if re.fullmatch(r"(psi|bar)[ag]", name):
        return _named(name[:-1])._replace(reference=_PRESSURE_LEVELS[name[-1]])
    return (_from_pint(name) if re.fullmatch(r"\w{1,40}", name) else None) or _Named(1, ((name, 1),), is_known=False)


def _from_pint(name: str) -> _Named | None:
    import pint

    registry = _registry()
    try:
        # "Volt" is a capitalised word, whereas in a symbol such as "Mohm" the case is the meaning.
        if re.fullmatch(r"[A-Z][a-z]{3,}|[A-Z]{5,}", name) and not registry.parse_unit_name(name):
            name = name.lower()
        name = registry.get_name(name)
        size, root = registry.get_root_units(name)
        zero = registry.Quantity(0.0, name).to_root_units().magnitude
    except (pint.PintError, ValueError, TypeError, KeyError, AssertionError):
        return None
    dimension = _collected(registry.Quantity(1, root).unit_items())
    is_level = dimension == ((TEMPERATURE, 1),) and not name.startswith("delta_")
    if zero and not is_level:
        return None  # logarithmic
    return _Named(float(size), dimension, round(zero, 12) if is_level else None)


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
