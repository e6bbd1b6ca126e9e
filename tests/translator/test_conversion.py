from dataclasses import replace

import pytest

from stlsmith import InputError
from stlsmith.logic.printer import to_text
from stlsmith.logic.syntax.parser import parse
from stlsmith.logic.tree import Number, Span, map_children
from stlsmith.spec import parse_spec
from stlsmith.translator.conversion import Converter
from stlsmith.translator.english.sentence import split_sentence

UNITS = {"v": "m/s", "w": "km/h", "t": "degC", "t2": "degC", "route": "km", "gap": "m", "u": "V", "i": "A", "a": "m/s2"}
SCOPE = parse_spec("".join(f"signal {name}: real [{unit}]\n" for name, unit in UNITS.items())).scope


def converted(amounts, formula):
    """Each number of the formula points at the word with its value, as the model's do."""
    words = split_sentence(amounts)

    def pointed(node):
        if isinstance(node, Number):
            at = next(n for n, word in enumerate(words) if word.value == node.value)
            return replace(node, span=Span(at, at + 1))
        return map_children(node, pointed)

    return to_text(Converter(words, SCOPE).formula(pointed(parse(formula))))


@pytest.mark.parametrize(
    ("amounts", "formula", "expected"),
    [
        ("36 km/h", "v < 36", "v < 10"),
        ("10 m/s", "v < w + 10", "v < w + 36"),
        ("5 km/h", "v - w < 5", "v - w < 5 [km/h]"),
        ("2 seconds", "gap / w > 2", "gap / w > 2 [s]"),
        ("2 kW", "u * i < 2", "u * i < 2000"),
        ("2 g", "a < 2", "a < 19.6133"),
        ("5 nm", "route < 5", "route < 9.26"),
        ("80 degrees", "t < 80", "t < 80"),
        ("68 °F and 9 °F", "abs(t - 68) < 9", "abs(t - 20) < 5"),
        ("5 K", "t < t2 + 5", "t < t2 + 5"),
        ("30 km/h", "x < 30", "x < 30 [km/h]"),
        ("12 volts", "x < 12", "x < 12 [V]"),
        ("500 mV and 5 V", "x > 500 and x < 5", "x > 500 [mV] and x < 5000 [mV]"),
    ],
)
def test_a_value_is_bare_only_where_its_signal_says_what_it_means(amounts, formula, expected):
    assert converted(amounts, formula) == expected


@pytest.mark.parametrize(("amounts", "formula"), [("5 nm", "gap < 5"), ("5 kg", "v < 5")])
def test_a_value_that_does_not_fit_its_signal_is_refused(amounts, formula):
    with pytest.raises(InputError):
        converted(amounts, formula)
