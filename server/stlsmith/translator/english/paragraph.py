"""Cuts a requirement of several sentences into those that can be translated alone."""

from __future__ import annotations

import re

_BETWEEN_SENTENCES = re.compile(
    r"(?<=[\w)\]%”\"`][.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\b[A-Z]\.)(?<!\bFig\.)\s+(?=[A-Z(`\\]|[a-z]\w*_)"
)
# Such a sentence means nothing without the one before it.
_LEANING = re.compile(
    r"\(?(?:otherwise|else|then|it|its|they|these|this|that|in (?:this|that|such|all other|either)|if (?:not|so)|"
    r"after (?:that|this)|afterwards|the same|but|however|except)\b",
    re.IGNORECASE,
)


def split_obligations(text: str) -> list[str]:
    parts: list[str] = []
    for sentence in _BETWEEN_SENTENCES.split(text.strip()):
        if parts and _LEANING.match(sentence):
            parts[-1] += " " + sentence
        else:
            parts.append(sentence)
    return parts
