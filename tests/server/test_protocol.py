"""A real server over real pipes, through pytest-lsp, which also holds our JSON to the protocol's types."""

import shutil

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient

from stlsmith.translator import SHIPPED_MODEL
from tests.support.paths import STLSMITH

TEXT = """\
signal speed: real
signal mode: {OFF, ON}

R-1: The speed shall never exceed 130.

R-2: The speed shall stay below 50.
  stl:   always(speed<60)

R-3: The display shall update quickly.

  stl: always(sped < 1)
"""


@pytest_lsp.fixture(config=ClientServerConfig(server_command=[STLSMITH, "serve"]))
async def client(lsp_client: LanguageClient):
    yield
    await lsp_client.shutdown_session()


async def start(client, path, options=None):
    capabilities = types.ClientCapabilities(
        text_document=types.TextDocumentClientCapabilities(
            completion=types.CompletionClientCapabilities(
                completion_item=types.ClientCompletionItemOptions(documentation_format=[types.MarkupKind.Markdown])
            )
        )
    )
    await client.initialize_session(types.InitializeParams(capabilities, initialization_options=options))
    client.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem(path.as_uri(), "stlsmith", 1, TEXT))
    )
    return types.TextDocumentIdentifier(path.as_uri())


async def diagnostics_with(client, file, codes):
    while not codes <= {found.code for found in client.diagnostics.get(file.uri, ())}:
        await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    return {found.code: found for found in client.diagnostics[file.uri]}


async def actions_at(client, file, where):
    params = types.CodeActionParams(file, where, types.CodeActionContext([]))
    actions = await client.text_document_code_action_async(params)
    return {action.title: action.edit.document_changes[0].edits[0].new_text for action in actions if action.edit}


async def ghost_text(client, file):
    context = types.InlineCompletionContext(types.InlineCompletionTriggerKind.Automatic)
    items = await client.text_document_inline_completion_async(
        types.InlineCompletionParams(context, file, types.Position(3, 38))
    )
    return [item.insert_text for item in items]


async def hover(client, file, line, character):
    found = await client.text_document_hover_async(types.HoverParams(file, types.Position(line, character)))
    return found and found.contents.value


async def test_language_features(client, tmp_path):
    file = await start(client, tmp_path / "é b.req")
    unknown = (await diagnostics_with(client, file, {"unknown-signal"}))["unknown-signal"]
    assert str(unknown.range) == "10:14-10:18"
    assert (await actions_at(client, file, unknown.range))["Change to 'speed'"] == "speed"
    assert "speed is less than 60" in await hover(client, file, 6, 10)

    on_speed = types.Position(6, 18)
    completions = await client.text_document_completion_async(types.CompletionParams(file, on_speed))
    assert completions.items[0].label == "speed"
    (definition,) = await client.text_document_definition_async(types.DefinitionParams(file, on_speed))
    assert (definition.uri, str(definition.range)) == (file.uri, "0:7-0:12")
    renaming = await client.text_document_rename_async(types.RenameParams(file, on_speed, "v"))
    assert [str(edit.range) for edit in renaming.document_changes[0].edits] == ["0:7-0:12", "6:16-6:21"]
    symbols = await client.text_document_document_symbol_async(types.DocumentSymbolParams(file))
    assert [symbol.name for symbol in symbols][:4] == ["speed", "mode", "R-1", "R-2"]
    options = types.FormattingOptions(2, True)
    (edit,) = await client.text_document_formatting_async(types.DocumentFormattingParams(file, options))
    assert "  stl: always(speed < 60)\n" in edit.new_text
    tokens = await client.text_document_semantic_tokens_full_async(types.SemanticTokensParams(file))
    assert [tokens.data[at : at + 3] for at in (0, 5, 10)] == [(0, 0, 6), (0, 7, 5), (1, 0, 6)]


async def test_signature_help_and_swaps(client, tmp_path):
    file = await start(client, tmp_path / "a.req")
    change = types.TextDocumentContentChangeWholeDocument("  stl: always(at(a, x) > 1 -> b)")
    version = types.VersionedTextDocumentIdentifier(2, file.uri)
    client.text_document_did_change(types.DidChangeTextDocumentParams(version, [change]))
    inside = types.Position(0, 20)
    found = await client.text_document_signature_help_async(types.SignatureHelpParams(file, inside))
    assert tuple(found.signatures[0].parameters[found.active_parameter].label) == (6, 7)
    assert "always(at(a, x) > 1 -> next(b))" in (await actions_at(client, file, types.Range(inside, inside))).values()


async def test_the_translator_reaches_every_kind_of_editor(client, tmp_path):
    file = await start(client, tmp_path / "a.req")
    line, end = "\n  stl: always(speed <= 130)", types.Position(3, 38)
    assert (await ghost_text(client, file))[0] == line
    completions = await client.text_document_completion_async(types.CompletionParams(file, end))
    assert completions.items[0].text_edit.new_text == line
    assert (await actions_at(client, file, types.Range(end, end)))["Insert formula: always(speed <= 130)"] == line
    assert "always(speed <= 130)" in await hover(client, file, 3, 12)

    found = await diagnostics_with(client, file, {"drift", "vague"})
    assert "quickly" in found["vague"].message
    mends = await actions_at(client, file, found["drift"].range)
    assert mends["Change 60 to 50 in the formula"] == "50" and "always(speed < 50)" in mends.values()

    client.workspace_did_change_configuration(types.DidChangeConfigurationParams({"stlsmith": {"ghostText": False}}))
    assert await ghost_text(client, file) == []


@pytest.mark.parametrize("damage", ["cut short", "missing"])
async def test_all_else_works_with_a_damaged_model(client, tmp_path, damage):
    model = tmp_path / "model"
    if damage == "cut short":
        shutil.copytree(SHIPPED_MODEL, model)
        for network in model.glob("*.onnx"):
            network.write_bytes(network.read_bytes()[:1000])
    file = await start(client, tmp_path / "a.req", {"modelPath": str(model)})
    assert await ghost_text(client, file) == []
    assert await hover(client, file, 3, 12) is None
    found = await diagnostics_with(client, file, {"drift", "unknown-signal"})
    assert "Change to 'speed'" in await actions_at(client, file, found["unknown-signal"].range)
    assert "speed is less than 60" in await hover(client, file, 6, 10)
    (message,) = client.messages
    assert str(model) in message.message and "Traceback" not in message.message
