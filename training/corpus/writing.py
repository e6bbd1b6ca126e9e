"""Writes a corpus on every core. Each chunk has its own seed, so the result does not depend on how many there are."""

from __future__ import annotations

import random
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

from rich.console import Console
from rich.progress import track

from .mixture import mixed_pairs
from .pair import to_line

_CHUNK = 40_000


def write_corpus(path: Path, pairs: int, document_share: float, seed: int) -> None:
    starts = range(0, pairs, _CHUNK)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as output, ProcessPoolExecutor() as pool:
        chunks = pool.map(partial(_chunk, pairs, document_share, seed), starts)
        output.writelines(track(chunks, "Writing", total=len(starts), console=Console(stderr=True)))


def _chunk(pairs: int, document_share: float, seed: int, start: int) -> str:
    stream = mixed_pairs(document_share, random.Random(seed + (start << 32)))
    return "".join(to_line(pair) + "\n" for pair in islice(stream, min(_CHUNK, pairs - start)))
