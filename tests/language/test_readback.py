from itertools import product

from stlsmith.logic import tree
from stlsmith.logic.readback import explain, outline
from stlsmith.logic.syntax.parser import parse


def shapes(size, atom):
    """Every formula with this many operators."""
    if size == 0:
        return [atom]
    window = tree.Interval(tree.Bound(0), tree.Bound(2))
    found = []
    for inner in shapes(size - 1, atom):
        found += [tree.Unary(op, inner) for op in ("not", "rise", "next", "s_next")]
        found += [tree.Window("always", inner), tree.Window("eventually", inner), tree.Window("once", inner, window)]
    for left_size in range(size):
        for left, right in product(shapes(left_size, atom), shapes(size - 1 - left_size, atom)):
            found += [tree.Connective(op, left, right) for op in ("and", "or", "->", "<->")]
            found += [tree.Wait(op, left, right) for op in ("until", "unless")]
    return found


def regrouped(node):
    if isinstance(node, tree.Connective) and node.op in ("and", "or"):
        return tree.join(node.op, [regrouped(member) for member in tree.operands(node.op, node)])
    return tree.map_children(node, regrouped)


def test_no_two_formulas_share_a_reading():
    atom = tree.Name("a_name_that_is_long_enough")  # so that the outline has to break it up
    formulas = {regrouped(formula) for size in range(4) for formula in shapes(size, atom)}
    assert len(formulas) > 5000
    assert len({explain(formula) for formula in formulas}) == len(formulas)
    assert len({tuple(line[:2] for line in outline(formula)) for formula in formulas}) == len(formulas)


def test_points_carry_the_spans_of_their_sub_formulas():
    text = "always(coolant > 110 and oil < 2 -> eventually[0:2s](shutdown))"
    assert [text[line.span.start : line.span.end] for line in outline(parse(text))] == [
        text,
        "coolant > 110 and oil < 2",
        "eventually[0:2s](shutdown)",
    ]


def test_a_part_does_not_speak_of_the_start():
    assert explain(parse("x < 1")) == "At the start, x is less than 1."
    assert explain(parse("x < 1"), is_part=True) == "x is less than 1."
    assert explain(parse("always(a)"), is_part=True) == "At all times from then on, a is true."


def test_a_formula_may_be_text():
    assert explain("G(x < 1)") == "At all times, x is less than 1."


def test_a_bare_bound_is_not_called_seconds():
    assert explain("F[0,3] a") == "At some time within the first 3 time units, a is true."
    assert explain("F[1,3s] a") == "At some time from 1 s to 3 s after the start, a is true."
