"""Trains on a corpus file, with a checkpoint every few minutes; run it again to resume.

python -m training.train runs/corpus.jsonl runs/model.pt --pairs 300000
"""

from __future__ import annotations

import argparse
import random
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

import torch
from rich.console import Console
from rich.progress import Progress

from stlsmith.translator.encoding import Pieces, pieces_of
from training.batches import batches, losses, usable_examples
from training.config import CONFIGS, Config
from training.corpus.pair import Pair, read_pairs
from training.model import Translator
from training.pretrained import load_encoder_weights, load_tokenizer

_CHECKPOINT_SECONDS = 60
_DECAY_SHARE = 0.35


@dataclass
class Run:
    model: Translator
    optimiser: torch.optim.Optimizer
    steps: int = 0
    pairs: int = 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--pairs", type=int, required=True, help="stop once this many pairs have been seen in all")
    parser.add_argument("--config", choices=CONFIGS, default="minilm")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    run = resume(options.checkpoint) if options.checkpoint.exists() else begin(fresh_model(CONFIGS[options.config]))
    with options.corpus.open("rb") as lines:
        size = sum(1 for _ in lines)
    while run.pairs < options.pairs:
        pairs = read_pairs(options.corpus, skip=run.pairs % size)
        train(run, pairs, pieces_of(load_tokenizer()), options.pairs, options.checkpoint)


def fresh_model(config: Config) -> Translator:
    torch.manual_seed(0)
    model = Translator(config)
    if config.is_pretrained:
        load_encoder_weights(model.encoder)
    return model


def begin(model: Translator) -> Run:
    config = model.config
    # Frozen word vectors keep unseen words near their trained synonyms.
    model.encoder.words.requires_grad_(not config.is_pretrained)
    trained = [(name, parameter) for name, parameter in model.named_parameters() if parameter.requires_grad]
    slow = [p for name, p in trained if name.startswith("encoder.") and "features" not in name]
    fast = [p for name, p in trained if not name.startswith("encoder.") or "features" in name]
    groups = [{"params": slow}, {"params": fast}]
    return Run(model, torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True))


def resume(checkpoint: Path) -> Run:
    saved = torch.load(checkpoint)
    run = begin(Translator(Config(**saved["config"])))
    run.model.load_state_dict(saved["model"])
    run.optimiser.load_state_dict(saved["optimiser"])
    run.steps, run.pairs = saved["steps"], saved["pairs"]
    return run


def save(run: Run, checkpoint: Path) -> None:
    state = {"model": run.model.state_dict(), "optimiser": run.optimiser.state_dict()}
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    partial = checkpoint.with_suffix(".partial")
    torch.save(state | {"config": asdict(run.model.config), "steps": run.steps, "pairs": run.pairs}, partial)
    partial.replace(checkpoint)


def train(run: Run, pairs: Iterable[Pair], pieces: Pieces, total: int, checkpoint: Path) -> None:
    """Goes through `pairs`, or until `total` have been seen. The rate warms up, holds, then falls to zero."""
    config = run.model.config
    examples = islice(usable_examples(pairs, pieces), total - run.pairs)
    saved_at = time.monotonic()
    recent: list[tuple[float, bool]] = []
    with Progress(console=Console(stderr=True)) as progress:
        task = progress.add_task("Training", total=total, completed=run.pairs)
        for batch in batches(examples, config.batch_tokens, random.Random(run.steps)):
            run.steps += 1
            scale = min(run.steps / config.warmup_steps, 1, (1 - run.pairs / total) / _DECAY_SHARE)
            for group, rate in zip(run.optimiser.param_groups, (config.encoder_rate, config.decoder_rate), strict=True):
                group["lr"] = rate * scale
            with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
                loss, is_right = map(torch.cat, zip(*(losses(run.model, part) for part in batch), strict=True))
            (loss.sum() / 32).backward()
            recent += zip(loss.tolist(), is_right.tolist(), strict=True)
            run.pairs += len(loss)
            torch.nn.utils.clip_grad_norm_(run.model.parameters(), 2.0, foreach=True)
            run.optimiser.step()
            run.optimiser.zero_grad()
            progress.update(task, completed=run.pairs)
            if time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                save(run, checkpoint)
                mean_loss, share_right = torch.tensor(recent).mean(0).tolist()
                progress.log(f"{run.pairs} pairs: loss {mean_loss:.3f}, {share_right:.1%} right")
                saved_at, recent = time.monotonic(), []
    save(run, checkpoint)


if __name__ == "__main__":
    main()
