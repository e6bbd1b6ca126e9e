"""Definition, references and rename, across the files that share a declaration."""

import asyncio

from lsprotocol import types

from stlsmith.editor.naming import navigation, rename
from stlsmith.editor.naming.occurrences import Symbol, occurrence_at, occurrences_of
from stlsmith.lsp.positions import Lines, path_of, uri_beside
from stlsmith.lsp.server import Server
from stlsmith.lsp.snapshot import Snapshot
from stlsmith.lsp.wire import Json
from stlsmith.workspace.job import Job


def register(server: Server) -> None:
    @server.standard(types.TEXT_DOCUMENT_DEFINITION)
    def definition(params: types.DefinitionParams) -> list[Json]:
        snapshot = server.snapshot(params.text_document.uri)
        return [
            {
                "uri": uri_beside(path, snapshot.document.path),
                "range": Lines(text, snapshot.encoding, is_from_disk=True).range(span),
            }
            if path
            else {"uri": snapshot.uri, "range": snapshot.range(span)}
            for path, text, span in navigation.definitions_at(snapshot.document, snapshot.offset(params.position))
        ]

    @server.standard(types.TEXT_DOCUMENT_REFERENCES)
    async def references(params: types.ReferenceParams) -> list[Json]:
        snapshot = await server.asked_about(params.text_document)
        if (chosen := occurrence_at(snapshot.document, snapshot.offset(params.position))) is None:
            return []
        return [
            {"uri": file.uri, "range": file.range(found.span)}
            for file in await _sharing(server, snapshot, chosen.symbol)
            for found in occurrences_of(file.document, chosen.symbol)
            if params.context.include_declaration or not found.is_declaration
        ]

    @server.standard(types.TEXT_DOCUMENT_PREPARE_RENAME)
    async def prepare_rename(params: types.PrepareRenameParams) -> Json:
        snapshot = await server.asked_about(params.text_document)
        chosen = rename.renameable_at(snapshot.document, snapshot.offset(params.position))
        return {"range": snapshot.range(chosen.span), "placeholder": chosen.symbol.name}

    @server.standard(types.TEXT_DOCUMENT_RENAME)
    async def rename_symbol(params: types.RenameParams) -> Json:
        snapshot = await server.asked_about(params.text_document)
        symbol = rename.renameable_at(snapshot.document, snapshot.offset(params.position)).symbol
        files = await _sharing(server, snapshot, symbol)
        edits = await asyncio.to_thread(rename.rename, [file.document for file in files], symbol, params.new_name)
        return {"documentChanges": [file.document_edit(own) for file, own in zip(files, edits, strict=True) if own]}


async def _sharing(server: Server, snapshot: Snapshot, symbol: Symbol) -> list[Snapshot]:
    """Looks at the open files, the included ones, and every .req file in the workspace or beside this one."""
    opened = [await server.files.settled(uri) for uri in list(server.files.snapshots) if uri != snapshot.uri]
    roots = [path_of(folder.uri) for folder in server.workspace.folders.values()] or [server.root]
    job = Job()

    def search() -> list[Snapshot]:
        open_paths = {file.document.path.resolve() for file in (snapshot, *opened) if file.document.path}
        closed = [
            server.files.closed(uri_beside(path, snapshot.document.path), text)
            for path, text in navigation.neighbours(snapshot.document, filter(None, roots), job)
            if path not in open_paths
        ]
        return [file for file in (*opened, *closed) if navigation.share(snapshot.document, file.document, symbol)]

    try:
        async with server.working("Looking through the requirement files"):
            others = await asyncio.to_thread(search)
    finally:
        job.stop.set()
    return [snapshot, *[file if file.document.is_settled else await server.files.reread(file) for file in others]]
