"""Writes a seeded corpus: generated sentences mixed with varied freely written ones.

python -m training.corpus runs/corpus.jsonl --pairs 300000
"""

from __future__ import annotations

import argparse
import random
from itertools import islice
from pathlib import Path

from rich.console import Console
from rich.progress import track

from training.corpus.mixture import WRITTEN_SHARE, mixed_pairs
from training.corpus.pair import to_line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--pairs", type=int, required=True)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--written-share", type=float, default=WRITTEN_SHARE, help="0 gives the generator alone")
    options = parser.parse_args()
    pairs = islice(mixed_pairs(options.written_share, random.Random(options.seed)), options.pairs)
    options.output.parent.mkdir(parents=True, exist_ok=True)
    with options.output.open("w", encoding="utf-8") as output:
        for pair in track(pairs, "Writing", total=options.pairs, console=Console(stderr=True)):
            print(to_line(pair), file=output)


main()
