"""Random well-typed formulas."""

import math

from hypothesis import settings
from hypothesis import strategies as st

from stlsmith.logic import tree
from stlsmith.logic.syntax.tree_builder import share_unit

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def _interval(low, width, unit):
    return share_unit(tree.Interval(tree.Bound(low, unit), tree.Bound(low + width, unit)))


def values(names, numbers, operators="+-*/"):
    return st.recursive(
        st.builds(tree.Name, names) | st.builds(tree.Number, numbers),
        lambda inner: (
            st.builds(tree.Arithmetic, st.sampled_from(operators), inner, inner)
            | st.builds(tree.Call, st.just("abs"), st.tuples(inner))
            | st.builds(tree.Negate, inner)
        ),
        max_leaves=3,
    )


def conditions(atoms, intervals, connectives=("and", "or", "->", "<->")):
    return st.recursive(
        atoms,
        lambda inner: (
            st.builds(tree.Unary, st.sampled_from("not rise fall next prev s_next s_prev".split()), inner)
            | st.builds(tree.Connective, st.sampled_from(connectives), inner, inner)
            | st.builds(tree.Window, st.sampled_from("always eventually historically once".split()), inner, intervals)
            | st.builds(tree.Wait, st.sampled_from(["until", "unless", "since"]), inner, inner, intervals)
        ),
        max_leaves=6,
    )


def intervals(lows, widths, units):
    return st.builds(_interval, st.sampled_from(lows), st.sampled_from(widths), st.sampled_from(units))


_NAMES = st.sampled_from("x F G U X t ms AND next a.b q[0] b`c größe G_ e if then else max abs time".split())
_INTERVALS = st.none() | intervals([0.0, 1.5, 1e-7], [0.0, 2.0, math.inf], [None, "ms", "h"])
_FLAGS = st.builds(tree.Name, _NAMES) | st.just(tree.Hole(True))
_VALUES = st.recursive(
    values(_NAMES, st.floats(allow_nan=False), "+-*/%^") | st.just(tree.Hole()),
    lambda inner: (
        st.builds(tree.Call, st.sampled_from(["min", "atan2"]), st.tuples(inner, inner))
        | st.builds(tree.Call, st.just("mean"), st.tuples(inner), _INTERVALS)
        | st.builds(tree.Call, st.just("max"), st.tuples(inner), st.none(), _FLAGS)
        | st.builds(tree.Call, st.just("if"), st.tuples(_FLAGS, inner, inner))
        | st.builds(tree.Unary, st.just("prev"), inner)
        | st.builds(tree.Arithmetic, st.sampled_from("-^%"), inner, inner)
    ),
    max_leaves=2,
)
_SHIFTED = st.builds(tree.Shifted, _VALUES, st.sampled_from([tree.Bound(-2.0, "ms"), tree.Bound("dt", negated=True)]))
ANY_FORMULA = conditions(
    st.builds(tree.Name, _NAMES)
    | st.builds(tree.Truth, st.booleans())
    | st.builds(tree.Compare, st.sampled_from(list(tree.NEGATED)), _VALUES | _SHIFTED, _VALUES)
    | st.builds(tree.Compare, st.just("=="), st.builds(tree.Name, _NAMES), st.builds(tree.Text, st.text('a"\\#é '))),
    _INTERVALS,
)
