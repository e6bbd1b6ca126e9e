"""The server's start and end, and its settings in between."""

from dataclasses import replace

from lsprotocol import types

from stlsmith.lsp.server import Server
from stlsmith.lsp.settings import Settings
from stlsmith.lsp.wire import from_json


def register(server: Server) -> None:
    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        with server.reporting_errors():
            # Lua has one empty table, which Neovim sends as a list.
            server.settings = from_json(params.initialization_options or None, Settings)

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def change(params: types.DidChangeConfigurationParams) -> None:
        if not isinstance(params.settings, dict) or "stlsmith" not in params.settings:
            return
        with server.reporting_errors():
            settings = from_json(params.settings["stlsmith"] or None, Settings)
            settings = replace(settings, client_commands=server.settings.client_commands)
            if settings != server.settings:
                server.settings = settings
                server.shown_errors.clear()
                server.files.restart_all()

    @server.feature(types.SHUTDOWN)
    async def shut_down(_: None) -> None:
        await server.files.stop_all()
        await server.checker.close()
        await server.translator.close()
