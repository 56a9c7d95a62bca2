"""How a JavaScript or TypeScript file imports a provider, and how a function is added to one."""

import re
import sys
from collections.abc import Collection, Iterator, Mapping
from posixpath import basename, dirname, join, relpath, splitext

from portlint.commands.fix import imports
from portlint.commands.fix.language import PURPOSE, Language, free_name
from portlint.commands.fix.wrappers import Template
from portlint.languages.editing import CallSite, ImportedName, ImportStatement, Source, Unsafe
from portlint.languages.javascript import frontend
from portlint.languages.javascript.browser.evidence import Evidence
from portlint.languages.javascript.editing import JavaScriptSource
from portlint.languages.javascript.manifests import upwards
from portlint.languages.javascript.semantics.modules import BUILT_IN, ModuleResolver
from portlint.model.suffixes import COMPONENT_SUFFIXES, JAVASCRIPT_SUFFIXES
from portlint.project import ProjectFolder

_TYPED = (".ts", ".tsx", ".mts", ".cts")
_BUNDLERS = {"next", "nuxt", "astro", "vite", "webpack", "parcel", "esbuild", "rollup"}
_BUNDLERS |= {"react", "preact", "vue", "svelte", "@angular/core"}
"""With none of these, no file of a package is taken to reach a browser."""
_LOADER = re.compile(
    r"export (?:async function|function|const) (?:loader|action|get(?:ServerSide|Static)Props)\b"
)
"""The exports that a framework removes from a page before a browser gets it."""


class JavaScript(Language):
    name, suffixes, front_end = "javascript", JAVASCRIPT_SUFFIXES, frontend

    def __init__(
        self, project: ProjectFolder, edited: Mapping[str, Source], providers: list[str]
    ) -> None:
        super().__init__(project, edited, providers)
        self._resolver = ModuleResolver(self.paths, project.read)
        self._manifests = self._resolver.manifests

    def parse(self, path: str, data: bytes) -> Source:
        if path.endswith(COMPONENT_SUFFIXES):
            raise Unsafe("a component's template may use its imports")
        return JavaScriptSource(path, data)

    def is_standard(self, call: CallSite) -> bool:
        return "#" not in call.name or call.name.startswith("node:")

    def new_provider(self, path: str, kind: str) -> Source:
        return self.parse(path, f"// The one place that {PURPOSE[kind]}.\n".encode())

    def with_function(self, provider: Source, template: Template, user: Source) -> Source:
        wrapper, is_esm = template.wrapper, self._is_esm(provider, user)
        style = provider if "return" in provider.text else user
        module = wrapper.call.name.partition("#")[0]
        callee = provider.spelling(wrapper.call.name) or wrapper.call.name
        if "#" in callee:
            if module.startswith("node:") and not self._needs_server(provider.path):
                self._require_server_importers(provider.path)
            local = free_name(provider, re.sub(r"^@.*/", "", module), "Module")
            provider = self._import(provider, module, local, sys.maxsize, user, is_esm)
            callee = f"{local}.{callee.partition('#')[2]}"
        if not is_esm and re.search(r"module\.exports *= *[^\s{]", provider.text):
            raise Unsafe(f"`{provider.path}` does not export a plain object")
        name, passed = free_name(provider, wrapper.name, "_"), ", ".join(wrapper.positional)
        typed = "(" + template.signature.partition("(")[2].replace("CALLEE", callee)
        signature = typed if provider.path.endswith(_TYPED) else f"({passed})"
        indent = (re.findall(r"(?m)^(\t| {2}(?: {2})?)[^\s*]", style.text) or ["  "])[0]
        if len(f"export function {name}{signature} {{") > 80:
            listed, _, result = signature[1:].rpartition(")")
            signature = f"(\n{indent}" + listed.replace(", ", f",\n{indent}") + f",\n){result}"
        end = _semicolon(style)
        function = f"function {name}{signature} {{\n{indent}return {callee}({passed}){end}\n}}"
        text = f"export {function}" if is_esm else f"module.exports.{name} = {function}{end}"
        return provider.appended(f"\n{text}\n")

    def module_name(self, source: Source, call: CallSite, provider: Source) -> str:
        path, target = source.path, provider.path
        own = self._first_party(path)
        if target.endswith(_TYPED) not in {each.endswith(_TYPED) for each in (path, *own.values())}:
            raise Unsafe(f"one of the file and `{target}` is TypeScript, and the other is not")
        for manifest in ("package.json", "tsconfig.json"):
            if self._nearest(path, manifest) != self._nearest(target, manifest):
                raise Unsafe(f"the file has another {manifest} than `{target}`")
        is_written_alike = self._is_esm(source) == self._is_esm(provider, source)
        if not is_written_alike or self._is_module(path) != self._is_module(target):
            raise Unsafe(f"one of the file and `{target}` is CommonJS, and the other is not")
        if re.search(r"""(?m)^["']use (?:server|client)["']""", provider.text):
            raise Unsafe(f"a directive changes what the exports of `{target}` are")
        statements = [line for line in source.lines[: call.site.line] if line[:1].isalpha()]
        is_in_loader = any(map(_LOADER.match, statements[-1:]))
        if not (is_in_loader or self._stays_on_server(path)) and self._needs_server(target):
            raise Unsafe(f"a browser may load the file, and only a server can load `{target}`")
        return self._specifier(path, target, own)

    def qualified(self, source: Source, module: str, function: str) -> list[str]:
        own = self._first_party(source.path)
        target = self._resolver.resolve(source.path, module)
        return [f"{each}#{function}" for each in own if own[each] == target]

    def with_import(self, source: Source, module: str, local: str, before: int) -> Source:
        return self._import(source, module, local, before, source, self._is_esm(source))

    def without_import(
        self, source: Source, statement: ImportStatement, name: ImportedName
    ) -> Source:
        is_in_jsdoc = re.search(rf"@\w+ *{{[^}}]*\b{re.escape(name.local)}\b", source.text)
        edit = None if is_in_jsdoc else imports.removal(source, statement, name, ())
        return source.edited([edit]) if edit else source

    def loads(self, path: str, importer: str) -> Iterator[str]:
        return iter(self._first_party(path).values())

    def _first_party(self, path: str) -> dict[str, str]:
        """The source file behind each name by which a file imports one."""
        found = {i.module: self._resolver.resolve(path, i.module) for i in self.imported_by(path)}
        return {name: file for name, file in found.items() if file and file.endswith(self.suffixes)}

    def _specifier(self, path: str, target: str, own: Collection[str]) -> str:
        """By an alias if the file uses one, and with an extension if similar imports have one."""
        folder = dirname(path) or "."
        is_beside = dirname(path) == dirname(target) and any(each.startswith("./") for each in own)
        for example in () if is_beside else (each for each in own if not each.startswith(".")):
            steps = _spelled_like([example], target).split("/")
            for name in (join(example.partition("/")[0], *steps[n:]) for n in range(len(steps))):
                if self._resolver.resolve(path, name) == target:
                    return name
        nearest = sorted(self.paths, key=lambda each: relpath(each, folder).count("/"))[:20]
        relative = (
            [n for n in self._first_party(each) if n[0] == "."] for each in (path, *nearest)
        )
        # An ES module needs an extension under Node, and TypeScript always takes this one.
        examples = next(filter(None, relative), ["./a.js"] if self._is_module(path) else [])
        name = re.sub(r"^(?!\.\./)", "./", relpath(_spelled_like(examples, target), folder))
        if self._resolver.resolve(path, name) != target:
            raise Unsafe(f"`{name}` would name another file than `{target}`")
        return name

    def _import(
        self, source: Source, module: str, local: str, before: int, style: Source, is_esm: bool
    ) -> Source:
        quote = re.findall(
            r"""(?:from |import |require\()(["'])""", f'{source.text}{style.text}from "'
        )[0]
        name, own = f"{quote}{module}{quote}", self._first_party(source.path)
        text = f"import * as {local} from {name}" if is_esm else f"const {local} = require({name})"
        text += _semicolon(source if source.imports else style)

        def key(module: str) -> imports.SortKey:
            """As eslint's `import/order`: built-ins, packages, aliases, parents, siblings."""
            is_package = not (module.startswith("node:") or module in BUILT_IN)
            is_own = self._resolver.resolve(source.path, module) is not None
            section = is_package, is_own, module.startswith("."), module.startswith("./")
            return section, module.lower().split("/")

        def key_of(each: ImportStatement) -> imports.SortKey:
            """An import that binds nothing is there for its effect, so it stays above."""
            return key(each.module) if each.names else (key(module)[0], [])

        block = imports.block_for(source, before, lambda each: each.module in own)
        between = source.lines[block[0].site.line : block[-1].site.line] if block else []
        last_effect = max((n for n, each in enumerate(block) if not each.names), default=0)
        block, gap = block[last_effect:], "\n" * ("" in between)
        return source.edited([imports.insertion(source, block, text, key(module), key_of, gap=gap)])

    def _is_esm(self, source: Source, user: Source | None = None) -> bool:
        """Whether it is written with `import` and `export`. A new provider follows its user."""
        assert isinstance(source, JavaScriptSource)
        if source.is_esm or self._is_module(source.path):
            return True
        if re.search(r"\A#!|\brequire\(|\bexports\b", source.text) or source.path.endswith(".cjs"):
            if not source.path.endswith(_TYPED):
                return False
        elif user:
            return self._is_esm(user)
        raise Unsafe(f"`{source.path}` may be a plain script, which cannot import")

    def _is_module(self, path: str) -> bool:
        """Whether Node loads it as an ES module."""
        if path.endswith((".mjs", ".mts", ".cjs", ".cts")):
            return path.endswith((".mjs", ".mts"))
        return self._manifests.table(self._nearest(path, "package.json")).get("type") == "module"

    def _nearest(self, path: str, name: str) -> str:
        candidates = (join(folder, name) for folder in upwards(dirname(path)))
        return next(filter(self._manifests.exists, candidates), "")

    def _evidence(self, path: str) -> Evidence | None:
        outline = self.outline(path)
        return outline and Evidence(path, outline, self._manifests, self.read)

    def _needs_server(self, path: str) -> bool:
        """Whether it, or a file that it loads, has a name or an import that is a server's."""
        return any(
            each and each.is_server for each in map(self._evidence, self.closure(path, path))
        )

    def _stays_on_server(self, path: str) -> bool:
        if not self._manifests.tools(dirname(path)) & _BUNDLERS:
            return True
        evidence = self._evidence(path)
        return bool(evidence and evidence.is_server and not evidence.is_page)

    def _require_server_importers(self, provider: str) -> None:
        stem = splitext(basename(provider))[0]
        for other in sorted(self.mentioning("" if stem == "index" else stem)):
            if provider in self._first_party(other).values() and not self._stays_on_server(other):
                raise Unsafe(f"it needs a module of Node's, and a browser may load `{provider}`")


def _spelled_like(examples: Collection[str], target: str) -> str:
    """The target with no extension, with its own, or with that of what it is compiled to."""
    stem, suffix = splitext(target)
    endings = {splitext(each)[1] for each in examples}.intersection(JAVASCRIPT_SUFFIXES)
    if not endings and suffix in (".js", ".jsx", ".ts", ".tsx"):
        return stem
    return stem + re.sub("tsx?", "js", suffix) if endings.isdisjoint(_TYPED) else target


def _semicolon(source: Source) -> str:
    return ";" if re.search(r"(?m);\s*$", source.text) else ""
