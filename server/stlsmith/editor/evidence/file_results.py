"""Every requirement of a file with its review state and its verdict on each log, for a tree of results."""

from dataclasses import dataclass

from stlsmith.checking.outcomes import Outcome, worst_first
from stlsmith.checking.planning import check_attached
from stlsmith.checking.reviews import state_of
from stlsmith.editor.evidence.run_wording import short_name, violations_summary
from stlsmith.editor.review.walk import awaits_review
from stlsmith.spec import Requirement
from stlsmith.spec.fingerprints import STATE_WORDS, ReviewState
from stlsmith.spec.headings import heading_paths
from stlsmith.traces.wording import margin_text
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Job

_MOST_RUNS = 25  # for each requirement; its plot lists them all


@dataclass(frozen=True)
class RunResult:
    name: str
    verdict: str
    counts: bool
    summary: str
    explanation: str


@dataclass(frozen=True)
class RequirementResult:
    id: str
    english: str
    headings: tuple[str, ...]
    review: ReviewState
    awaits_review: bool
    verdict: str | None  # None where nothing was checked
    summary: str
    problem: str  # why it fails or cannot be checked
    runs: list[RunResult]  # worst first


def file_results(document: Document, job: Job) -> list[RequirementResult]:
    spec = document.spec
    checked = {each.requirement.block: each for each in check_attached(document, job).checked}
    results = []
    for requirement, headings in job.each(zip(spec.requirements, heading_paths(spec), strict=True)):
        report, review = checked.get(requirement.block), state_of(document, requirement)
        outcomes, verdict = (worst_first(report.outcomes), report.verdict) if report else ([], None)
        problem = ""
        if report is None and not requirement.is_unwritten:
            verdict, problem = "error", _first_error(document, requirement)
        elif verdict and verdict != "pass":
            problem = f"{short_name(document, outcomes[0])}: {outcomes[0].explanation_in_log}"
        summary = _summary(requirement, review, verdict, outcomes)
        runs = [_run(document, each) for each in outcomes[:_MOST_RUNS]]
        results.append(
            RequirementResult(
                requirement.id,
                requirement.english,
                headings,
                review,
                awaits_review(document, requirement),
                verdict,
                summary,
                problem,
                runs,
            )
        )
    return results


def _summary(requirement: Requirement, review: ReviewState, verdict: str | None, outcomes: list[Outcome]) -> str:
    counted = [each.verdict for each in outcomes if each.counts]
    parts = [f"{verdict} on {counted.count(verdict)} of {len(counted)}" if verdict and len(counted) > 1 else verdict]
    parts.append("removed from its document" if requirement.block.status("removed") else STATE_WORDS[review])
    if len(outcomes) > _MOST_RUNS:
        parts.append(f"the worst {_MOST_RUNS} logs are listed")
    return " · ".join(filter(None, parts))


def _run(document: Document, outcome: Outcome) -> RunResult:
    margin = margin_text(outcome.robustness)
    parts = [outcome.verdict, "" if outcome.counts else "marked bad", margin and f"margin {margin}"]
    summary = " · ".join(filter(None, [*parts, violations_summary(outcome)]))
    return RunResult(
        short_name(document, outcome), outcome.verdict, outcome.counts, summary, outcome.explanation_in_log
    )


def _first_error(document: Document, requirement: Requirement) -> str:
    span = requirement.span
    own = (each for each in document.spec.diagnostics if span.start <= each.span.start <= span.end)
    return next((each.message for each in own if each.severity == "error"), "A name that it uses has an error.")
