"""Runs a model folder: the ONNX encoder once, then a beam search that follows the grammar."""

from __future__ import annotations

import json
import math
import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from stlsmith.errors import InputError
from stlsmith.translator.actions import ACTION, FIRST_POINTER, MAX_ACTIONS, START, Stack, successors
from stlsmith.translator.encoding import Encoded, Pieces, pieces_of

FORMAT = 1
BEAM_WIDTH = 5
_NEGLIGIBLE = math.log(2e-4)
_loading = threading.Lock()


class Sequence(NamedTuple):
    score: float  # log-probability
    actions: tuple[int, ...]
    stack: Stack


@dataclass(frozen=True)
class Network:
    encoder: onnxruntime.InferenceSession
    decoder: onnxruntime.InferenceSession
    pieces: Pieces
    calibration: dict[str, float]

    def search(self, encoded: Encoded, symbols: list[str]) -> list[Sequence]:
        """The likeliest finished sequences. Scores are not renormalised, so doubt about the grammar stays doubt."""
        links = encoded.links[None]
        feed = {"tokens": encoded.tokens[None], "features": encoded.features[None], "pooling": encoded.pooling[None]}
        keys, values, inputs, targets = self.encoder.run(None, feed | {"links": links})
        layers, _, heads, _, head_width = keys.shape
        past = np.zeros((layers, 1, 2 * heads, 0, head_width), np.float32)
        used = np.zeros((1, 1, len(encoded.links)), np.float32)
        allowed = lru_cache(maxsize=None)(lambda stack: _mask(stack, symbols))
        beam, last = [Sequence(0.0, (), START)], [ACTION["START"]]
        finished: list[Sequence] = []
        for step in range(MAX_ACTIONS):
            scores, past = self.decoder.run(
                None,
                {
                    "keys": keys,
                    "values": values,
                    "targets": targets,
                    "links": links,
                    "chosen": inputs[0, last][:, None],
                    "slots": np.array([[sequence.stack[0]] for sequence in beam], np.int64),
                    "step": np.array([step], np.int64),
                    "used": used,
                    "past": past,
                },
            )
            totals = scores[:, 0] + [allowed(sequence.stack) + sequence.score for sequence in beam]
            beam, parents = _advance(beam, totals, symbols, finished)
            if not beam:
                break
            last = [sequence.actions[-1] for sequence in beam]
            past, used = past[:, parents], used[parents]
            for row, action in enumerate(last):
                if action >= FIRST_POINTER:
                    used[row, 0, action - FIRST_POINTER] = 1
        return sorted(finished, reverse=True)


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
        if settings["format"] != FORMAT:
            raise ValueError(f"it has format {settings['format']}, and this version reads format {FORMAT}")
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        sessions = _session(folder / "encoder.onnx"), _session(folder / "decoder.onnx")
        return Network(*sessions, pieces_of(tokenizer), settings["calibration"])
    except Exception as error:  # onnxruntime and tokenizers share no narrower base class
        raise InputError(f"Cannot load the model in {folder}: {error}. Reinstall, or name another folder.") from None


def _session(path: Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the matrices are small, and spinning threads would slow the editor
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
