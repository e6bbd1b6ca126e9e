"""The public LTLf samples in ../shared, and what peers were recorded to do on them."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tests.support.paths import SHARED

FOLDER = SHARED / "data" / "ltlf"


class Case(NamedTuple):
    name: str
    path: Path
    loss: float
    planted_size: int


def public_cases(is_full: bool) -> Iterator[Case]:
    recorded = {row["sample"] for row in _rows("peer_results.csv")}
    for row in _rows("index.csv"):
        path = FOLDER / row["file"]
        if is_full or path.stem in recorded:
            yield Case(path.stem, path, 0.05 if float(row["noise"]) else 0, _prefix_size(row["ground_truth"]))


def paper_times(limit: float) -> dict[str, float]:
    """By sample; the limit where the paper's tool did not finish."""
    rows = [row for row in _rows("peer_results.csv") if row["peer"] == "maxsat-flie"]
    return {row["sample"]: float(row["cpu_s"]) if row["status"] == "ok" else limit for row in rows}


def peer_sizes(name: str) -> list[int]:
    return [int(row["dag_size"]) for row in _rows("peer_results.csv") if row["sample"] == name and row["dag_size"]]


def _rows(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((FOLDER / name).read_text(encoding="utf-8").splitlines()))


def _prefix_size(formula: str) -> int:
    """Distinct subformulas of a formula such as `&(F(a),b)`."""
    parts = set(re.findall(r"[a-z]\d*", formula))
    starts: list[int] = []
    for token in re.finditer(r"(?:->|[^\w(),]|[A-Z])\(|\)", formula):
        if token[0] == ")":
            parts.add(formula[starts.pop() : token.end()])
        else:
            starts.append(token.start())
    return len(parts)
