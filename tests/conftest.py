import math

import pytest

from stlsmith import jit


@pytest.fixture(autouse=True)
def _as_in_a_new_process():
    """Whether a test's loops are compiled must not depend on the tests before it."""
    jit.compile_after(jit.WORTH_COMPILING)


@pytest.fixture(params=["interpreted", "compiled"])
def either_way(request, _as_in_a_new_process):
    jit.compile_after(math.inf if request.param == "interpreted" else 0)
    return request.param
