"""Every requirement against every log, worst first in both directions."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from html import escape
from pathlib import PurePosixPath

from stlsmith.checking.outcomes import WORST_FIRST, Outcome, natural_key, worst_first
from stlsmith.checking.reviews import state_of
from stlsmith.checking.verdicts import FileReport, RequirementReport
from stlsmith.report.markup import MARKS, table, tag, verdict_word
from stlsmith.spec import Requirement
from stlsmith.spec.fingerprints import STATE_WORDS
from stlsmith.spec.headings import heading_paths
from stlsmith.traces.wording import margin_text

# As many logs as fit the width of a printed page: beside the sentences, and in a table of their own.
_BESIDE, _ALONE = 4, 10
_KEY = ", ".join(map(verdict_word, WORST_FIRST))


def matrix(file: FileReport, ranked: list[RequirementReport], anchors: Mapping[int, str]) -> Iterator[str]:
    """`anchors` are by a requirement's start."""
    logs = _logs(ranked)
    beside = logs if len(logs) <= _BESIDE else []
    paths = {each.start: path for each, path in zip(file.spec.requirements, heading_paths(file.spec), strict=True)}
    labels = _labels(logs)

    def name(requirement: Requirement) -> str:
        anchor = anchors.get(requirement.start)
        return f'<a href="#{anchor}">{escape(requirement.id)}</a>' if anchor else escape(requirement.id)

    def row(requirement: Requirement, verdict: str, cells: list[str]) -> list[str]:
        parts = (("quiet", " › ".join(paths[requirement.start])), ("", requirement.english))
        words = "".join(tag("div", text, style) for style, text in parts if text)
        words += tag("code", requirement.formula_text) if requirement.formula_text else ""
        return [name(requirement), words, _review(file, requirement), verdict, *cells]

    blank = [""] * len(beside)
    rows = [row(each.requirement, _worst(each), _cells(each, beside)) for each in ranked]
    invalid = [row(each, tag("span", "error in the formula", "error"), blank) for each in file.invalid]
    failed = sum(each.verdict == "fail" for each in ranked)
    rows[failed:failed] = invalid
    rows += (row(each, verdict_word(None), blank) for each in (*file.without_formula, *file.verified_otherwise))
    if logs:
        yield f'<p class="legend">{_KEY}. A number is the margin: how far a signal was from its limit.</p>'
    yield table(["ID", "Requirement", "Review", "Verdict", *map(labels.__getitem__, beside)], rows, "requirements")
    for start in range(0, 0 if beside else len(logs), _ALONE):
        own = logs[start : start + _ALONE]
        yield tag("h3", f"Logs {start + 1} to {start + len(own)} of {len(logs)}")
        lines = ([name(each.requirement), *_cells(each, own)] for each in ranked)
        yield table(["ID", *map(labels.__getitem__, own)], lines, "matrix")


def _logs(ranked: list[RequirementReport]) -> list[str]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for outcome in (outcome for each in ranked for outcome in each.outcomes):
        counts[outcome.trace][outcome.verdict] += outcome.counts
    return sorted(counts, key=lambda log: ([-counts[log][verdict] for verdict in WORST_FIRST[:3]], natural_key(log)))


def _labels(logs: list[str]) -> dict[str, str]:
    """Without their folders and suffixes, where the names are enough."""
    names = [log if " + " in log or ":" in log[2:] else PurePosixPath(log).stem for log in logs]
    return dict(zip(logs, map(escape, names if len(set(names)) == len(logs) else logs), strict=True))


def _cells(checked: RequirementReport, logs: list[str]) -> list[str]:
    by_log = {outcome.trace: outcome for outcome in checked.outcomes} if logs else {}
    return [_cell(by_log[log]) if log in by_log else "" for log in logs]


def _cell(outcome: Outcome) -> str:
    text = f"{MARKS[outcome.verdict]} {margin_text(outcome.robustness)}".rstrip()
    return tag("span", text, outcome.verdict) if outcome.counts else tag("span", f"{text} (bad)", "quiet")


def _worst(checked: RequirementReport) -> str:
    margin = margin_text(worst_first(checked.outcomes)[0].robustness) if checked.verdict else ""
    return verdict_word(checked.verdict) + (tag("div", f"margin {margin}", "quiet") if margin else "")


def _review(file: FileReport, requirement: Requirement) -> str:
    state = state_of(file.document, requirement)
    style = {"changed": "warning", "unreviewed": "quiet", "unformalised": "quiet"}.get(state, "")
    lines = (line for line in requirement.block.status_lines if line.kind != "reviewed" or state != "changed")
    facts = (f"verify: {line.value}" if line.kind == "verify" else line.value for line in lines)
    return tag("span", STATE_WORDS[state], style) + "".join(tag("div", fact, "quiet") for fact in facts)
