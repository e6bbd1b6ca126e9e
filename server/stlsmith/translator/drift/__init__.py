"""Finds where a sentence and its formula have drifted apart: by rules, with no model, and only if it is plain."""

from __future__ import annotations

import re

from stlsmith.logic.declarations import Scope
from stlsmith.logic.tree import Node
from stlsmith.translator.drift.contents import contents_of
from stlsmith.translator.drift.direction import reversed_comparisons
from stlsmith.translator.drift.name_drift import name_drift
from stlsmith.translator.drift.number_drift import number_drift
from stlsmith.translator.english.sentence import MAX_CHARACTERS, split_sentence

_CITATION = re.compile(
    r"\b(?:ISO|IEC|IEEE|EN|DO|SAE|UL|MIL|DIN|ARINC)[ -]\d[\w.:-]*|\b(?i:section|table|fig(?:ure|\.)|clause) \d[\w.-]*"
)


def find_drift(english: str, formula: Node, scope: Scope) -> list[str]:
    if len(english) > MAX_CHARACTERS:
        return []
    words = split_sentence(_CITATION.sub("", english))
    written, opened = contents_of(formula, Scope()), contents_of(formula, scope)
    found = [
        *number_drift(words, written, opened, scope),
        *name_drift(words, written, opened, scope),
        *reversed_comparisons(words, formula),
    ]
    return list(dict.fromkeys(found))
