"""A file's requirements checked on its attached logs, again only where an edit or a new log calls for it."""

from __future__ import annotations

import functools
from collections.abc import Hashable
from pathlib import Path

from stlsmith.editor.document import Document
from stlsmith.editor.job import Job
from stlsmith.editor.logs import runs_of, source_version
from stlsmith.editor.memo import Memo, keep_only
from stlsmith.editor.verdicts import Outcome, check_run, unreadable
from stlsmith.errors import InputError
from stlsmith.logic.diagnostic import Diagnostic, error
from stlsmith.logic.resolve import resolve
from stlsmith.logic.tree import Span
from stlsmith.spec import Requirement
from stlsmith.spec.model import Block
from stlsmith.traces.files import display_name
from stlsmith.traces.sources import Source, folder_of, sources_of

_outcomes: Memo[tuple[Source, Hashable], dict[Block, list[Outcome]]] = Memo()


def check_attached(
    document: Document, job: Job, only: Requirement | None = None
) -> tuple[dict[Block, list[Outcome]], list[Diagnostic]]:
    sources, diagnostics = _sources(document)
    requirements = [only] if only else checkable(document)
    absent = [Outcome(Source(()), "missing log", None, None, each.message, is_readable=False) for each in diagnostics]
    outcomes = {requirement.block: list(absent) for requirement in requirements}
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
    return outcomes, diagnostics


def _check_source(
    document: Document, source: Source, requirements: list[Requirement], known: dict[Block, list[Outcome]], job: Job
) -> None:
    job.check()
    runs = runs_of(source, document.scope.signals) if requirements else []
    for requirement in requirements:
        assert requirement.formula is not None
        formula = resolve(requirement.formula, document.scope)
        known[requirement.block] = [check_run(formula, run, source) for run in job.each(runs)]


def _sources(document: Document) -> tuple[dict[Source, Span], list[Diagnostic]]:
    sources: dict[Source, Span] = {}
    diagnostics = []
    for line in document.spec.traces:
        try:
            sources |= dict.fromkeys(sources_of(line, folder_of(document.spec)), line.span)
        except InputError as failure:
            diagnostics.append(error("trace", line.span, str(failure)))
    return sources, diagnostics


def checkable(document: Document) -> list[Requirement]:
    return [requirement for requirement in document.spec.requirements if requirement.formula is not None]


def short_name(document: Document, outcome: Outcome) -> str:
    """Relative to the file, as its `trace` lines are."""
    return " + ".join(part.removeprefix(_prefix(folder_of(document.spec))) for part in outcome.trace.split(" + "))


@functools.lru_cache(maxsize=32)
def _prefix(folder: Path) -> str:
    return display_name(folder) + "/"
