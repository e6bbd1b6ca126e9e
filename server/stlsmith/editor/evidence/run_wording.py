"""How the editor names and sums up the runs that a requirement was checked on."""

from stlsmith.checking.outcomes import Outcome, violations_text
from stlsmith.traces.log_files import display_name
from stlsmith.traces.sources import folder_of
from stlsmith.workspace.document import Document


def short_name(document: Document, outcome: Outcome) -> str:
    """A run's name, relative to the file as its `trace` lines are."""
    names = document.kept("folder")
    folder = names.get(None) or names.setdefault(None, display_name(folder_of(document.spec)) + "/")
    return " + ".join(part.removeprefix(folder) for part in outcome.trace.split(" + "))


def violations_summary(outcome: Outcome) -> str:
    """With the worst moment also by the log's own clock."""
    text = violations_text(outcome.result)
    own = outcome.start.text(outcome.result.worst_at) if text and outcome.result is not None else None
    return f"{text} ({own} in the log)" if own else text
