import random
from collections import Counter
from itertools import islice

import pytest

from stlsmith.logic.syntax.parser import parse
from stlsmith.logic.tree import Connective, walk
from stlsmith.translator.conversion import Converter
from stlsmith.translator.network.building import build
from stlsmith.translator.network.prompt import read_source
from stlsmith.translator.network.targets import NoSourceError, target_steps
from training import metrics
from training.corpus.composed import composed_pairs
from training.corpus.generator import generate, generated_pairs
from training.corpus.pair import DATA, read_pairs, to_line
from training.corpus.written import read_requirements
from training.score import is_accepted


def test_the_same_seed_gives_the_same_corpus():
    first, second, other = ([*map(to_line, islice(generated_pairs(random.Random(seed)), 40))] for seed in (1, 1, 2))
    assert first == second != other


def test_targets_build_back_into_the_same_meaning():
    rng = random.Random(5)
    pairs = [pair for pair in islice(generated_pairs(random.Random(5)), 700) if pair.group in ("declared", "paper")]
    pairs += islice(composed_pairs(read_requirements(sorted(DATA.glob("written/rail/documents/*"))[:3]), rng), 200)
    pairs = [pair for pair in pairs if pair.formula]
    rebuilt = 0
    for pair in pairs:
        source = read_source(pair.english, pair.scope)
        try:
            actions = [step[0] for step in target_steps(pair.formula, source)]
        except NoSourceError:
            continue
        rebuilt += 1
        formula = Converter(source.words, pair.scope).formula(build(actions, source, pair.scope))
        assert is_accepted(formula, pair), pair.english
    assert rebuilt > 0.98 * len(pairs)


def test_the_papers_fragment_is_covered_at_its_frequencies():
    rng = random.Random(6)
    formulas = [generate("paper", rng).formula for _ in range(1000)]
    operators = Counter(getattr(node, "op", None) for formula in formulas for node in walk(formula))
    assert set("always eventually historically once until since rise fall not and or -> == < <= > >=".split()) <= set(
        operators
    )
    responses = [f for f in formulas if isinstance(f.operand, Connective) and f.operand.op == "->"]
    assert 1 - len(responses) / len(formulas) == pytest.approx(0.30, abs=0.04)


def test_no_blind_sentence_is_in_the_training_text():
    texts = [
        path.read_text(encoding="utf-8") for folder in ("written", "declined") for path in (DATA / folder).rglob("*.*")
    ]
    lines = {line for text in texts for line in text.splitlines()}
    blind = [pair for path in (DATA / "blind").glob("test*.jsonl") for pair in read_pairs(path)]
    assert blind and sum(pair.english in lines for pair in blind) == 0


def test_the_papers_worked_example_of_its_measures():
    pairs = [(parse("always(x > 0)"), parse("always(y > 0)"))]
    assert (metrics.formula_accuracy(pairs), metrics.template_accuracy(pairs)) == (pytest.approx(5 / 6), 1)
