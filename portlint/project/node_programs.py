"""Tells a Node program from a browser front end, by its package.json."""

import json
import re
from collections.abc import Callable
from functools import cache
from posixpath import dirname

from portlint.project.tree import Tree, join

_SERVERS = re.compile(
    r"express|fastify|koa|hono|elysia|restify|next|@nestjs/core|@hapi/hapi|@adonisjs/core"
    r"|@astrojs/node|@(?:remix-run|react-router)/(?:node|serve|express)"
)
_BUILDS_A_SERVER = re.compile(r"nuxt|@sveltejs/adapter-node")
_BUNDLERS = re.compile(
    r"vite|webpack|parcel|rollup|esbuild|gulp|grunt|browserify|react-scripts|expo|tailwindcss|sass"
    r"|@angular/cli|@vue/cli-service|@docusaurus/core"
)
_RUNS_NODE = re.compile(r"\b(?:node|nodemon|tsx|ts-node|bun|deno|pm2(?:-runtime)?) |\bnext start\b")


def in_node_program(tree: Tree, base: str) -> Callable[[str], bool]:
    """Gives a test of paths that are relative to `base`."""

    @cache
    def holds(folder: str) -> bool:
        if not folder:
            return _is_program(tree, base, is_root=True)
        return holds(dirname(folder)) or _is_program(tree, join(base, folder), is_root=False)

    return lambda path: holds(dirname(path))


def _is_program(tree: Tree, folder: str, *, is_root: bool) -> bool:
    """Below the root, `main` and `start` are as often a bundler's, so they need more evidence."""
    manifest = join(folder, "package.json")
    if not tree.exists(manifest):
        return False
    try:
        package = json.loads(tree.read(manifest))
        scripts, needs = package.get("scripts", {}), package.get("dependencies", {})
        tools = [*needs, *package.get("devDependencies", ()), *" ".join(scripts.values()).split()]
        serves = any(map(_SERVERS.fullmatch, needs)) or any(map(_BUILDS_A_SERVER.fullmatch, tools))
        if serves or _RUNS_NODE.search(scripts.get("start", "")):
            return True
        has_entry = "main" in package or "bin" in package or "start" in scripts
        has_entry |= any(_RUNS_NODE.match(scripts.get(name, "")) for name in ("dev", "serve"))
        return has_entry and (is_root or not any(map(_BUNDLERS.fullmatch, tools)))
    except (OSError, ValueError, TypeError, AttributeError, RecursionError):
        return True  # when the manifest cannot say, scanning too much is the safe mistake
