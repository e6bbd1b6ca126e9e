"""What the user should know before relying on an answer."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from stlsmith.learner.data.sample import Sample
from stlsmith.learner.limit import TimeLimit
from stlsmith.logic.printer import number_text

CHANCE = "A formula this size could fit so few traces, or fit this loosely, by chance. Try it on other runs."
GOOD_ONLY = "With no bad traces, these are what held on every run, the most telling first. Review each before using it."
NO_BETTER_THAN_A_GUESS = "Nothing was found that does better than calling every trace good, or every trace bad."
WINDOWS_IN_ROWS = "The traces have no time column, so bounds count rows."
NOT_MINED = (
    "All the traces are good, and no range, rate limit, relation, mode invariant or response deadline holds on all of "
    "them. Add some bad traces to learn what sets them apart."
)
NOT_MINED_IN_TIME = "The search ended early, before it had found anything that holds on all runs. Allow more time."
FROM_A_TREE = (
    "No small formula was found within the loss, so this one is a decision tree. It may only have memorised the traces."
)
NOT_FILLED = (
    "No way to fill the holes makes the formula pass on any run: it fails whatever they are, is never triggered, or "
    "is left open. Put in some values by hand, and `check` will say why."
)
NOT_FILLED_IN_TIME = "The search ended before it had filled the holes. Allow more time, or choose fewer signals."
TRADE_OFF = "The holes pull against each other. The first formula is a compromise, and the others favour one hole."
STARVED = "Reading, preparing and checking this much data left the search less than half of its time. Allow more time."


def about_sample(sample: Sample) -> list[str]:
    if not sample.is_exact:
        return [f"Windows were searched in steps of {_step(sample)}; losses are measured on the full traces."]
    twins = int((sample.group_weights.min(axis=0) > 0)[sample.groups].sum())
    return [f"{twins} traces are identical to one with the other label, so no formula fits them all."] if twins else []


def about_held_out(passed: int, count: int, are_runs: bool) -> str:
    if are_runs:
        return (
            f"Left out in turn, {passed} of the {count} runs passed the whole list with its numbers set without them."
        )
    return (
        f"There are too few runs to leave any out. Of {count} stretches of them, left out in turn, {passed} passed the "
        "whole list. Other runs may differ by more."
    )


def about_unused_signals(skipped: Mapping[str, str], doubted: Collection[str], dull: Collection[str]) -> list[str]:
    """`skipped` says what each of those is."""
    groups = {
        f"Left out as {kind}": [name for name in skipped if skipped[name] == kind]
        for kind in sorted(set(skipped.values()))
    }
    groups["Left out because values are missing, so that no rule on them passes"] = sorted(doubted)
    groups["In none of the rules shown (choose them with --signals)"] = sorted(dull)
    return [f"{reason}: {', '.join(names)}." for reason, names in groups.items() if names]


def about_unlabelled(count: int) -> str:
    if count == 1:
        return "One trace has no label and counts as good."
    return f"{count} of the traces have no label and count as good."


def about_early_end(limit: TimeLimit) -> str:
    cause = "Stopped early" if limit.stop.is_set() else f"The time limit of {number_text(limit.seconds)} s ran out"
    return f"{cause}: this is the best found so far."


def searched_formulas(sample: Sample) -> str:
    """What a proof of minimality covers."""
    if sample.is_ltlf:
        return "all LTLf formulas made of not, and, or, ->, s_next, eventually, always and until"
    levels = [len(cuts) for cuts, family in zip(sample.thresholds, sample.families, strict=True) if family.is_real]
    atoms = f"up to {max(levels)} thresholds a signal, spread over its values" if levels else "the signals and modes"
    operators = "and, or, eventually, always and until"
    return f"formulas made of {operators} over {atoms}, with every window in steps of {_step(sample)}"


def _step(sample: Sample) -> str:
    return number_text(float(sample.period))
