"""One sentence, its file's declarations and its formula; and the JSON lines that hold them."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

from stlsmith.logic.declarations import Scope
from stlsmith.logic.printer import to_text
from stlsmith.logic.syntax.parser import parse
from stlsmith.logic.tree import Node
from stlsmith.translator.records import scope_of

DATA = Path(__file__).parent.parent / "data"


@dataclass(frozen=True)
class Pair:
    english: str
    scope: Scope
    readings: tuple[Node, ...]  # every accepted formula, the best first; none means "decline"
    group: str
    rivals: tuple[
        str, ...
    ] = ()  # declarations that the sentence suggests and the formula does not use, the likeliest first

    @property
    def formula(self) -> Node | None:
        return self.readings[0] if self.readings else None


def to_line(pair: Pair) -> str:
    record = {
        "group": pair.group,
        "english": pair.english,
        "signals": [asdict(signal) for signal in pair.scope.signals.values()],
        "constants": [asdict(constant) for constant in pair.scope.constants.values()],
        "stl": [to_text(reading) for reading in pair.readings],
    }
    return json.dumps(record, ensure_ascii=False)


def read_pairs(path: Path, skip: int = 0, step: int = 1) -> Iterator[Pair]:
    with path.open(encoding="utf-8") as lines:
        for line in islice(lines, skip, None, step):
            record = json.loads(line)
            if record.get("kind") == "beyond" and not record["stl"]:
                continue  # it has a formula, but nobody has written that down
            yield Pair(
                record["english"],
                scope_of(record),
                tuple(map(parse, record["stl"])),
                record.get("group") or record.get("kind", "all"),
            )
