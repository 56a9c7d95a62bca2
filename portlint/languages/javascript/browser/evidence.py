"""What one file says about where it runs, by its name, its imports and its framework."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from posixpath import dirname

from portlint.ir.outline import Outline
from portlint.languages.javascript.manifests import ManifestReader
from portlint.model.servers import SERVER_MODULE, SERVER_PACKAGES

_REMIX = {"@remix-run/dev", "@remix-run/react", "@react-router/dev", "remix", "remix-serve"}
_REMIX |= {"@react-router/node", "@react-router/serve", "react-router-serve"}
_FRAMEWORKS = {"next", "nuxt", "@sveltejs/kit", "astro", *_REMIX}

# The names that each framework keeps for the browser. Anywhere else, `billing.client.ts` is
# just the client of some API.
_CLIENT_NAMES = (
    (_REMIX, re.compile(r"(?:^|/)app/(?:.*\.client\.\w+$|(?:.*/)?\.client/)")),
    ({"nuxt"}, re.compile(r"(?:^|/)(?:plugins|components|pages)/.*\.client\.\w+$")),
    ({"@sveltejs/kit"}, re.compile(r"(?:^|/)hooks\.client\.\w+$")),
    ({"next"}, re.compile(r"(?:^|/)instrumentation-client\.\w+$")),
)
_USE_CLIENT = re.compile(
    rb"""(?:\s|\xef\xbb\xbf|//[^\n]*|/\*.*?\*/)*+["']use client["']""", re.DOTALL
)
_USE_SERVER = re.compile(rb"""["']use server["']""")
_SERVER_MODULE = re.compile(SERVER_MODULE)
_SERVER_PACKAGE = re.compile(rf"(?:{SERVER_PACKAGES})(?:/.*)?")
_SERVER_FUNCTION = re.compile(r"server(?![a-z]).*|[a-z]\w*Server(?![a-z]).*")
"""`server$`, `createServerFn`: how frameworks mark the part of a file that a server runs."""
_SERVER_NAME = re.compile(r"(?:^|[/.+])server\.\w+$|(?:^|/)\.server/|\.astro$")
_UI_MODULE = re.compile(r"(?:react|preact|vue|svelte|solid-js|lit|@angular/core)(?:/.*)?")
_MOUNTS = {
    *(("react-dom", "render"), ("react-dom/client", "default"), ("react-dom/client", "createRoot")),
    *(("vue", "createApp"), ("svelte", "mount"), ("solid-js/web", "render")),
}
_HYDRATES = re.compile(rb"\bhydrate(?:Root)?\b")
_CLIENT_FOLDER = re.compile(r"(?:^|/)(?:client|frontend|browser)/")
_PUBLIC_FOLDER = re.compile(r"(?:^|/)(?:public|static|assets|www)/")


class Evidence:
    def __init__(
        self, path: str, outline: Outline, manifests: ManifestReader, read: Callable[[str], bytes]
    ) -> None:
        self._path = path
        self._read = read
        self._outline = outline
        self._tools = manifests.tools(dirname(path))
        self.imports = [each for unit in outline.units for each in unit.imports if each.loads]
        self.modules = {each.module for each in self.imports}

    def _uses(self, *names: str) -> bool:
        """Whether it mentions one of these globals."""
        own = self._outline.units[0].binds
        return any(name in self._outline.mentions and name not in own for name in names)

    def _is_under(self, folder: str) -> bool:
        return f"/{folder}/" in f"/{self._path}"

    @cached_property
    def is_server(self) -> bool:
        """Whether the file shows a sign that a server runs all or part of it."""
        from_packages = (each for each in self.imports if not each.module.startswith("."))
        return bool(
            _SERVER_NAME.search(self._path)
            or any(map(_SERVER_MODULE.fullmatch, self.modules))
            or any(_SERVER_FUNCTION.fullmatch(each.member or "") for each in from_packages)
            or self._uses("Bun", "Deno")
            or _USE_SERVER.search(self._read(self._path))
        )

    @property
    def listens(self) -> bool:
        return any(map(_SERVER_PACKAGE.fullmatch, self.modules))

    @property
    def is_client_only(self) -> bool:
        """Whether its framework never runs it on the server, even if server code imports it."""
        names = (name for tools, name in _CLIENT_NAMES if self._tools & tools)
        is_kept = any(name.search(self._path) for name in names) or self._is_in_single_page_app
        return is_kept and not self.is_server

    @property
    def _is_in_single_page_app(self) -> bool:
        """React Router with `ssr: false` builds files for a browser, and no server."""
        folder, is_in_app, _ = f"/{self._path}".partition("/app/")
        for suffix in ("ts", "js") if is_in_app and self._tools & _REMIX else ():
            with suppress(OSError):
                config = self._read(f"{folder}/react-router.config.{suffix}".lstrip("/"))
                return re.search(rb"(?m)^\s*ssr: *false\b", config) is not None
        return False

    @property
    def is_client_component(self) -> bool:
        """Whether it is a `"use client"` file, which renders on the server and in the browser."""
        has_boundaries = self._tools & {"next", *_REMIX}
        return bool(
            has_boundaries and _USE_CLIENT.match(self._read(self._path)) and not self.is_server
        )

    @property
    def is_component(self) -> bool:
        return self._path.endswith((".vue", ".svelte"))

    @property
    def is_page(self) -> bool:
        """Whether it is a framework's page, which may mix server data loading with browser UI."""
        if _SERVER_NAME.search(self._path):
            return False
        if self.is_component:
            return bool(self._tools & _FRAMEWORKS) and not self.is_server
        if "export:default" not in self._outline.units[0].binds:
            return False
        if "next" in self._tools:
            return self._is_under("pages") and not (
                self._is_under("pages/api") or self._is_under("app")
            )
        is_route = re.search(r"(?:^|/)app/(?:root\.|(?:.*/)?routes/)", self._path)
        return bool(self._tools & _REMIX and is_route)

    @property
    def mounts_an_app(self) -> bool:
        """Whether it starts a browser app. Hydrating does not count: a server rendered that app."""
        mounts = any((each.module, each.member) in _MOUNTS for each in self.imports)
        return mounts and not _HYDRATES.search(self._read(self._path))

    @property
    def is_ui(self) -> bool:
        """Whether it holds UI code. That alone proves little, since a server may render UI too."""
        return (
            self._path.endswith((".jsx", ".tsx", ".vue", ".svelte"))
            or any(map(_UI_MODULE.fullmatch, self.modules))
            or self._uses("document", "localStorage")
        )

    @property
    def is_page_script(self) -> bool:
        """Whether it is in a static folder, such as `public/`, and uses browser globals."""
        return bool(_PUBLIC_FOLDER.search(self._path)) and self._uses("document", "localStorage")

    def may_belong_to(self, app: str) -> bool:
        """Whether the browser app that the file `app` mounts may load this file with no import."""
        if self._tools & _FRAMEWORKS:  # These load server files without an import too.
            return False
        exports = any(name.startswith("export:") for name in self._outline.units[0].binds)
        is_beside = dirname(app) and self._path.startswith(f"{dirname(app)}/")
        return bool(
            _CLIENT_FOLDER.search(self._path) or (is_beside and (exports or self.is_component))
        )
