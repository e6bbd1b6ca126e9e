"""A file's requirements checked on its attached logs, again only where an edit or a new log calls for it."""

from __future__ import annotations

import functools
from collections.abc import Hashable
from pathlib import Path

from stlsmith.editor.agreement import reconciled
from stlsmith.editor.document import Document
from stlsmith.editor.job import Job
from stlsmith.editor.logs import runs_of, source_version
from stlsmith.editor.memo import Memo, keep_only
from stlsmith.editor.verdicts import Outcome, absent, check_run, unreadable
from stlsmith.errors import InputError
from stlsmith.logic.diagnostic import Diagnostic, error
from stlsmith.logic.resolve import resolve
from stlsmith.logic.tree import Span
from stlsmith.spec import Requirement, TraceLine
from stlsmith.spec.model import Block
from stlsmith.traces.log_files import display_name
from stlsmith.traces.sources import Source, folder_of, sources_of

_outcomes: Memo[tuple[Source, Hashable], dict[Block, list[Outcome]]] = Memo()


def check_attached(
    document: Document, job: Job, only: Requirement | None = None
) -> tuple[dict[Block, list[Outcome]], list[Diagnostic]]:
    sources, missing = _sources(document)
    diagnostics = [error("trace", line.span, message) for line, message in missing]
    requirements = [only] if only else checkable(document)
    outcomes = {requirement.block: [absent(*each) for each in missing] for requirement in requirements}
    table, versions = _outcomes.table(document), [(source, source_version(source)) for source in sources]
    for done, (source, version) in enumerate(versions):
        job.report(source.name, done / len(sources))
        known = table.setdefault((source, version), {})
        try:
            _check_source(document, source, [each for each in requirements if each.block not in known], known, job)
            found = {block: known.get(block, []) for block in outcomes}
        except InputError as failure:
            diagnostics.append(error("trace", sources[source], str(failure)))
            found = {block: [unreadable(source, failure)] for block in outcomes}
        for block, own in found.items():
            outcomes[block] += own
        if not only:
            keep_only(known, outcomes)
    keep_only(table, versions)
    return {each.block: reconciled(each, document.scope, outcomes[each.block]) for each in requirements}, diagnostics


def _check_source(
    document: Document, source: Source, requirements: list[Requirement], known: dict[Block, list[Outcome]], job: Job
) -> None:
    job.check()
    runs = runs_of(source, document.scope.signals) if requirements else []
    for requirement in requirements:
        assert requirement.formula is not None
        formula = resolve(requirement.formula, document.scope)
        known[requirement.block] = [check_run(formula, run, source) for run in job.each(runs)]


def _sources(document: Document) -> tuple[dict[Source, Span], list[tuple[TraceLine, str]]]:
    """The logs that are there, and the lines whose logs are not, each with the reason."""
    sources: dict[Source, Span] = {}
    missing = []
    for line in document.spec.traces:
        try:
            sources |= dict.fromkeys(sources_of(line, folder_of(document.spec)), line.span)
        except InputError as failure:
            missing.append((line, str(failure)))
    return sources, missing


def checkable(document: Document) -> list[Requirement]:
    return [requirement for requirement in document.spec.requirements if requirement.formula is not None]


def short_name(document: Document, outcome: Outcome) -> str:
    """Relative to the file, as its `trace` lines are."""
    return " + ".join(part.removeprefix(_prefix(folder_of(document.spec))) for part in outcome.trace.split(" + "))


@functools.lru_cache(maxsize=32)
def _prefix(folder: Path) -> str:
    return display_name(folder) + "/"
