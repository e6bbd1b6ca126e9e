"""English to formulas. Importing this is cheap; the model and its libraries load on first use."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from stlsmith.logic.declarations import Scope
from stlsmith.translator.translation import Candidate, Precedent, Translation

__all__ = ["SHIPPED_MODEL", "Candidate", "Precedent", "Translation", "suggest", "warm_up"]

# Nothing may leave the machine, and ONNX Runtime reads this when it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

SHIPPED_MODEL = Path(__file__).parent / "model"


def suggest(
    sentence: str, scope: Scope | None = None, model: Path | None = None, precedents: Sequence[Precedent] = ()
) -> Translation:
    """Up to three formulas that differ in meaning, the best first; or none, and the reason."""
    from stlsmith.translator.network.beam_search import load_network
    from stlsmith.translator.pipeline import translate

    return translate(sentence, scope or Scope(), load_network(Path(model or SHIPPED_MODEL)), precedents)


def warm_up(model: Path | None = None) -> None:
    suggest("The speed shall stay below 5.", model=model)
