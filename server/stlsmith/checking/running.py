"""The one check of requirements against logs. Each log is read once, and an edit re-checks only what it touched."""

from __future__ import annotations

from collections.abc import Sequence

from stlsmith.checking.agreement import reconciled, unseen_modes
from stlsmith.checking.executors import Executor, Task
from stlsmith.checking.outcomes import Outcome, unreadable
from stlsmith.checking.saved_examples import checked_on
from stlsmith.checking.verdicts import FileReport
from stlsmith.errors import InputError
from stlsmith.logic.diagnostic import error
from stlsmith.spec.model import Block
from stlsmith.traces.sources import Source
from stlsmith.workspace.job import Job
from stlsmith.workspace.log_cache import source_version
from stlsmith.workspace.memo import keep_only


def check(files: Sequence[FileReport], executor: Executor, job: Job) -> None:
    """Fills in the outcomes of files that `planning` has prepared."""
    shares = [{source: _Share(file, source) for source in job.each(file.sources)} for file in files]
    waiting: dict[Source, list[_Share]] = {}
    for own in shares:
        for source, share in own.items():
            if share.pending or not share.known:
                waiting.setdefault(source, []).append(share)
    tasks = [
        Task(source, [(share.signals, [each.formula for each in share.pending]) for share in users])
        for source, users in waiting.items()
    ]
    failures: dict[Source, InputError] = {}
    if tasks:
        job.report(tasks[0].source.name, 0.0)
    for done, (source, answer) in enumerate(zip(waiting, executor(tasks), strict=True), 1):
        if isinstance(answer, InputError):
            failures[source] = answer
        else:
            asked = [(share, each.requirement.block) for share in waiting[source] for each in share.pending]
            for (share, block), outcomes in zip(asked, answer, strict=True):
                share.known[block] = outcomes
        job.report(source.name, done / len(tasks))
        job.check()
    for file, own in zip(files, shares, strict=True):
        _conclude(file, own, failures, job)


class _Share:
    """What one file asks of one log: the outcomes that are known already, and the requirements that are not."""

    def __init__(self, file: FileReport, source: Source) -> None:
        document, version = file.document, source_version(source)
        kept = document.kept("outcomes")
        old_version, old = kept.get(source, (None, {}))
        valid = old.copy() if version and version == old_version else {}
        self.known: dict[Block, list[Outcome]] = {block: valid[block] for block in valid.keys() & document.requirements}
        self.checked = checked_on(source, file)
        self.pending = [each for each in self.checked if each.requirement.block not in self.known]
        self.signals = document.scope.signals
        kept[source] = version, self.known


def _conclude(file: FileReport, shares: dict[Source, _Share], failures: dict[Source, InputError], job: Job) -> None:
    document = file.document
    for source, share in job.each(shares.items()):
        failed = [unreadable(source, failures[source])] if source in failures else []
        file.unread += (error("trace", file.sources[source], each.error) for each in failed)
        for each in share.checked:
            each.outcomes += failed or share.known[each.requirement.block]
    for each in job.each(file.checked):
        each.outcomes = reconciled(each.requirement, document.scope, each.outcomes)
        file.diagnostics += unseen_modes(each.requirement, each.outcomes)
    file.diagnostics.sort(key=lambda diagnostic: diagnostic.span.start)
    keep_only(document.kept("outcomes"), shares)
