"""The thresholds and windows of one formula shape, by seeded local search.

A move changes one number. Half of them then slide a threshold until as many traces pass as before, which follows the
narrow valleys where a wider window needs a stricter threshold.
"""

from __future__ import annotations

import math

import numpy as np

from stlsmith.learner.data.bits import ALL, NONE, lean, weigh
from stlsmith.learner.engines.stl.evaluate import ALIVE, BEYOND, HIGH, IS_NEW, LOW, OP, evaluate
from stlsmith.learner.light_terms import ALWAYS, AND, ATOM, EVENTUALLY, OR, UNBOUNDED, UNTIL

_ERRORS_PER_BOUND = 0.7  # a window's end has to earn its place


@lean()
def _random(seed: np.ndarray) -> float:
    seed[0] = (seed[0] * 25214903917 + 11) & ((1 << 48) - 1)
    return seed[0] / (1 << 48)


@lean()
def _move(program: np.ndarray, node: int, steps: int, is_redrawn: bool, seed: np.ndarray) -> None:
    op, low, high = program[node, OP], program[node, LOW], program[node, HIGH]
    stride = int(((high if op == ATOM else steps) / 2 + 1) ** _random(seed)) * (1 if _random(seed) < 0.5 else -1)
    if op == ATOM:
        program[node, LOW] = int(_random(seed) * high) if is_redrawn else min(max(low + stride, 0), high - 1)
    elif op != AND and op != OR:
        kind = _random(seed)
        if is_redrawn:
            low = 0 if kind < 0.5 else int(_random(seed) ** 1.5 * steps)
            high = UNBOUNDED if kind < 0.15 else low + int(_random(seed) ** 2 * (steps - low))
        elif kind < 0.35:
            low = min(low + stride, high)
        elif kind < 0.7:
            high = max(min(high, steps) + stride, low)
        elif kind < 0.88:
            low, high = low + stride, high + stride
        elif kind < 0.94:
            low = 0
        else:
            high = UNBOUNDED
        program[node, LOW] = min(max(low, 0), steps - 1)
        program[node, HIGH] = UNBOUNDED if high >= steps else max(high, program[node, LOW])


@lean()
def _keep_reach(trial: np.ndarray, current: np.ndarray, steps: int) -> None:
    """Takes what an inner window has gained off the end of the next window out."""
    gained = 0
    for node in range(len(trial)):
        if trial[node, OP] in (EVENTUALLY, ALWAYS, UNTIL) and max(trial[node, HIGH], current[node, HIGH]) < steps:
            if gained:
                trial[node, HIGH] = min(max(current[node, HIGH] - gained, trial[node, LOW]), steps - 1)
                return
            gained = trial[node, HIGH] - current[node, HIGH]


@lean()
def _score(
    program: np.ndarray, verdicts: np.ndarray, bad: np.ndarray, planes: np.ndarray, unit: float
) -> tuple[float, int]:
    """Errors, in traces of average weight, plus the price of bounds; and by how much too many traces pass."""
    missed = admitted = bounds = 0
    for word in range(len(verdicts)):
        missed += weigh(~verdicts[word] & ~bad[word], planes, word)
        admitted += weigh(verdicts[word] & bad[word], planes, word)
    for node in range(len(program)):
        if program[node, OP] != ATOM:
            bounds += int(program[node, LOW] > 0) + int(program[node, HIGH] != UNBOUNDED)
    return (missed + admitted) / unit + _ERRORS_PER_BOUND * bounds, admitted - missed


@lean()
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for node in range(len(source)):
        target[node, LOW], target[node, HIGH] = source[node, LOW], source[node, HIGH]


@lean(
    "Tuple((float64, int64))(int64[:, :, ::1], uint64[:, ::1], uint64[:, ::1], uint64[:, :, ::1], int64[:, :, ::1],"
    " boolean, uint64[::1], uint64[:, ::1], float64, int64, int64[::1])"
)
def tune(
    programs: np.ndarray,
    atoms: np.ndarray,
    masks: np.ndarray,
    tables: np.ndarray,
    held: np.ndarray,
    may_skip: bool,
    verdicts: np.ndarray,
    planes: np.ndarray,
    unit: float,
    tries: int,
    seed: np.ndarray,
) -> tuple[float, int]:
    """Takes three copies of a program and leaves the best numbers in the first; returns its score and the work."""
    best, current, trial = programs[0], programs[1], programs[2]
    steps, nodes, bad = atoms.shape[1] // len(verdicts), len(best), masks[BEYOND]
    best_score = current_score = math.inf
    work = done = current_excess = 0
    while done < tries:
        _copy(current, trial)
        moved, kind = int(_random(seed) * nodes), _random(seed)
        if done and kind < (0.7 if done < 60 else 0.12):
            for node in range(nodes):
                if trial[node, IS_NEW] or (node == moved and kind < 0.06):
                    _move(trial, node, steps, np.bool_(True), seed)
        elif done:
            while trial[moved, OP] == AND or trial[moved, OP] == OR:
                moved = int(_random(seed) * nodes)
            _move(trial, moved, steps, np.bool_(False), seed)
        if done and _random(seed) < 0.3:
            _keep_reach(trial, current, steps)
        slid = int(_random(seed) * nodes)
        while trial[slid, OP] != ATOM:
            slid = int(_random(seed) * nodes)
        slides = 5 if slid != moved and trial[slid, HIGH] > 1 and _random(seed) < 0.5 else 0
        target = current_excess if _random(seed) < 0.5 else 0
        bar = (
            current_score + 0.5 * math.sqrt(current_score) * _random(seed) ** 2 * (1 - done / tries)
            if done
            else math.inf
        )
        stride, is_bracketed = 0, False
        for _ in range(slides + 1):
            work += evaluate(trial, atoms, masks, tables, held, may_skip, False, verdicts)
            score, excess = _score(trial, verdicts, bad, planes, unit)
            done += 1
            if score <= bar:
                work += evaluate(trial, atoms, masks, tables, held, may_skip, True, verdicts)
                score = _score(trial, verdicts, bad, planes, unit)[0]
            if score <= bar:
                _copy(trial, current)
                bar, current_score, current_excess = score, score, excess
                if score <= best_score:
                    _copy(trial, best)
                    best_score = score
            direction = 1 if excess > target else -1
            is_bracketed = is_bracketed or direction * stride < 0
            if stride == 0:
                stride = 1 + int(abs(excess - target) / unit / (64 * len(verdicts)) * trial[slid, HIGH])
            else:
                stride = abs(stride) // 2 if is_bracketed else abs(stride) * 2
            stride *= direction
            level = min(max(trial[slid, LOW] + stride, 0), trial[slid, HIGH] - 1)
            if level == trial[slid, LOW] or excess == target:
                break
            trial[slid, LOW] = level
    return best_score, work


@lean("UniTuple(int64, 3)(uint64[::1], uint64[:, ::1], uint64[:, ::1], boolean, uint64[::1])")
def best_window(
    atom: np.ndarray, masks: np.ndarray, planes: np.ndarray, is_always: bool, seen: np.ndarray
) -> tuple[int, int, int]:
    """The errors and ends of the best window over one atom, out of all of them."""
    words, flip = len(seen), ALL if is_always else NONE
    steps, bad = len(atom) // words, masks[BEYOND]
    best = (1 << 62, 0, 0)
    for low in range(steps):
        for word in range(words):
            seen[word] = NONE
        for high in range(low, steps):
            row, alive, errors = atom[high * words :], masks[ALIVE, high * words :], 0
            for word in range(words):
                seen[word] |= (row[word] | (bad[word] & ~alive[word])) ^ flip
                errors += weigh(seen[word] ^ flip ^ ~bad[word], planes, word)
            if errors < best[0]:
                best = (errors, low, high)
    for word in range(words):
        seen[word] = NONE
    for low in range(steps - 1, -1, -1):
        row, alive, errors = atom[low * words :], masks[ALIVE, low * words :], 0
        for word in range(words):
            seen[word] |= (row[word] ^ flip) & alive[word]
            errors += weigh((seen[word] ^ flip ^ ~bad[word]) | (flip & ~alive[word]), planes, word)
        if errors <= best[0]:
            best = (errors, low, UNBOUNDED)
    return best
