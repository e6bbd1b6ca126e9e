"""What the user should know before relying on an answer."""

from __future__ import annotations

from stlsmith.learner.data.sample import Sample
from stlsmith.learner.limit import TimeLimit
from stlsmith.logic.printer import number_text

CHANCE = "A formula this size could fit so few traces, or fit this loosely, by chance. Try it on other runs."
GOOD_ONLY = "With no bad traces, these are what held on every run, the most telling first. Review each before using it."
STARVED = "Reading, preparing and checking this much data left the search less than half of its time. Allow more time."


def about_sample(sample: Sample) -> list[str]:
    if not sample.is_exact:
        return [f"Windows were searched in steps of {_step(sample)}; losses are measured on the full traces."]
    twins = int((sample.group_weights.min(axis=0) > 0)[sample.groups].sum())
    return [f"{twins} traces are identical to one with the other label, so no formula fits them all."] if twins else []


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
