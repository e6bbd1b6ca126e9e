"""When a ULog file's recording ran, from the stamps of all its samples, in microseconds, and their topics."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

_SHORTEST_LEAP = 5_000_000
_FEWEST_IN_A_STRETCH = 3
_LONGEST_START_UP = 1_000_000
_PERIODS_IN_A_PAUSE = 10
_FEWEST_AFTER_A_PAUSE = 10
_MOMENT = 100_000


def landmarks(stamps: NDArray) -> NDArray:
    """The places of the first and last few stamps in each tenth of a second, which are all that `span` needs."""
    order, few = np.argsort(stamps, kind="stable"), _FEWEST_IN_A_STRETCH
    moments, is_kept = stamps[order] // _MOMENT, np.ones(len(stamps), bool)
    is_kept[few:-few] = moments[2 * few :] != moments[: -2 * few]
    return order[is_kept]


def span(stamps: NDArray, topics: NDArray, opened: int) -> tuple[int, int]:
    """The first and last stamp that belong to the recording, which began when the file was `opened`.

    Beyond a leap in time, stamps count only if a topic of the main stretch goes on being recorded there.
    """
    if 2 * np.count_nonzero(is_later := stamps >= min(opened, 2**63 - 1)) > len(stamps):
        stamps, topics = stamps[is_later], topics[is_later]
    if not len(stamps):
        return 1, 0
    ordered = np.sort(stamps)
    steps = np.diff(ordered)
    usual = np.median(moving) if len(moving := steps[steps > 0][:100_000]) else 0
    stretches = np.split(ordered, np.flatnonzero(steps > max(_SHORTEST_LEAP, 100 * usual)) + 1)

    def within(stretch: NDArray) -> NDArray:
        return (stamps >= stretch[0]) & (stamps <= stretch[-1])

    def is_real(stretch: NDArray) -> bool:
        if stretch is main or len(stretch) < _FEWEST_IN_A_STRETCH:
            return stretch is main
        is_main_topic = np.isin(topics[own := within(stretch)], np.unique(topics[within(main)]))
        return len(np.unique(stamps[own][is_main_topic])) >= _FEWEST_IN_A_STRETCH

    main = max(stretches, key=lambda stretch: np.count_nonzero(np.diff(stretch)))
    return int(next(filter(is_real, stretches))[0]), int(next(filter(is_real, reversed(stretches)))[-1])


def start_up(stamps: NDArray, topics: NDArray, start: int) -> int:
    """The length of the pause that PX4's logger makes after its first sample of each topic, if it made one.

    It shows in all fast topics at once. A gap while another topic goes on is no such pause.
    """
    is_early = (stamps >= start) & (stamps < start + 2 * _LONGEST_START_UP)
    stamps, topics = stamps[is_early], topics[is_early]
    own = [np.sort(stamps[topics == topic]) for topic in np.unique(topics)]
    fast = [(times[1], np.diff(times)) for times in own if len(times) >= _FEWEST_AFTER_A_PAUSE]
    resumed = [int(second) for second, steps in fast if steps[0] > _PERIODS_IN_A_PAUSE * np.median(steps)]
    if len(resumed) < 2 or any(times.searchsorted(min(resumed)) > 2 for times in own):
        return 0
    return min(resumed) - start if min(resumed) - start <= _LONGEST_START_UP else 0
