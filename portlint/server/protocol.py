"""Speaks the Language Server Protocol."""

import asyncio
import logging
import traceback
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, BinaryIO, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidRequest
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.json_rpc import RPCMessage, RPCRequest

from portlint.model.errors import PortlintError
from portlint.model.records import Site
from portlint.server import actions, navigation
from portlint.server.diagnostics import Publisher
from portlint.server.places import Places
from portlint.server.project import Project
from portlint.server.result import Result
from portlint.server.worker import Worker
from portlint.server.workspace import Workspace, path_of
from portlint.version import VERSION

T = TypeVar("T")
_Point = (
    types.HoverParams | types.DefinitionParams | types.DeclarationParams | types.ReferenceParams
)


class _Protocol(LanguageServerProtocol):
    def handle_message(self, message: RPCMessage) -> None:
        """pygls drops a request that follows `shutdown`, and the editor would wait for ever."""
        if self._shutdown and isinstance(message, RPCRequest):
            error = JsonRpcInvalidRequest("the server has been shut down")
            self._send_response(message.id, error=error.to_response_error())
        else:
            super().handle_message(message)


class Server(LanguageServer):
    """Its `state` belongs to the worker's thread."""

    def __init__(self) -> None:
        # Whole texts, since pygls applies an increment wrongly after a form feed.
        super().__init__(
            "portlint", VERSION, types.TextDocumentSyncKind.Full, protocol_cls=_Protocol
        )
        self.state = Workspace(self.log_error)
        publisher = Publisher(self.state, self.places, self.text_document_publish_diagnostics)
        self.worker = Worker(self.state, publisher.publish, self.log_error)
        self.was_shut_down = False

    def places(self, project: Project) -> Places:
        return Places(self.state, project, self.workspace.position_codec)

    def folder_uris(self) -> list[str]:
        """Not the keys of `folders`, which are decoded already: `C%23` would lose its `#`."""
        return [folder.uri for folder in self.workspace.folders.values()]

    def log_error(self) -> None:
        message = f"internal error; this is a bug in portlint:\n{traceback.format_exc()}"
        self.window_log_message(types.LogMessageParams(types.MessageType.Error, message))

    def report_server_error(self, error: Exception, source: Any) -> None:
        self.window_log_message(types.LogMessageParams(types.MessageType.Error, str(error)))

    async def about_file(self, uri: str, question: Callable[[Places, str], Iterable[T]]) -> list[T]:
        """What each project has to say of a file, the nearest first."""

        def answers() -> Iterator[T]:
            if path := path_of(uri):
                for project in self.state.nearest_first(path):
                    if project.has_read(path):
                        yield from question(self.places(project), project.file(path))

        return await self.ask(lambda: list(answers()))

    async def ask(self, question: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self.worker.ask(question))


def serve(reader: BinaryIO, writer: BinaryIO) -> bool:
    """Serves one editor, and says whether it ended with a `shutdown`."""
    logging.getLogger("pygls").setLevel(logging.ERROR)  # it warns of every late cancellation
    server = Server()
    for method, (handler, options) in _FEATURES.items():
        server.feature(method, options)(handler)
    server.command(actions.INIT)(_init)
    try:
        server.start_io(reader, writer)
    finally:
        server.worker.close()
    return server.was_shut_down


def _initialize(ls: Server, params: types.InitializeParams) -> None:
    options = params.initialization_options
    ls.state.is_trusted = isinstance(options, dict) and options.get("trusted") is True


def _initialized(ls: Server, params: types.InitializedParams) -> None:
    abilities = ls.client_capabilities.workspace
    watching = abilities and abilities.did_change_watched_files
    if watching and watching.dynamic_registration:
        method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
        options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher("**/*")])
        registration = types.Registration("portlint", method, options)
        ls.client_register_capability(types.RegistrationParams([registration]))
    folders = ls.folder_uris() or list(filter(None, [ls.workspace.root_uri]))
    ls.worker.edit(partial(ls.state.set_folders, folders))


def _folders_changed(ls: Server, params: types.DidChangeWorkspaceFoldersParams) -> None:
    ls.worker.edit(partial(ls.state.set_folders, ls.folder_uris()))


def _shutdown(ls: Server, params: None) -> None:
    ls.was_shut_down = True


def _edited(
    ls: Server, params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams
) -> None:
    uri, version = params.text_document.uri, params.text_document.version
    text = ls.workspace.get_text_document(uri).source
    ls.worker.edit(partial(ls.state.set_text, uri, version, text))


def _closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.worker.look_at_disk([])
    ls.worker.edit(partial(ls.state.close_file, params.text_document.uri))


def _saved(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    ls.worker.look_at_disk([params.text_document.uri])


def _files_changed(ls: Server, params: types.DidChangeWatchedFilesParams) -> None:
    ls.worker.look_at_disk([each.uri for each in params.changes])


async def _code_actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    abilities = ls.client_capabilities.workspace
    editing = abilities and abilities.workspace_edit
    is_versioned = bool(editing and editing.document_changes)
    operations = (editing and editing.resource_operations) or ()
    can_create = is_versioned and types.ResourceOperationKind.Create in operations
    uri, only, found = params.text_document.uri, params.context.only, []
    lines = range(params.range.start.line + 1, params.range.end.line + 2)
    if not only or types.CodeActionKind.QuickFix in only:
        fixes = partial(
            actions.quick_fixes, lines=lines, is_versioned=is_versioned, can_create=can_create
        )
        found += await ls.about_file(uri, fixes)
    if (not only or types.CodeActionKind.Source in only) and (path := path_of(uri)):
        found += await ls.ask(lambda: list(actions.offer_of_contract(ls.state, path)))
    return list({each.title: each for each in found}.values())


async def _init(ls: Server, folder: str) -> None:
    try:
        path = await ls.ask(partial(actions.write_contract, ls.state, folder))
    except PortlintError as error:
        ls.window_show_message(types.ShowMessageParams(types.MessageType.Error, str(error)))
    else:
        ls.worker.look_at_disk([])
        ls.window_show_message(types.ShowMessageParams(types.MessageType.Info, f"Wrote {path}"))


async def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    def lines(places: Places, file: str) -> Iterable[str]:
        return navigation.hover(places.project.result, places.site(file, params.position))

    text = "\n".join(dict.fromkeys(await ls.about_file(params.text_document.uri, lines)))
    return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, text)) if text else None


async def _declaration(ls: Server, params: types.DeclarationParams) -> list[types.Location]:
    return await _locations(ls, params, navigation.entries_for)


async def _definition(ls: Server, params: types.DefinitionParams) -> list[types.Location]:
    """Only on a string: on a name, the language's own server must stay the one to answer."""
    return await _locations(ls, params, navigation.entries_for, Places.is_in_quotes)


async def _references(ls: Server, params: types.ReferenceParams) -> list[types.Location]:
    return await _locations(ls, params, navigation.sites_at)


async def _locations(
    ls: Server,
    params: _Point,
    find: Callable[[Result, Site], list[Site]],
    applies: Callable[[Places, Site], bool] = lambda places, point: True,
) -> list[types.Location]:
    def locations(places: Places, file: str) -> Iterable[types.Location]:
        point = places.site(file, params.position)
        sites = find(places.project.result, point) if applies(places, point) else ()
        return map(places.location, sites)

    return await ls.about_file(params.text_document.uri, locations)


_KINDS = [types.CodeActionKind.QuickFix, types.CodeActionKind.Source]
_FEATURES: dict[str, tuple[Callable[..., object], object]] = {
    types.INITIALIZE: (_initialize, None),
    types.INITIALIZED: (_initialized, None),
    types.SHUTDOWN: (_shutdown, None),
    types.TEXT_DOCUMENT_CODE_ACTION: (_code_actions, types.CodeActionOptions(_KINDS)),
    types.TEXT_DOCUMENT_DECLARATION: (_declaration, None),
    types.TEXT_DOCUMENT_DEFINITION: (_definition, None),
    types.TEXT_DOCUMENT_DID_CHANGE: (_edited, None),
    types.TEXT_DOCUMENT_DID_CLOSE: (_closed, None),
    types.TEXT_DOCUMENT_DID_OPEN: (_edited, None),
    types.TEXT_DOCUMENT_DID_SAVE: (_saved, None),
    types.TEXT_DOCUMENT_HOVER: (_hover, None),
    types.TEXT_DOCUMENT_REFERENCES: (_references, None),
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: (_files_changed, None),
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: (_folders_changed, None),
}
