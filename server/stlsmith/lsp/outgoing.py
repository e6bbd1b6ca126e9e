"""Editor results as the protocol's JSON.

These come by the thousand after a keystroke, so they skip lsprotocol's classes, which take several times as long.
"""

from stlsmith.editor.offers import Action, Command, Lens
from stlsmith.logic.diagnostic import Diagnostic
from stlsmith.lsp.snapshot import Snapshot
from stlsmith.lsp.wire import Json
from stlsmith.spec import Requirement

# Our hints go out as "information": the protocol's own hints are three faint dots, and stay out of the problem list.
_SEVERITIES = {"error": 1, "warning": 2, "hint": 3}


def diagnostic(snapshot: Snapshot, found: Diagnostic) -> Json:
    return {
        "range": snapshot.range(found.span),
        "severity": _SEVERITIES[found.severity],
        "code": found.code,
        "source": "stlsmith",
        "message": found.message,
    }


def action(snapshot: Snapshot, offered: Action, mends: Diagnostic | None = None) -> Json:
    result: Json = {"title": offered.title, "kind": offered.kind, "isPreferred": offered.preferred}
    if mends:
        result["diagnostics"] = [diagnostic(snapshot, mends)]
    if offered.edits:
        result["edit"] = snapshot.workspace_edit(offered.edits)
    if offered.command:
        result["command"] = _command(snapshot, offered.title, offered.command)
    return result


def lens(snapshot: Snapshot, requirement: Requirement, shown: Lens, name: str | None) -> Json:
    title, tooltip = shown
    command = _command(snapshot, title, Command(name, snapshot.document.reference(requirement)) if name else None)
    if tooltip:
        command["tooltip"] = tooltip
    return {"range": snapshot.range(requirement.span), "command": command}


def markdown(text: str) -> Json:
    return {"kind": "markdown", "value": text}


def _command(snapshot: Snapshot, title: str, command: Command | None) -> Json:
    if command is None:
        return {"title": title, "command": ""}
    return {"title": title, "command": command.name, "arguments": [{"uri": snapshot.uri, **command.argument}]}
