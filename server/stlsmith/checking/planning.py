"""What is to be checked on which logs: for a file in the editor, and for files named to the command line or Python."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from stlsmith.checking.drift_warnings import drift_warnings
from stlsmith.checking.executors import Executor, in_process, on_kept_logs
from stlsmith.checking.outcomes import absent
from stlsmith.checking.proved_faults import specification_faults
from stlsmith.checking.reviews import review_warnings
from stlsmith.checking.running import check
from stlsmith.checking.verdicts import CheckOptions, FileReport, Report, RequirementReport
from stlsmith.errors import InputError
from stlsmith.logic.diagnostic import error, quoted
from stlsmith.logic.tree import Span
from stlsmith.spec import Requirement, Spec, TraceLine
from stlsmith.traces.sources import (
    Paths,
    Source,
    find_files,
    folder_of,
    given_sources,
    paths_of,
    signals_of,
    sources_of,
    without_overruled,
)
from stlsmith.workspace.document import Document
from stlsmith.workspace.job import Job
from stlsmith.workspace.log_cache import source_version
from stlsmith.workspace.state import Workspace


class StatedTime(NamedTuple):
    """The command line's word on the logs' time, which outranks the `trace` lines."""

    column: str | None = None
    unit: str | None = None
    format: str | None = None


def check_attached(document: Document, job: Job, only: Requirement | None = None) -> FileReport:
    """The verdicts of a file in the editor, whose logs stay loaded for the next edit."""
    file = _plan(document.spec, document, *_attached(document.spec), [only] if only else document.spec.requirements)
    check([file], on_kept_logs(document.logs, job), job)
    return file


def check_file(
    path: str | os.PathLike[str],
    logs: Paths | None = None,
    *,
    dbc: Paths | None = None,
    ids: str | Iterable[str] = (),
    strict: bool = False,
    analysis: bool = True,
) -> Report:
    """What `stlsmith check` finds. `logs` are paths or globs, which replace those that the file attaches."""
    patterns = [logs] if isinstance(logs, str | os.PathLike) else list(logs or ())
    if logs is not None and not patterns:
        raise InputError("The list of logs is empty. Leave it out to check those that the file attaches.")
    given = expanded(os.fspath(each) for each in patterns)
    options = CheckOptions((ids,) if isinstance(ids, str) else tuple(ids), strict, analysis)
    return check_files([Path(path)], given, StatedTime(), in_process, Job(), paths_of(dbc), options)


def check_files(
    paths: Sequence[Path],
    logs: list[Path],
    time: StatedTime,
    executor: Executor,
    job: Job,
    databases: Sequence[Path] = (),
    options: CheckOptions = CheckOptions(),  # noqa: B008
) -> Report:
    """Every finding but the model's hints. `logs` and `databases`, if any, replace those that the files name."""
    workspace, report = Workspace(), Report([], options=options)
    for path in paths:
        try:
            if file := _prepare(workspace, path, logs, time, databases, options, job):
                report.files.append(file)
        except InputError as failure:
            report.failures.append(str(failure))
    found = {each.id for file in report.files for each in file.requirements} if options.ids else set()
    report.failures += (f"There is no requirement {quoted(id)}." for id in options.ids if id not in found)
    check(report.files, executor, job)
    return report


def expanded(patterns: Iterable[str]) -> list[Path]:
    """The files that they match. A pattern that matches nothing stays, to be reported beside the other results."""
    paths = []
    for pattern in patterns:
        try:
            paths += find_files(pattern, Path())
        except InputError:
            paths.append(Path(pattern))
    return list(dict.fromkeys(paths))


def _prepare(
    workspace: Workspace,
    path: Path,
    logs: list[Path],
    time: StatedTime,
    databases: Sequence[Path],
    options: CheckOptions,
    job: Job,
) -> FileReport | None:
    """None for a file that has none of the requirements that were asked for."""
    find_files(str(path), Path())
    text = workspace.read_text(path)
    bare = workspace.parse(text, path)
    if options.ids and not any(each.id in options.ids for each in bare.spec.requirements):
        return None
    if logs:
        sources, missing = dict.fromkeys(given_sources(logs, bare.spec, *time), Span(0, 0)), dict[TraceLine, str]()
    else:
        sources, missing = _attached(bare.spec)
        sources = {source.timed(*time): span for source, span in sources.items()}
        missing = {line: f"{path}:{bare.spec.position(line.span.start)[0]}: {why}" for line, why in missing.items()}
    sources = {source.decoded_by(databases): span for source, span in sources.items()}
    versions = {source: source_version(source) for source in sources}
    columns = signals_of(list(sources))
    informed = workspace.parse(text, path, columns) if columns else bare
    # In a file with no signals and no logs of its own any name is a signal, and one that is missing is the log's fault.
    is_open = not (bare.spec.traces or bare.scope.signals)
    measured = {name: column for name, column in columns.items() if column.unit}
    own = workspace.parse(text, path, measured, closed=False) if columns and is_open else informed
    remarks = [*review_warnings(own, job), *drift_warnings(own, job)]
    remarks += specification_faults(own, job) if options.analyses else ()
    spec = own.spec
    chosen = [each for each in spec.requirements if not options.ids or each.id in options.ids]
    file = _plan(spec, informed, sources, missing, chosen)
    file.versions = versions
    for found in (*spec.diagnostics, *(remark.diagnostic(spec.requirements) for remark in remarks)):
        subject = own.requirement_at(found.span.start) if options.ids else None
        if subject is None or subject.id in options.ids:
            file.diagnostics.append(found)
    return file


def _plan(
    spec: Spec,
    document: Document,
    sources: dict[Source, Span],
    missing: dict[TraceLine, str],
    chosen: Sequence[Requirement],
) -> FileReport:
    absences = [absent(line, why) for line, why in missing.items()]
    checked = [
        RequirementReport(each, document.resolved(each) if sources else each.formula, list(absences))
        for each in chosen
        if each.formula is not None
    ]
    unread = [error("trace", line.span, why) for line, why in missing.items()]
    return FileReport(spec, document, sources, checked, unread, chosen)


def _attached(spec: Spec) -> tuple[dict[Source, Span], dict[TraceLine, str]]:
    """The logs that are there, each with its line, and the lines whose logs are not, each with the reason."""
    sources: dict[Source, Span] = {}
    missing = {}
    for line in spec.traces:
        try:
            sources |= dict.fromkeys(sources_of(line, folder_of(spec)), line.span)
        except InputError as failure:
            missing[line] = str(failure)
    return {source: sources[source] for source in without_overruled(sources)}, missing
