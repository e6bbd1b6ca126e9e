import random
from collections import defaultdict

import pytest

from stlsmith.logic.printer import to_text
from stlsmith.logic.syntax.parser import parse
from stlsmith.translator.equivalence import meaning
from tests.analyse.lasso import Lasso, random_formula


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("always(a -> not b)", "not eventually(b and a)"),
        ("always(abs(x - y) <= 2)", "always(y >= x - 2) and always(x + 2 >= y)"),
        ("eventually[0:30min](p)", "eventually[0:0.5h](p)"),
        ("p unless q", "(p until q) or always(p)"),
        ("fall(x < 3)", "rise(x >= 3)"),
        ("always(p -> eventually[0:5](not p))", "always(not always[0:5](p))"),
    ],
)
def test_alike(first, second):
    assert meaning(parse(first)) == meaning(parse(second))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("x < 5", "x <= 5"),
        ("rise(p)", "p"),
        ("p until q", "p unless q"),
        ("eventually(a and b)", "eventually(a) and eventually(b)"),
    ],
)
def test_unlike(first, second):
    assert meaning(parse(first)) != meaning(parse(second))


def test_formulas_with_one_normal_form_never_disagree():
    rng, groups = random.Random(3), defaultdict(set)
    for _ in range(2500):
        formula = random_formula(rng, 2)
        groups[meaning(formula)].add(formula)
    merged = [group for group in groups.values() if len(group) > 1]
    assert len(merged) > 50
    for lasso in (Lasso(rng) for _ in range(12)):
        for group in merged:
            assert not {-1, 1} <= {lasso.truth(formula, 2) for formula in group}, [*map(to_text, group)]


def test_a_number_in_another_unit_means_something_else():
    limits = ["30 [km/h]", "30 [m/s]", "30", "0 [degC]", "0 [K]"]
    assert len({meaning(parse(f"x < {limit}")) for limit in limits}) == len(limits)
    assert meaning(parse("x < 30 [km/h]")) == meaning(parse("not 30 [kph] <= x"))
