"""The numpy twins that serve short logs give exactly what the loops give."""

import inspect
import math

import numpy as np
import pytest

from stlsmith.monitor.timelines import kernels

VALUES = [-math.inf, -1e308, -2.5, -kernels.TINY, 0.0, kernels.TINY, 1.0, 2.5, 1e308, math.inf, math.nan]


@pytest.mark.parametrize("sign", [kernels.ANY, kernels.ALL])
@pytest.mark.parametrize("rows", [0, 1, 2, 7, 33])
def test_windows_of_every_width(rows, sign):
    values = np.random.default_rng(rows).choice(VALUES, rows)
    for width in [*range(1, rows + 3), 10**15]:
        expected, found = np.empty(rows), np.empty(rows)
        inspect.unwrap(kernels.ahead)(values, width, sign, expected)
        kernels.ahead(values, width, sign, found)
        assert found.tolist() == expected.tolist()


@pytest.mark.parametrize("sign", [1.0, -1.0])
@pytest.mark.parametrize("values", [VALUES, VALUES[:-1]])
@pytest.mark.parametrize("in_place", [True, False])
def test_margins_to_every_limit(values, sign, in_place):
    source = None if in_place else np.array(values)
    for limit in VALUES[:-1]:
        expected, found = np.array(values), np.array(values)
        with np.errstate(over="ignore"):
            met_missing = inspect.unwrap(kernels.margins)(expected, source, limit, sign, -kernels.TINY)
        assert kernels.margins(found, source, limit, sign, -kernels.TINY) == met_missing
        assert found.tolist() == expected.tolist()
