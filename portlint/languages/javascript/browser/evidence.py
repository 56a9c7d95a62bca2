"""What one file says about where it runs, by its name, its imports and its framework."""

import re
from collections.abc import Callable
from functools import cached_property
from posixpath import dirname

from portlint.ir.outline import Outline
from portlint.languages.javascript.manifests import Manifests

_REMIX = {"@remix-run/dev", "@remix-run/react", "@react-router/dev", "remix", "remix-serve"}
_REMIX |= {"@react-router/node", "@react-router/serve", "react-router-serve"}
_FRAMEWORKS = {"next", "nuxt", "@sveltejs/kit", "astro", *_REMIX}
_BUNDLERS = {"vite", "webpack", "parcel", "react-scripts", "@angular/cli", "@vue/cli-service"}

_DIRECTIVE = re.compile(
    rb"""(?:\s|\xef\xbb\xbf|//[^\n]*|/\*.*?\*/)*+["']use (client|server)["']""", re.DOTALL
)
_SERVER_MODULE = re.compile(
    r"(?:node:.*|bun:.*|fs|net|tls|dns|dgram|https?|http2|os|child_process|cluster|worker_threads"
    r"|server-only|express|fastify|koa|hono|@nestjs|@hapi|puppeteer|playwright|jsdom|dotenv"
    r"|react-dom/server|next/(?:server|headers)|@react-email|\$env/\w+/private)(?:/.*)?"
)
_UI_MODULE = re.compile(r"(?:react|preact|vue|svelte|solid-js|lit|@angular/core)(?:/.*)?")
_MOUNTS = {
    *(("react-dom", name) for name in ("render", "hydrate")),
    *(("react-dom/client", name) for name in ("default", "createRoot", "hydrateRoot")),
    *(("vue", "createApp"), ("svelte", "mount"), ("solid-js/web", "render")),
}
_SERVER_NAME = re.compile(r"(?:^|[/.+])server\.\w+$|(?:^|/)\.server/|\.astro$")
_CLIENT_NAME = re.compile(r"\.client\.\w+$|(?:^|/)\.client/")
_NEXT_CLIENT = re.compile(r"(?:^|/)instrumentation-client\.\w+$")
_SERVER_ENTRY = re.compile(
    r"(?:^|/)(?:api|server|backend|functions|workers?|jobs|scripts|bin)[/.]|\.config\.\w+$"
    r"|(?:^|/)(?:\+\w+|middleware|proxy|instrumentation)\.[jt]s$"
)
_BROWSER_FOLDER = re.compile(r"(?:^|/)(?:public|static|assets|client|frontend|browser|www)/")


class Evidence:
    def __init__(
        self, path: str, outline: Outline, manifests: Manifests, read: Callable[[str], bytes]
    ) -> None:
        self._path = path
        self._read = read
        self._outline = outline
        self._tools = manifests.tools(dirname(path))
        self.imports = [each for unit in outline.units for each in unit.imports if each.loads]
        self.modules = {each.module for each in self.imports}

    @cached_property
    def _directive(self) -> bytes | None:
        match = _DIRECTIVE.match(self._read(self._path))
        return match and match[1]

    def _uses(self, *names: str) -> bool:
        """Whether it mentions one of these globals."""
        own = self._outline.units[0].binds
        return any(name in self._outline.mentions and name not in own for name in names)

    def _is_under(self, folder: str) -> bool:
        return f"/{folder}/" in f"/{self._path}"

    @property
    def is_server(self) -> bool:
        """It cannot run in a browser."""
        return bool(
            self._directive == b"server"
            or _SERVER_NAME.search(self._path)
            or any(map(_SERVER_MODULE.fullmatch, self.modules))
            or self._uses("Bun", "Deno")
        )

    @property
    def is_client(self) -> bool:
        """Its framework keeps it for the browser, even where the server imports it."""
        # To Next.js, as to a plain server, `billing.client.ts` is just some API's client.
        is_named = self._tools & (_FRAMEWORKS - {"next"}) and _CLIENT_NAME.search(self._path)
        return bool(self._directive == b"client" or is_named or _NEXT_CLIENT.search(self._path))

    @property
    def is_component(self) -> bool:
        return self._path.endswith((".vue", ".svelte"))

    @property
    def is_page(self) -> bool:
        """Its framework loads data with one part of it, and draws a page with the rest."""
        if self.is_component:
            return bool(self._tools & _FRAMEWORKS)
        if "export:default" not in self._outline.units[0].binds:
            return False
        if "next" in self._tools:
            return self._is_under("pages") and not (
                self._is_under("pages/api") or self._is_under("app")
            )
        is_route = self._is_under("routes") or re.search(r"(?:^|/)app/root\.", self._path)
        return bool(self._tools & _REMIX and is_route)

    @property
    def mounts_an_app(self) -> bool:
        return any((each.module, each.member) in _MOUNTS for each in self.imports)

    @property
    def is_interface(self) -> bool:
        """It draws something, which a server may do too."""
        return (
            self._path.endswith((".jsx", ".tsx", ".vue", ".svelte"))
            or any(map(_UI_MODULE.fullmatch, self.modules))
            or self._uses("document", "localStorage")
        )

    @property
    def is_filed_as_client(self) -> bool:
        return _BROWSER_FOLDER.search(self._path) is not None

    @property
    def may_be_bundled(self) -> bool:
        """Though nothing imports it, a bundler or a `<script>` may load it, and no server does."""
        if _SERVER_ENTRY.search(self._path) or ("next" in self._tools and self._is_under("app")):
            return False
        return bool(self._tools & (_FRAMEWORKS | _BUNDLERS) or self.is_filed_as_client)
