"""Training, export and fine-tuning. The shipped model stands in for a checkpoint, so nothing is downloaded."""

import math
import random
from dataclasses import replace
from itertools import islice

import torch
from tokenizers import Tokenizer

from stlsmith.translator import SHIPPED_MODEL, suggest
from stlsmith.translator.builder import symbols_of
from stlsmith.translator.encoding import pieces_of, read_source
from stlsmith.translator.network import load_network
from training.batches import batches, pad, to_example, usable_examples
from training.config import CONFIGS
from training.corpus.generator import generated_pairs
from training.corpus.written import read_requirements
from training.export import UNCALIBRATED, export, import_model
from training.finetune import finetune
from training.loss import losses
from training.train import begin, fresh_model, resume, train

TOKENIZER = Tokenizer.from_file(str(SHIPPED_MODEL / "tokenizer.json"))
PIECES = pieces_of(TOKENIZER)


def test_int8_onnx_with_its_cache_agrees_with_torch(tmp_path):
    model = import_model(SHIPPED_MODEL)
    export(model, TOKENIZER, UNCALIBRATED, tmp_path)
    network, gaps = load_network(tmp_path), []
    for pair in islice(generated_pairs(random.Random(7)), 40):
        for example in usable_examples([pair], PIECES):
            best = network.search(example.encoded, symbols_of(read_source(pair.english, pair.scope)))[0]
            if list(best.actions) == [step[0] for step in example.steps]:
                with torch.no_grad():
                    loss, _ = losses(model, pad([replace(example, steps=[[action] for action in best.actions])]))
                gaps.append(abs(math.exp(best.score) - math.exp(-loss.item())))
    assert len(gaps) >= 20 and sum(gaps) / len(gaps) < 0.03


def test_training_learns_and_resumes(tmp_path):
    pairs = list(islice(generated_pairs(random.Random(8)), 6))
    examples = pad([to_example(pair, PIECES) for pair in pairs])
    run = begin(fresh_model(replace(CONFIGS["paper"], warmup_steps=1, batch_tokens=300)))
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
    finetune(read_requirements([tmp_path / "team.req"]), SHIPPED_MODEL, tmp_path / "model", 400)
    assert best(tmp_path / "model") == ["always(not heater_e)"]
