"""Editor results in the protocol's types."""

from lsprotocol import types

from stlsmith.editor.results import Action, Command, Lens
from stlsmith.logic.diagnostic import Diagnostic
from stlsmith.lsp.snapshot import Snapshot
from stlsmith.lsp.wire import to_json

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    # The protocol's own hints are three faint dots, and stay out of the list of problems.
    "hint": types.DiagnosticSeverity.Information,
}


def diagnostic(snapshot: Snapshot, found: Diagnostic) -> types.Diagnostic:
    severity = _SEVERITIES[found.severity]
    return types.Diagnostic(snapshot.range(found.span), found.message, severity, found.code, source="stlsmith")


def action(snapshot: Snapshot, offered: Action, mends: Diagnostic | None = None) -> types.CodeAction:
    return types.CodeAction(
        title=offered.title,
        kind=types.CodeActionKind(offered.kind),
        diagnostics=[diagnostic(snapshot, mends)] if mends else None,
        is_preferred=offered.preferred or None,
        edit=snapshot.workspace_edit(offered.edits) if offered.edits else None,
        command=_command(snapshot, offered.title, offered.command) if offered.command else None,
    )


def lens(snapshot: Snapshot, shown: Lens) -> types.CodeLens:
    return types.CodeLens(snapshot.range(shown.span), _command(snapshot, shown.title, shown.command, shown.tooltip))


def markdown(text: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown, text)


def _command(snapshot: Snapshot, title: str, command: Command | None, tooltip: str | None = None) -> types.Command:
    arguments = [{"uri": snapshot.uri, **to_json(command.argument)}] if command else None
    return types.Command(title=title, command=command.name if command else "", tooltip=tooltip, arguments=arguments)
