"""An editor for the tests: a pytest-lsp client of the real server process."""

import asyncio
import re
import sys

import pytest_lsp
from lsprotocol import types

CONTRACT = "runtime.contract.json"
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]*$")


class Editor:
    """Whatever it reads waits for the server to have checked all that was sent before."""

    def __init__(self, folder):
        self.folder = folder
        self.texts = {}
        self.published = []
        self._version = 0
        self.client = pytest_lsp.LanguageClient()
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(self._listener("published"))
        self.client.feature(types.CLIENT_REGISTER_CAPABILITY)(self._listener("registered"))
        self.client.feature(types.WINDOW_LOG_MESSAGE)(self._listener("logged"))
        self.client.feature(types.WINDOW_SHOW_MESSAGE)(self._listener("shown"))

    def _listener(self, name):
        setattr(self, name, [])
        return lambda params: getattr(self, name).append(params)

    async def start(self, like="visual-studio-code", **options):
        await self.client.start_io(sys.executable, "-m", "portlint", "server", cwd=self.folder)
        folders = [types.WorkspaceFolder(self.folder.as_uri(), self.folder.name)]
        return await self.client.initialize_session(
            types.InitializeParams(
                pytest_lsp.client_capabilities(like),
                workspace_folders=folders,
                initialization_options=options,
            )
        )

    async def stop(self):
        await asyncio.wait_for(self.client.shutdown_session(), 30)
        await self.client.stop()

    def uri(self, name):
        return (self.folder / name).as_uri()

    def name(self, uri):
        return uri.removeprefix(f"{self.folder.as_uri()}/")

    def text(self, name):
        return self.texts[name] if name in self.texts else self._saved(name)

    def _saved(self, name):
        path = self.folder / name
        return path.read_bytes().decode(errors="replace") if path.exists() else ""

    def type(self, name, text):
        """Gives a file this text without saving it, and opens it first if need be."""
        self._version += 2
        if name not in self.texts:
            item = types.TextDocumentItem(self.uri(name), "", self._version - 1, self._saved(name))
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[name] = text
        document = types.VersionedTextDocumentIdentifier(self._version, self.uri(name))
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def replace(self, name, old, new):
        assert old in self.text(name)
        self.type(name, self.text(name).replace(old, new))

    def close(self, name):
        del self.texts[name]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self._id(name)))

    def notice(self, *names):
        """Tells the server of changes on disk."""
        events = [types.FileEvent(self.uri(name), types.FileChangeType.Changed) for name in names]
        self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams(events))

    async def diagnostics(self):
        """By file, as they stand."""
        params = types.HoverParams(self._id("nothing"), types.Position(0, 0))
        await self.client.text_document_hover_async(params)
        latest = {self.name(each.uri): each.diagnostics for each in self.published}
        return {name: list(items) for name, items in latest.items() if items}

    async def problems(self):
        """Each as `file:line rule`."""
        return sorted(
            f"{name}:{item.range.start.line + 1} {item.code}"
            for name, items in (await self.diagnostics()).items()
            for item in items
        )

    async def actions(self, name, word, only=None):
        place = self.position(name, word)
        context = types.CodeActionContext([], only)
        params = types.CodeActionParams(self._id(name), types.Range(place, place), context)
        return {a.title: a for a in await self.client.text_document_code_action_async(params)}

    async def fix(self, name, word, title):
        """Applies the one action on a word whose title starts so."""
        actions = await self.actions(name, word)
        (action,) = (each for key, each in actions.items() if key.startswith(title))
        (change,) = action.edit.document_changes
        self.type(self.name(change.text_document.uri), self.edited(change))

    def edited(self, change):
        """A file's text with these edits."""
        target = self.name(change.text_document.uri)
        text = self.text(target)
        spans = [(*self._offsets(target, each.range), each.new_text) for each in change.edits]
        for start, end, new in reversed(spans):
            text = text[:start] + new + text[end:]
        return text

    async def hover(self, name, word):
        params = types.HoverParams(self._id(name), self.position(name, word))
        answer = await self.client.text_document_hover_async(params)
        return answer and answer.contents.value

    async def go(self, way, name, word):
        """The places that `definition`, `declaration` or `references` gives, with their text."""
        extra = {"context": types.ReferenceContext(False)} if way == "references" else {}
        params = getattr(types, f"{way.title().removesuffix('s')}Params")(
            text_document=self._id(name), position=self.position(name, word), **extra
        )
        places = await getattr(self.client, f"text_document_{way}_async")(params)
        return [(self.name(p.uri), self.quote(self.name(p.uri), p.range)) for p in places]

    def position(self, name, word):
        *above, line = re.split(r"\r\n|\r|\n", self.text(name)[: self.text(name).index(word)])
        return types.Position(len(above), len(line.encode("utf-16-le")) // 2)

    def quote(self, name, where):
        return self.text(name)[slice(*self._offsets(name, where))]

    def _offsets(self, name, where):
        lines = _LINE.findall(self.text(name))
        for place in (where.start, where.end):
            start = lines[place.line].encode("utf-16-le")[: 2 * place.character]
            yield sum(map(len, lines[: place.line])) + len(start.decode("utf-16-le"))

    def _id(self, name):
        return types.TextDocumentIdentifier(self.uri(name))
