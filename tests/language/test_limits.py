import pytest

import stlsmith
from stlsmith.logic.printer import to_text
from stlsmith.logic.readback import explain, outline
from stlsmith.logic.resolve import resolve
from stlsmith.logic.tree import MAX_DEPTH
from stlsmith.spec import parse_spec
from stlsmith.spec.formats.req.formatting import format_spec
from stlsmith.spec.formats.to_rtamt import to_rtamt
from tests.language.oversized import OVERSIZED


@pytest.mark.parametrize("name", OVERSIZED)
def test_oversized_input_is_refused(name):
    suffix, make = OVERSIZED[name]
    spec = parse_spec(make(), f"large{suffix}")
    assert "too-large" in {diagnostic.code for diagnostic in spec.diagnostics}
    assert not any(requirement.formula for requirement in spec.requirements)


@pytest.mark.parametrize(
    "formula",
    [
        " and ".join(f"x > -{number}" for number in range(1, 1200)),
        " or ".join(f"x > -{number}" for number in range(1, 1200)),
        "always(" * (MAX_DEPTH - 2) + "x > k" + ")" * (MAX_DEPTH - 2),
        " -> ".join(["x > k"] * (MAX_DEPTH - 1)),
        " + ".join(["x"] * (MAX_DEPTH - 1)) + " > k",
        "(" * 5000 + "x > k" + ")" * 5000,
    ],
    ids=["and", "or", "always", "implies", "sum", "brackets"],
)
def test_all_that_is_within_the_limits_works_everywhere(formula):
    text = f"signal x: real [s]\nconst k = 1 ms\n  stl: {formula}"
    spec = parse_spec(text)
    [requirement] = spec.requirements
    tree = requirement.formula
    assert {stlsmith.parse(to_text(tree))} == {tree}
    assert "greater than" in explain(tree, spec.scope) and outline(tree, spec.scope)
    assert parse_spec(format_spec(text)).requirements[0].formula == tree
    assert not to_rtamt(spec, [requirement]).omissions
    assert stlsmith.check(resolve(tree, spec.scope), {"time": [0, 1], "x": [1, 2]}).verdict == "pass"
