"""Writes a seeded corpus: generated sentences mixed with varied freely written ones.

python -m training.corpus runs/corpus.jsonl --pairs 300000
"""

from __future__ import annotations

import argparse
from pathlib import Path

from .mixture import DOCUMENT_SHARE
from .writing import write_corpus


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--pairs", type=int, required=True)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--document-share", type=float, default=DOCUMENT_SHARE)
    options = parser.parse_args()
    write_corpus(options.output, options.pairs, options.document_share, options.seed)


if __name__ == "__main__":
    main()
