"""Fine-tunes a model on a team's accepted pairs. Point `stlsmith.modelPath`, or `--model`, at the result.

python -m training.finetune specs/*.req --out team-model
"""

from __future__ import annotations

import argparse
import json
import random
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tokenizers import Tokenizer

from stlsmith.errors import InputError
from stlsmith.translator import SHIPPED_MODEL
from stlsmith.translator.encoding import pieces_of
from training.batches import batches, usable_examples
from training.corpus.mixture import WRITTEN_SHARE, mixed_pairs
from training.corpus.pair import Pair
from training.corpus.variation import varied
from training.corpus.written import read_requirements
from training.export import export, import_model
from training.train import begin, resume, train

_OWN_SHARE = 0.4  # the rest is the general corpus, so that what was learned before is not lost
_PASSES = 12


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--base", type=Path, default=SHIPPED_MODEL)
    parser.add_argument("--pairs", type=int, help="how many pairs to train on; by default it grows with the files")
    options = parser.parse_args()
    try:
        finetune(read_requirements(options.files), options.base, options.out, options.pairs)
    except InputError as error:
        sys.exit(f"error: {error}")


def finetune(own: list[Pair], base: Path, folder: Path, total: int | None) -> None:
    tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
    pieces = pieces_of(tokenizer)
    usable = [pair for pair in own if any(usable_examples([pair], pieces))]
    for pair in own:
        if pair not in usable:
            print(f"Skipped, as its formula cannot be copied from it: {pair.english}", file=sys.stderr)
    if not usable:
        raise InputError("No requirement in these files has both English and a formula that can be learned.")
    checkpoint = folder / "checkpoint.pt"
    run = resume(checkpoint) if checkpoint.exists() else begin(import_model(base))
    run.model.config = replace(run.model.config, encoder_rate=6e-5, decoder_rate=2e-4, warmup_steps=5, batch_tokens=400)
    total = total or max(1500, round(_PASSES * len(usable) / _OWN_SHARE))
    rng = random.Random(run.pairs)
    train(run, batches(_with_replay(usable, rng), pieces, run.model.config.batch_tokens, rng), total, checkpoint)
    export(run.model, tokenizer, json.loads((base / "model.json").read_bytes())["calibration"], folder)
    checkpoint.unlink()
    print(f"Trained on {len(usable)} requirements; the model is in {folder}.", file=sys.stderr)


def _with_replay(own: list[Pair], rng: random.Random) -> Iterator[Pair]:
    streams = varied(own, rng), mixed_pairs(WRITTEN_SHARE, rng)
    while True:
        yield next(streams[rng.random() >= _OWN_SHARE])


if __name__ == "__main__":
    main()
