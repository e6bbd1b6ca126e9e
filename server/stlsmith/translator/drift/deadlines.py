"""Finds a time that the sentence gives as a deadline and the formula as a duration, or the other way round."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator

from stlsmith.logic.printer import interval_text
from stlsmith.logic.tree import UNIVERSAL_OPS, Node, Unary, Window, bounds_of, walk
from stlsmith.translator.drift.pair import NEGATION, Pair
from stlsmith.translator.english.quantities import in_seconds

_LEAD = re.compile(r"\b(?:(?P<deadline>within|no later than)|for(?: at least| a minimum of| the next)?)$")
# "Shall not trip within 5 s" lasts, and "silent for 5 s" may be a kick that is overdue.
_TURNS_ROUND = re.compile(r"\b(?:unless|except|only|without|prevent\w*|inhibit\w*|ignor\w*|block\w*|fail\w*|at most)\b")


def swapped_windows(pair: Pair) -> Iterator[str]:
    times = {n: in_seconds(word.value, word.unit) for n, word in enumerate(pair.words) if word.is_duration}
    negated = {
        id(part)
        for node in pair.written.nodes
        if isinstance(node, Unary) and node.op in ("not", "fall")
        for part in walk(node)
    }
    for n, seconds in times.items():
        lead = _LEAD.search(" ".join(pair.texts[:n]))
        if not lead or [*times.values()].count(seconds) > 1 or _TURNS_ROUND.search(pair.sentence):
            continue
        clause = (
            re.split(r"[,;]", lead.string[: lead.start()])[-1] + " " + re.split(r"[,;]", " ".join(pair.texts[n:]))[0]
        )
        match [node for node in pair.written.nodes if _ends_at(node, seconds)]:
            case [Window(op, _, interval) as window] if id(window) not in negated and not NEGATION.search(clause):
                is_leading = not lead.string[: lead.start()].strip() and NEGATION.search(pair.sentence)
                if (op in UNIVERSAL_OPS) == bool(lead["deadline"]) and not is_leading:
                    meaning = "throughout" if op in UNIVERSAL_OPS else "at some moment of"
                    yield (
                        f'The sentence says "{lead[0]} {pair.words[n].text}", but {op}{interval_text(interval)} '
                        f"means {meaning} that time."
                    )


def _ends_at(node: Node, seconds: float) -> bool:
    highs = (bound for bound in bounds_of(node)[1:] if not isinstance(bound.value, str))
    return any(math.isclose(in_seconds(float(bound.value), bound.unit), seconds) for bound in highs)
