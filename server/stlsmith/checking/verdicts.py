"""The report of one check: by file, by requirement, and as a whole."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from stlsmith.checking.outcomes import WORST_FIRST, Outcome, tally, worst_first
from stlsmith.checking.reviews import state_of
from stlsmith.logic.diagnostic import Diagnostic, has_error, listed
from stlsmith.logic.tree import Node, Span
from stlsmith.spec import Requirement, Spec
from stlsmith.spec.fingerprints import SETTLED, STATE_WORDS
from stlsmith.traces.sources import Source
from stlsmith.workspace.document import Document

NOTHING_CHECKED = "No requirement was checked on a log that counts."
_TRACE_LINE = re.compile("trace", re.IGNORECASE)
_MOST_NAMED = 10


class CheckOptions(NamedTuple):
    ids: tuple[str, ...] = ()  # if any, only these requirements are checked
    is_strict: bool = False  # every requirement needs a formula and a current review, or a `verify:` line
    analyses: bool = True


class Change(NamedTuple):
    """A verdict that differs from a baseline's. None stands for all logs together, and for no verdict."""

    file: str
    id: str
    trace: str | None
    before: str | None
    after: str | None


@dataclass
class RequirementReport:
    requirement: Requirement
    formula: Node  # resolved; only filled in when there are logs
    outcomes: list[Outcome] = field(default_factory=list)

    @property
    def verdict(self) -> str | None:
        """That of the worst run that counts, if any does."""
        return min((each.verdict for each in self.outcomes if each.counts), key=WORST_FIRST.index, default=None)


@dataclass
class FileReport:
    spec: Spec
    document: Document  # of the same text, with all the logs' columns in scope
    sources: dict[Source, Span]  # the logs, each with the line that attaches it
    checked: list[RequirementReport]
    unread: list[Diagnostic]  # logs that could not be found or read
    requirements: Sequence[Requirement]  # those that were asked for
    diagnostics: list[Diagnostic] = field(default_factory=list)
    versions: dict[Source, Hashable] = field(default_factory=dict)  # of the logs, from before they were read

    @property
    def name(self) -> str:
        return self.spec.path.as_posix() if self.spec.path else ""

    @property
    def has_logs(self) -> bool:
        """Also when the line that was meant to attach them is mistyped."""
        misplaced = (each.span.start for each in self.diagnostics if each.code == "misplaced")
        return bool(self.sources or self.spec.traces) or any(_TRACE_LINE.match(self.spec.text, at) for at in misplaced)

    @property
    def without_formula(self) -> list[Requirement]:
        return [each for each in self.requirements if each.is_unwritten and not each.verify]

    @property
    def verified_otherwise(self) -> list[Requirement]:
        return [each for each in self.requirements if each.is_verified_otherwise]

    @property
    def invalid(self) -> list[Requirement]:
        return [each for each in self.requirements if each.formula is None and not each.is_unwritten]


@dataclass
class Report:
    files: list[FileReport]
    failures: list[str] = field(default_factory=list)  # what stopped the check, or the reading of a whole file
    options: CheckOptions = CheckOptions()  # noqa: RUF009
    changes: list[Change] | None = None  # since the baseline, if there is one

    def __repr__(self) -> str:
        """What pytest shows for a failed `assert stlsmith.check_file(...)`."""
        faults = [each.message for file in self.files for each in file.diagnostics if each.severity == "error"]
        for each in self.checked:
            if each.verdict in ("fail", "inconclusive", "untriggered"):
                worst = worst_first(each.outcomes)[0]
                faults.append(f"{each.requirement.id} on {worst.trace}: {worst.verdict}: {worst.explanation_in_log}.")
        return f"<{' '.join([self.summary(), *[*self.errors, *faults][:_MOST_NAMED], *self.shortfalls()])}>"

    def __bool__(self) -> bool:
        """So that `assert stlsmith.check_file(...)` holds only where the command would exit with 0."""
        return self.exit_status == 0

    @property
    def checked(self) -> list[RequirementReport]:
        return [checked for file in self.files for checked in file.checked]

    @property
    def errors(self) -> list[str]:
        """Unusable input and faults of the machine, each message once."""
        mismatches = (outcome.error for checked in self.checked for outcome in checked.outcomes if outcome.error)
        unreadable = (each.message for file in self.files for each in file.unread)
        return list(dict.fromkeys([*self.failures, *unreadable, *mismatches]))

    @property
    def has_checked_nothing(self) -> bool:
        return any(file.has_logs for file in self.files) and not any(checked.verdict for checked in self.checked)

    @property
    def exit_status(self) -> int:
        if self.errors:
            return 2
        verdicts = {checked.verdict for checked in self.checked}
        if "fail" in verdicts or any(has_error(file.diagnostics) for file in self.files):
            return 1
        return 3 if self.shortfalls() or verdicts & {"inconclusive", "untriggered"} else 0

    def shortfalls(self) -> list[str]:
        """The reasons for status 3, other than verdicts."""
        waiting: dict[str, list[str]] = {}
        for file in self.files if self.options.is_strict else ():
            for each in file.requirements:
                if (state := state_of(file.document, each)) not in SETTLED:
                    waiting.setdefault(STATE_WORDS[state].capitalize(), []).append(each.id)
        lines = [f"{words}: {listed(ids, _MOST_NAMED)}." for words, ids in waiting.items()]
        return [NOTHING_CHECKED, *lines] if self.has_checked_nothing else lines

    def results(self) -> Iterator[tuple[FileReport, RequirementReport, Outcome]]:
        return ((file, each, outcome) for file in self.files for each in file.checked for outcome in each.outcomes)

    def summary(self) -> str:
        """Such as "4 requirements on 3 traces: 1 fail, 2 pass, 1 without a formula." """
        if self.failures and not self.files:
            return "Nothing was checked."
        verdicts = [checked.verdict for checked in self.checked]
        traces = {outcome.trace: outcome.counts for _, _, outcome in self.results()}
        counts = {
            "not checked on any trace": verdicts.count(None) if traces else 0,
            "with a formula and no trace to check it on": 0 if traces else len(verdicts),
            "with an error in the formula": sum(len(file.invalid) for file in self.files),
            "without a formula": sum(len(file.without_formula) for file in self.files),
            "verified another way": sum(len(file.verified_otherwise) for file in self.files),
        }
        parts = [tally([verdict for verdict in verdicts if verdict])]
        parts += [f"{count} {what}" for what, count in counts.items() if count]
        subject = _counted(sum(len(file.requirements) for file in self.files), "requirement")
        if traces:
            subject += f" on {_counted(len(traces), 'trace')}"
        if bad := list(traces.values()).count(False):
            subject += f" ({bad} marked bad, which {'does' if bad == 1 else 'do'} not count)"
        return f"{subject}: {', '.join(filter(None, parts)) or 'nothing to check'}."


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
