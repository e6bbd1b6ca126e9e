"""Runs a model folder: the ONNX encoder once, then a beam search that follows the grammar."""

from __future__ import annotations

import json
import math
import threading
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from stlsmith.errors import InputError
from stlsmith.translator.network.actions import ACTION, FIRST_POINTER, MAX_ACTIONS, START, Stack, successors
from stlsmith.translator.network.lessons import Lesson, corrected, shape_of
from stlsmith.translator.network.prompt import Encoded, Pieces, pieces_of

FORMAT = 2
_FORMAT_1_FEATURES = 34, 4  # how many kinds it knows, and how many a token has
BEAM_WIDTH = 5
_NEGLIGIBLE = math.log(2e-4)
_loading = threading.Lock()


class Sequence(NamedTuple):
    score: float  # log-probability
    actions: tuple[int, ...]
    stack: Stack


class Found(NamedTuple):
    sequences: list[Sequence]
    needed: NDArray[np.float32] | None  # [item]: the encoder's own log-odds that the formula uses it


@dataclass(frozen=True, eq=False)
class Network:
    encoder: onnxruntime.InferenceSession
    decoder: onnxruntime.InferenceSession
    pieces: Pieces
    calibration: dict[str, float]
    format: int

    def search(self, encoded: Encoded, symbols: list[str], labels: list[Hashable], lessons: list[Lesson]) -> Found:
        """The likeliest finished sequences. Scores are not renormalised, so doubt about the grammar stays doubt."""
        decoding = _Decoding(self, encoded)
        allowed = lru_cache(maxsize=None)(lambda stack: _mask(stack, symbols))
        beam = [Sequence(0.0, (), START)]
        finished: list[Sequence] = []
        for _ in range(MAX_ACTIONS):
            scores = decoding.step(sequence.stack[0] for sequence in beam)
            if lessons:
                rows = zip(scores, beam, strict=True)
                scores = np.array([corrected(row, sequence.actions, lessons, labels) for row, sequence in rows])
            totals = scores + [allowed(sequence.stack) + sequence.score for sequence in beam]
            beam, parents = _advance(beam, totals, symbols, finished)
            if not beam:
                break
            decoding.choose(parents, [sequence.actions[-1] for sequence in beam])
        return Found(sorted(finished, reverse=True), decoding.needed)

    def follow(self, encoded: Encoded, steps: list[list[int]], slots: list[int], labels: list[Hashable]) -> Lesson:
        """What the model makes of each step of a known formula."""
        decoding, surprises = _Decoding(self, encoded), []
        for actions, slot in zip(steps, slots, strict=True):
            surprises.append(max(1 - float(np.exp(decoding.step([slot])[0, actions]).sum()), 0))
            decoding.choose([0], actions[:1])
        chosen = [actions[0] for actions in steps]
        return Lesson(shape_of(chosen), tuple(labels[action] for action in chosen), tuple(surprises))


class _Decoding:
    """One input, encoded, and the decoder's cache for each sequence of a beam."""

    def __init__(self, network: Network, encoded: Encoded) -> None:
        self.decoder, links = network.decoder, encoded.links[None]
        features = _in_format_1(encoded.features) if network.format == 1 else encoded.features
        feed = {"tokens": encoded.tokens[None], "features": features[None], "pooling": encoded.pooling[None]}
        keys, values, inputs, targets, *needed = network.encoder.run(None, feed | {"links": links})
        self.needed = needed[0][0] if needed else None
        self.memory = {"keys": keys, "values": values, "targets": targets, "links": links}
        known = inputs.shape[1] - len(encoded.links)
        self.lacking = np.full(FIRST_POINTER - known, known)  # an older model can never choose the newer keywords
        self.inputs = np.insert(inputs[0], self.lacking, 0, axis=0)
        layers, _, heads, _, head_width = keys.shape
        self.past = np.zeros((layers, 1, 2 * heads, 0, head_width), np.float32)
        self.used = np.zeros((1, 1, len(encoded.links)), np.float32)
        self.last = [ACTION["START"]]

    def step(self, slots: Iterable[int]) -> NDArray[np.float32]:
        """Each sequence's log-probabilities of the next action."""
        feed = {
            "chosen": self.inputs[self.last][:, None],
            "slots": np.array([[slot] for slot in slots], np.int64),
            "step": np.array([self.past.shape[3]], np.int64),
            "used": self.used,
            "past": self.past,
        }
        scores, self.past = self.decoder.run(None, self.memory | feed)[:2]
        scores = np.insert(scores, self.lacking, -np.inf, axis=2) if len(self.lacking) else scores
        return scores[:, 0]

    def choose(self, parents: list[int], actions: list[int]) -> None:
        self.past, self.used, self.last = self.past[:, parents], self.used[parents], actions
        for row, action in enumerate(actions):
            if action >= FIRST_POINTER:
                self.used[row, 0, action - FIRST_POINTER] = 1


def _in_format_1(features: NDArray[np.int64]) -> NDArray[np.int64]:
    kinds, per_token = _FORMAT_1_FEATURES
    return -np.sort(-np.where(features < kinds, features, 0))[:, :per_token]


def _mask(stack: Stack, symbols: list[str]) -> NDArray[np.float64]:
    options = successors(stack)
    return np.array([0.0 if symbol in options else -np.inf for symbol in symbols])


def _advance(
    beam: list[Sequence], totals: NDArray[np.float64], symbols: list[str], finished: list[Sequence]
) -> tuple[list[Sequence], list[int]]:
    """The next beam and each member's parent. Sequences that end go to `finished`."""
    floor = max([totals.max(), *(sequence.score for sequence in finished)]) + _NEGLIGIBLE
    if len(finished) >= BEAM_WIDTH:
        floor = max(floor, sorted(sequence.score for sequence in finished)[-BEAM_WIDTH])
    following, parents = [], []
    for flat in np.argsort(-totals, axis=None)[:BEAM_WIDTH].tolist():
        parent, action = divmod(flat, len(symbols))
        if totals[parent, action] < floor:
            break
        stack = successors(beam[parent].stack)[symbols[action]]
        sequence = Sequence(float(totals[parent, action]), (*beam[parent].actions, action), stack)
        if stack:
            following.append(sequence)
            parents.append(parent)
        else:
            finished.append(sequence)
    return following, parents


def load_network(folder: Path) -> Network:
    with _loading:
        return _load(folder)


@lru_cache(maxsize=2)
def _load(folder: Path) -> Network:
    try:
        settings = json.loads((folder / "model.json").read_bytes())
        if settings["format"] not in range(1, FORMAT + 1):
            raise ValueError(f"it has format {settings['format']}, and this version reads up to format {FORMAT}")
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        sessions = _session(folder / "encoder.onnx"), _session(folder / "decoder.onnx")
        return Network(*sessions, pieces_of(tokenizer), settings["calibration"], settings["format"])
    except Exception as error:  # onnxruntime and tokenizers share no narrower base class
        raise InputError(f"Cannot load the model in {folder}: {error}. Reinstall, or name another folder.") from None


def _session(path: Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the matrices are small, and spinning threads would slow the editor
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
