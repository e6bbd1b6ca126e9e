import numpy as np
import pytest

from stlsmith.learner.data.resampling import build_sample
from stlsmith.learner.data.shared_signals import SharedSignals
from tests.support.paths import SHARED


@pytest.fixture
def public_sample():
    def path_of(name):
        path = SHARED / "data" / "ltlf" / f"{name}.trace"
        if not path.exists():
            pytest.skip("../shared is absent")
        return path

    return path_of


@pytest.fixture
def sample_of():
    def build(traces, good, weights=None):
        return build_sample(
            SharedSignals(traces), np.array(good), np.ones(len(good), int) if weights is None else weights
        )

    return build
