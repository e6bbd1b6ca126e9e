"""Which verdicts differ from those in the JSON of an earlier check."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from pathlib import Path, PurePosixPath
from typing import TypeAlias

from stlsmith.charsets import decode
from stlsmith.checking.outcomes import WORST_FIRST
from stlsmith.checking.verdicts import Change, Report
from stlsmith.errors import InputError

# By file and ID, and then by trace: the verdict, on logs that count.
Verdicts: TypeAlias = dict[tuple[str, str], dict[str, str]]


def read_baseline(path: Path) -> Verdicts:
    try:
        results = json.loads(decode(path.read_bytes()).text.removeprefix("\ufeff"))["results"]
        counted = (each for each in results if each.get("label") != "bad" or each["verdict"] == "error")
        return _verdicts((each.get("file", ""), each["id"], each["trace"], each["verdict"]) for each in counted)
    except OSError as failure:
        raise InputError(f"Cannot read {path}: {failure.strerror}.") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{path} is not the output of 'stlsmith check --json'. If this run's output goes to the same file, "
            "the shell has emptied it: give that another name."
        ) from None


def changes_since(baseline: Verdicts, report: Report, ids: Collection[str]) -> list[Change]:
    """On each log that both checks read, and else for the requirement as a whole, since logs may be new each night."""
    results = ((file.name, each.requirement.id, outcome) for file, each, outcome in report.results() if outcome.counts)
    now = _verdicts((file, id, outcome.trace, outcome.verdict) for file, id, outcome in results)
    names = _todays_names({file for file, _ in baseline}, [file.name for file in report.files])
    old = {(names.get(file, file), id): own for (file, id), own in baseline.items() if not ids or id in ids}
    changes = []
    for key in now | old:
        before, after = old.get(key, {}), now.get(key, {})
        own = [Change(*key, log, before[log], after[log]) for log in after if before.get(log, after[log]) != after[log]]
        whole = Change(*key, None, _worst(before.values()), _worst(after.values()))
        if whole.before != whole.after and not any(each[3:] == whole[3:] for each in own):
            own.insert(0, whole)
        changes += own
    return sorted(changes, key=lambda each: (*WORST_FIRST, None).index(each.after))


def change_text(change: Change, with_file: bool) -> str:
    subject = f"{change.file}: " * with_file + change.id + (f" on {change.trace}" if change.trace else "")
    return f"{subject}: {change.before or 'not checked'} -> {change.after or 'not checked'}"


def _verdicts(results: Iterable[tuple[str, str, str, str]]) -> Verdicts:
    found: Verdicts = {}
    for file, id, trace, verdict in results:
        own = found.setdefault((str(file), str(id)), {})
        own[trace] = min(own.get(trace, verdict), verdict, key=WORST_FIRST.index)
    return found


def _worst(verdicts: Iterable[str]) -> str | None:
    return min(verdicts, key=WORST_FIRST.index, default=None)


def _todays_names(old: set[str], new: list[str]) -> dict[str, str]:
    """The earlier check may have run in another folder."""
    if len(old) == len(new) == 1:
        return dict.fromkeys(old, new[0])
    alike = {file: [each for each in new if PurePosixPath(each).name == PurePosixPath(file).name] for file in old}
    return {file: own[0] for file, own in alike.items() if len(own) == 1 and own[0] not in old}
