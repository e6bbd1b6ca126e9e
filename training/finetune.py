"""Fine-tunes a model on a team's accepted pairs. Point `stlsmith.modelPath`, or `--model`, at the result.

stlsmith finetune specs/*.req --out team-model
"""

from __future__ import annotations

import json
import random
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import typer
from tokenizers import Tokenizer

from stlsmith.cli.commands import finetune as command
from stlsmith.cli.endings import ending_plainly
from stlsmith.errors import InputError
from stlsmith.translator import SHIPPED_MODEL
from stlsmith.translator.network.beam_search import load_network
from stlsmith.translator.network.prompt import pieces_of

from .batches import batches, usable_examples
from .corpus.generator import generated_pairs
from .corpus.mixture import shuffled
from .corpus.pair import Pair
from .corpus.variation import varied
from .corpus.written import read_requirements, training_files
from .export import export
from .importing import import_model
from .train import begin, resume, train

_OWN_SHARE = 0.4  # the rest is the general corpus, so that what was learned before is not lost
_PASSES = 12
_REPLAYED_FILES = 60


def finetune(files: list[Path], base: Path | None, folder: Path, total: int | None) -> None:
    base = base or SHIPPED_MODEL
    load_network(base)  # refuses a damaged folder plainly
    if folder.resolve() == base.resolve():
        raise InputError("Name a new folder for the result, so that the model that it starts from is kept.")
    own = [pair for pair in read_requirements(files) if pair.readings]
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
    replayed = read_requirements(rng.sample(training_files(), _REPLAYED_FILES))
    streams = [varied(shuffled(own, rng), rng), varied(shuffled(replayed, rng), rng), generated_pairs(rng)]
    while True:
        yield next(rng.choices(streams, (_OWN_SHARE, 0.4, 0.2))[0])


if __name__ == "__main__":
    with ending_plainly(as_json=False):
        typer.run(command.finetune)
