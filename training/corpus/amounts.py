"""The numbers and durations of one generated sentence, in the unit of the quantity last mentioned."""

from __future__ import annotations

from stlsmith.logic.printer import number_text
from stlsmith.logic.units.unit import convert

from . import spelling
from .cast import Cast
from .frames import Phrase


class Amounts:
    def __init__(self, cast: Cast) -> None:
        self.cast, self.rng = cast, cast.rng
        self.low = 0.0  # the last range's lower end
        self.time_unit = ("", "")

    def number(self, value: float) -> Phrase:
        digits, formula = spelling.spell_number(value, self.rng)
        if self.cast.is_declared and self.cast.spoken_unit not in ("", "degrees", self.cast.unit):
            formula = number_text(convert(float(value), self.cast.spoken_unit, self.cast.unit))
        return Phrase(f"{digits} {self.cast.spoken_unit}", formula)

    def lower_limit(self) -> Phrase:
        self.low = self.rng.choices((spelling.amount(self.rng), 0, -spelling.amount(self.rng)), (8, 1, 1))[0]
        return self.number(self.low)

    def percent(self, base: int) -> Phrase:
        share = self.rng.choice((1, 2, 3, 5, 10, 15, 20, 25, 80, 90))
        return Phrase(f"{share} {self.rng.choice(('%', '%', 'percent'))}", str((base + share) / 100))

    def time(self) -> Phrase:
        chance = self.rng.random() if self.cast.style != "paper" else 1
        if chance < 0.04 and self.cast.style != "undeclared":
            return self.cast.constant("s")
        if chance < 0.1:
            return spelling.worded_time(self.rng)
        self.early()
        return self.duration(self.low)

    def time_value(self) -> Phrase:
        digits, formula = spelling.spell_number(spelling.amount(self.rng), self.rng)
        unit = self.rng.choice(("ms", "s", "s", "min"))
        return Phrase(f"{digits} {unit}", f"{formula} [{unit}]")

    def per_time(self) -> Phrase:
        digits, formula = spelling.spell_number(spelling.amount(self.rng), self.rng)
        unit = self.cast.unit
        per = self.rng.choice(("/s", "/s", "/min", " per second", " per minute")) if unit else " per second"
        return Phrase(f"{digits} {unit}{per}", formula)

    def early(self) -> Phrase:
        self.time_unit = ("", "time units") if self.cast.style == "paper" else spelling.time_unit(self.rng)
        self.low = spelling.amount(self.rng)
        spelled = self.duration(self.low)
        return Phrase(spelled.text.split()[0], spelled.formula) if self.cast.style == "paper" else spelled

    def duration(self, value: float) -> Phrase:
        digits = spelling.spell_number(value, self.rng)
        return Phrase(f"{digits.text} {self.time_unit[1]}", digits.formula + self.time_unit[0])
