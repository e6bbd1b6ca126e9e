"""Training, export and fine-tuning. The shipped model stands in for a checkpoint, so nothing is downloaded."""

import math
import random
import subprocess
from dataclasses import replace
from itertools import islice

import pytest
import torch
from tokenizers import Tokenizer

from stlsmith.translator import SHIPPED_MODEL, suggest
from stlsmith.translator.network.beam_search import load_network
from stlsmith.translator.network.building import symbols_of
from stlsmith.translator.network.prompt import pieces_of, read_source
from tests.commands import command
from training.batches import batches, pad, to_example, usable_examples
from training.config import CONFIGS
from training.corpus.generator import generated_pairs
from training.export import UNCALIBRATED, export
from training.importing import import_model
from training.loss import losses
from training.model import Translator
from training.train import begin, resume, train

TOKENIZER = Tokenizer.from_file(str(SHIPPED_MODEL / "tokenizer.json"))
PIECES = pieces_of(TOKENIZER)


def test_int8_onnx_with_its_cache_agrees_with_torch(tmp_path):
    model = import_model(SHIPPED_MODEL)
    export(model, TOKENIZER, UNCALIBRATED, tmp_path)
    network, gaps = load_network(tmp_path), []
    for pair in islice(generated_pairs(random.Random(7)), 40):
        for example in usable_examples([pair], PIECES):
            best = network.search(example.encoded, symbols_of(read_source(pair.english, pair.scope)), [], [])
            best = best.sequences[0]
            if list(best.actions) == [step[0] for step in example.steps]:
                with torch.no_grad():
                    alone = replace(
                        example, steps=[[action] for action in best.actions], words=10**6
                    )  # no linking loss
                    loss, _ = losses(model, pad([alone]))
                gaps.append(abs(math.exp(best.score) - math.exp(-loss.item())))
    assert len(gaps) >= 20 and sum(gaps) / len(gaps) < 0.03


def test_training_learns_and_resumes(tmp_path):
    pairs = list(islice(generated_pairs(random.Random(8)), 6))
    examples = pad([to_example(pair, PIECES) for pair in pairs])
    run = begin(Translator(replace(CONFIGS["e5"], encoder_layers=2, frozen_layers=1, warmup_steps=1, batch_tokens=300)))
    before = losses(run.model, examples)[0].sum().item()
    train(run, batches(pairs * 20, PIECES, 300, random.Random(0)), 1000, tmp_path / "model.pt")
    resumed = resume(tmp_path / "model.pt")
    assert resumed.pairs == 120
    assert losses(resumed.model, examples)[0].sum().item() < 0.6 * before


def test_fine_tuning_teaches_a_teams_own_wording(tmp_path):
    names = ["pump_a", "fan_b", "valve_c", "lamp_d"]
    (tmp_path / "team.req").write_text("".join(f"{name} is red-tagged.\n  stl: always(not {name})\n" for name in names))

    def best(model):
        return [candidate.stl for candidate in suggest("heater_e is red-tagged.", model=model).candidates[:1]]

    assert best(SHIPPED_MODEL) != ["always(not heater_e)"]
    assert command("finetune", tmp_path / "team.req", "--out", tmp_path / "model", "--pairs", "300").returncode == 0
    assert best(tmp_path / "model") == ["always(not heater_e)"]


def test_a_model_folder_of_format_1_still_translates_and_trains(tmp_path):
    for name in ("encoder.onnx", "decoder.onnx", "tokenizer.json", "model.json"):
        stored = subprocess.run(
            ["git", "show", f"63ed175:server/stlsmith/translator/model/{name}"], capture_output=True
        )
        if stored.returncode:
            pytest.skip("needs the project's history")
        (tmp_path / name).write_bytes(stored.stdout)
    export(import_model(tmp_path), TOKENIZER, UNCALIBRATED, tmp_path / "format_2")
    for folder in (tmp_path, tmp_path / "format_2"):
        translation = suggest("When brake_on goes high, v_x shall be below 30 within 2 s.", model=folder)
        assert translation.candidates[0].stl == "always(rise(brake_on) -> eventually[0:2s](v_x < 30))"
        assert translation.confident
