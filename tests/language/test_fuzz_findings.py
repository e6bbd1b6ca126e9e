"""The fuzzer's own checks, on its seeds and on each input that once broke them."""

import pytest

from tests.language.fuzz import SEEDS, exercise

FINDINGS = [("unit", "km/h|V0")]


@pytest.mark.parametrize(("kind", "text"), [*SEEDS.items(), *FINDINGS])
def test_input_gives_a_result_or_a_message(kind, text):
    exercise(kind, text)
