"""Finds the JavaScript beside Python that no server runs. Any that is in doubt is scanned."""

import json
import re
from collections.abc import Collection
from functools import cache
from posixpath import dirname
from typing import Literal

from portlint.model.servers import PUBLIC_VARIABLE, SERVER_MODULE
from portlint.project.tree import Tree, join

_Package = Literal["program", "front end", "bundled"] | None

_SERVERS = (
    r"express|fastify|koa|hono|elysia|restify|next|@nestjs/core|@hapi/hapi|@adonisjs/core"
    r"|@astrojs/node|@(?:remix-run|react-router)/(?:node|serve|express)"
)
_BUILDS_A_SERVER = (
    r"nuxt|@sveltejs/adapter-(?!static).*|@.*[/-](?:start|ssr)|.*qwik-city|vike|vinxi|waku"
    r"|nitro(?:pack)?|@(?:analogjs|redwoodjs)/.*"
)
_BUNDLERS = (
    r"vite|webpack|parcel|rollup|esbuild|gulp|grunt|browserify|react-scripts|expo|tailwindcss|sass"
    r"|@angular/cli|@vue/cli-service|@docusaurus/core"
)
_INTERFACES = r"react-dom|react-native|preact|vue|svelte|solid-js|lit|@angular/core"
_RUNS_NODE = r"\b(?:node|nodemon|tsx|ts-node|bun|deno|pm2(?:-runtime)?) |\bnext start\b"

_TOOL_SETTINGS = (
    r"(?i)(?:^|/)(?:\.\w+rc|gulpfile|gruntfile|(?:webpack|vite|vitest|rollup|esbuild|tailwind"
    r"|postcss|babel|eslint|prettier|stylelint|commitlint|jest|karma|playwright|cypress|svelte"
    r"|vue|craco|docusaurus)\.[\w.-]+)\.[cm]?[jt]s$"
)
_HANDED_OUT = r"(?:^|/)(?:static|staticfiles|public|assets|templates|www)/"
_SERVER_NAME = r"(?:^|[/.+])server[./]"
# Only a statement at the margin counts: a library that runs anywhere requires `fs` in a branch.
_IMPORTS_A_SERVER = (
    r"""\A#!|["']use server["']|^(?=import|const|let|var|require|\})[^\n"']*"""
    rf"""(?:from|import|require\()\s*["']{SERVER_MODULE}["']"""
)
_USES_A_PROCESS = (
    rf"process\.(?:env\b(?!\.(?:{PUBLIC_VARIABLE})\b)|argv|exit|on\b)|\b(?:Deno|Bun)\.[a-z]"
)
# A server's code can have a `window` or a `document` of its own, so only these members count.
_USES_A_PAGE = (
    r"\bdocument\.(?:querySelector|getElement|createElement|addEventListener|body\.append|cookie)"
    r"|\bwindow\.(?:location|history|navigator|addEventListener|onload|(?:local|session)Storage"
    r"|inner(?:Width|Height)|matchMedia|scroll)|\bjQuery\b|\$\((?:document|window|function)"
)
# With no bundler, a page cannot import a package by its name.
_IMPORTS_A_PACKAGE = r"""\b(?:from|import|require)\s*\(?\s*["'](?!https?:)[\w@]"""


def browser_files(tree: Tree, base: str, paths: Collection[str]) -> set[str]:
    """Those of `paths`, which are relative to `base`, that only a browser or a bundler runs."""

    @cache
    def package_of(folder: str) -> _Package:
        above = package_of(dirname(folder)) if folder else None
        if above == "program":
            return above
        own = _package(tree, join(base, folder), is_root=not folder)
        return (above or own) if own == "bundled" else (own or above)

    packages = {path: package_of(dirname(path)) for path in paths}
    doubtful = [path for path in paths if packages[path] != "program"]
    tree.preload(join(base, path) for path in doubtful)
    return {
        path
        for path in doubtful
        if _is_for_a_browser(path, _text(tree, join(base, path)), packages[path])
    }


def _text(tree: Tree, path: str) -> str:
    try:
        return tree.read(path).decode("utf-8-sig", "replace")
    except OSError:
        return ""  # Its path alone decides. If it is scanned, the analysis reports it.


def _is_for_a_browser(path: str, text: str, package: _Package) -> bool:
    if re.search(_TOOL_SETTINGS, path):
        return True
    if re.search(_IMPORTS_A_SERVER, text, re.MULTILINE):
        return False
    if re.search(_HANDED_OUT, path):
        return True
    if re.search(_SERVER_NAME, path) or re.search(_USES_A_PROCESS, text):
        return False
    if package is None and re.search(_IMPORTS_A_PACKAGE, text):
        return False
    return package == "front end" or re.search(_USES_A_PAGE, text) is not None


def _package(tree: Tree, folder: str, *, is_root: bool) -> _Package:
    """Below the root, `main` and `start` are as often a bundler's, so they need more evidence."""
    manifest = join(folder, "package.json")
    if not tree.exists(manifest):
        return None
    try:
        package = json.loads(tree.read(manifest))
        scripts, needs = package.get("scripts", {}), package.get("dependencies", {})
        tools = [*needs, *package.get("devDependencies", ()), *" ".join(scripts.values()).split()]
        serves = _names(_SERVERS, needs) or _names(_BUILDS_A_SERVER, tools)
        has_entry = "main" in package or "bin" in package or "start" in scripts
        has_entry |= any(re.match(_RUNS_NODE, scripts.get(name, "")) for name in ("dev", "serve"))
        is_bundled = _names(_BUNDLERS, tools)
        is_started = re.search(_RUNS_NODE, scripts.get("start", ""))
        if serves or is_started or (has_entry and (is_root or not is_bundled)):
            return "program"
        if not is_bundled:
            return None
        return "front end" if _names(_INTERFACES, tools) else "bundled"
    except (OSError, ValueError, TypeError, AttributeError, RecursionError):
        return "program"  # when the manifest cannot say, scanning too much is the safe mistake


def _names(pattern: str, tools: Collection[str]) -> bool:
    return any(re.fullmatch(pattern, each) for each in tools)
