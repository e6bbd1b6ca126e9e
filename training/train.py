"""Trains on a corpus file, with a checkpoint every minute; run it again to resume.

python -m training.train runs/corpus.jsonl runs/model.pt --pairs 300000
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from itertools import takewhile
from pathlib import Path

import torch
from rich.console import Console
from rich.progress import Progress
from torch import Tensor
from torch.utils.data import DataLoader

from .batches import CorpusBatches, Padded
from .config import CONFIGS, Config
from .importing import import_model
from .loss import Teacher, losses
from .model import Translator
from .pretrained import load_encoder_weights, load_tokenizer

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_CHECKPOINT_SECONDS = 60
_TOKENS_PER_PAIR = 40
_DECAY_SHARE = 0.35
_TAUGHT_PAIRS = 12_000
_TEACHER_WEIGHT = 2.0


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
    parser.add_argument("--config", choices=CONFIGS, default="e5")
    parser.add_argument("--base", type=Path, help="a model folder to take the decoder from, and the encoder if it fits")
    parser.add_argument(
        "--pause", type=int, help="stop at this many pairs for now, to score the model or change the corpus"
    )
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--batch-tokens", type=int, default=Config.batch_tokens)
    parser.add_argument("--workers", type=int, default=0, help="processes that prepare batches; a GPU wants a dozen")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    config = replace(CONFIGS[options.config], batch_tokens=options.batch_tokens)
    base = import_model(options.base) if options.base else None
    run = resume(options.checkpoint) if options.checkpoint.exists() else begin(fresh_model(config, base))
    config = run.model.config
    teacher = base.to(DEVICE) if base and base.config.pretrained != config.pretrained else None
    with options.corpus.open("rb") as lines:
        size = sum(1 for _ in lines)
    while run.pairs < (end := min(options.pause or options.pairs, options.pairs)):
        rest = CorpusBatches(options.corpus, run.pairs % size, load_tokenizer(config.pretrained), config.batch_tokens)
        # A worker makes several batches at once, and must not wait for them to be used.
        ahead = 16 if options.workers else None
        loader = DataLoader(rest, None, num_workers=options.workers, prefetch_factor=ahead, pin_memory=DEVICE == "cuda")
        train(run, takewhile(lambda _: run.pairs < end, loader), options.pairs, options.checkpoint, teacher)


def fresh_model(config: Config, base: Translator | None) -> Translator:
    torch.manual_seed(0)
    model = Translator(config)
    load_encoder_weights(model.encoder, config.pretrained)
    if base:
        own = () if base.config.pretrained == config.pretrained else ("encoder.", "bridge.")
        model.load_state_dict({name: w for name, w in base.state_dict().items() if not name.startswith(own)}, False)
    return model


def begin(model: Translator) -> Run:
    model.to(DEVICE).encoder.freeze()
    trained = [(name, parameter) for name, parameter in model.named_parameters() if parameter.requires_grad]
    slow = [p for name, p in trained if name.startswith("encoder.") and "features" not in name]
    fast = [p for name, p in trained if not name.startswith("encoder.") or "features" in name]
    groups = [{"params": slow}, {"params": fast}]
    return Run(model, torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True))


def resume(checkpoint: Path) -> Run:
    saved = torch.load(checkpoint, map_location="cpu")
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


def train(
    run: Run, stream: Iterable[list[Padded]], total: int, checkpoint: Path, base: Translator | None = None
) -> None:
    """Goes through `stream`, or until `total` pairs have been seen. The rate warms up, holds, then falls to zero."""
    config = run.model.config
    has_bfloat16 = torch.cuda.is_bf16_supported() if DEVICE == "cuda" else torch.cpu._is_avx512_bf16_supported()
    saved_at = time.monotonic()
    recent: list[Tensor] = []
    with Progress(console=Console(stderr=True)) as progress:
        task = progress.add_task("Training", total=total, completed=run.pairs)
        for batch in takewhile(lambda _: run.pairs < total, stream):
            run.steps += 1
            scale = min(run.steps / config.warmup_steps, 1, (1 - run.pairs / total) / _DECAY_SHARE)
            for group, rate in zip(run.optimiser.param_groups, (config.encoder_rate, config.decoder_rate), strict=True):
                group["lr"] = rate * scale
            guidance = _TEACHER_WEIGHT * (1 - run.pairs / _TAUGHT_PAIRS)
            teacher = Teacher(base, guidance) if base and guidance > 0 else None
            with torch.autocast(DEVICE, torch.bfloat16, enabled=has_bfloat16):
                parts = [losses(run.model, part, teacher) for part in batch]
            loss, is_right = map(torch.cat, zip(*parts, strict=True))
            (loss.sum() * _TOKENS_PER_PAIR / config.batch_tokens).backward()
            recent.append(torch.stack([loss.detach(), is_right], dim=1))
            run.pairs += len(loss)
            torch.nn.utils.clip_grad_norm_(run.model.parameters(), 2.0, foreach=True)
            run.optimiser.step()
            run.optimiser.zero_grad()
            progress.update(task, completed=run.pairs)
            if time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                save(run, checkpoint)
                mean_loss, share_right = torch.cat(recent).mean(0).tolist()
                progress.log(f"{run.pairs} pairs: loss {mean_loss:.3f}, {share_right:.1%} right")
                saved_at, recent = time.monotonic(), []
    save(run, checkpoint)


if __name__ == "__main__":
    main()
