"""What makes it safe to move a Python call, and how a function is added to a provider."""

import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from posixpath import basename, dirname

from portlint.commands.fix.language import PURPOSE, Language, free_name
from portlint.commands.fix.python_path import SCRIPT, SearchPath, stem_of
from portlint.commands.fix.python_style import Style
from portlint.commands.fix.wrappers import Template
from portlint.languages.editing import CallSite, ImportedName, ImportStatement, Source, Unsafe
from portlint.languages.javascript.manifests import upwards
from portlint.languages.python import frontend
from portlint.languages.python.editing import PythonSource
from portlint.languages.python.semantics.modules import ModuleResolver
from portlint.project import ProjectFolder

_IN_ALL = r"""__all__(?:.|\n(?=[\s#'"\])]))*"""
"""From `__all__` to anywhere in its statement, which ends where a new one starts a line."""


class Python(Language):
    name, suffixes, front_end = "python", (".py",), frontend

    def __init__(self, project: ProjectFolder, edited: Mapping[str, Source], providers: list[str]):
        super().__init__(project, edited, providers)
        self._resolver = ModuleResolver(self.paths, project.folder.name, lambda name: False)
        self._style = Style(project, self._resolver)
        if self._style.forbids_long_lines:
            self.longest_line = self._style.width

    def parse(self, path: str, data: bytes) -> Source:
        return PythonSource(path, data)

    def is_standard(self, call: CallSite) -> bool:
        return call.name.partition(".")[0] in sys.stdlib_module_names

    def new_provider(self, path: str, kind: str) -> Source:
        # Python puts a script's own folder first on its search path.
        beside = (each for each in self.paths if dirname(each) == dirname(path))
        scripts = (each for each in beside if SCRIPT.search(self.read(each).decode("latin-1")))
        name = basename(stem_of(path))
        if name in sys.stdlib_module_names and (script := next(scripts, None)):
            raise Unsafe(f"`{path}` would hide Python's `{name}` from `{script}`; rename it")
        return self.parse(path, f'"""The one place that {PURPOSE[kind]}."""\n'.encode())

    def with_function(self, provider: Source, template: Template, user: Source) -> Source:
        call, name = template.wrapper.call, free_name(provider, template.wrapper.name, "_")
        passed = ", ".join(f"{key}={key}" if key else value[1:] for key, value in call.arguments)
        text = f"def {name}({template.signature.partition('(')[2]}:\n"
        text += f"    return <{call.name}>({passed})\n"
        if "_T" in text and self._style.has_type_parameters:
            text = text.replace("(", "[T](", 1).replace("_T", "T")
        elif "_T" in text and not re.search(r"(?m)^_T = (typing\.)?TypeVar\(._T.\)", provider.text):
            variable = free_name(provider, "_T", "T")
            text = f'_T = <typing.TypeVar>("_T")\n\n\n{text}'.replace("_T", variable)
        for needed in re.findall(r"<([\w.]+)>", text):
            if not provider.spelling(needed):
                target = _import_for(needed, provider)
                local = free_name(provider, target.rpartition(".")[2], "_")
                provider = self.with_import(provider, target, local, sys.maxsize)
            text = text.replace(f"<{needed}>", provider.spelling(needed) or needed)
        if "from __future__ import annotations" in provider.text:
            text = re.sub(r'(?<=: )"(.*?)"', r"\1", text)
        text = re.sub(r"(?m)^(def [\w\[\]]+\()(.+)(\) -> .*)", self._wrapped, text)
        text = text.replace('"', "'") if self._style.option("quote-style") == "single" else text
        text = text.replace("    ", "\t") if "\n\t" in provider.text else text
        is_after_imports = any(s.site.end_line == provider.last_line for s in provider.imports)
        blank_lines = 1 if is_after_imports and not text.startswith("def") else 2
        return provider.appended("\n" * blank_lines + text)

    def module_name(self, source: Source, call: CallSite, provider: Source) -> str:
        top, name = call.name.partition(".")[0], basename(stem_of(provider.path))
        at_top = (s.module.partition(".")[0] for s in source.imports if s.block is not None)
        if not self.is_standard(call) and top not in at_top:
            raise Unsafe(f"`{top}` is imported only inside a function")
        stars = (
            self._resolver.resolve(source.path, s.module) for s in source.imports if not s.names
        )
        rival = rf"(?m)^(?:(?:def|class) +{re.escape(name)}\b|{re.escape(name)} *[:=])".encode()
        if any(each and re.search(rival, self.read(each)) for each in stars):
            raise Unsafe(f"a star import brings in another `{name}`")
        self._require_unpatched(source.path, re.findall(r"\w+", source.text_at(call.callee))[0])
        search = SearchPath(self, self._resolver)
        if module := search.name_for(source, call.site.line, provider.path):
            return module
        is_beside = dirname(source.path) == dirname(provider.path)
        advice = (
            "is it a script, or is `__init__.py` missing?"
            if is_beside
            else "list a provider beside it"
        )
        raise Unsafe(f"the file may be unable to import `{provider.path}`; {advice}")

    def qualified(self, source: Source, module: str, function: str) -> list[str]:
        return [f"{module}.{function}"]

    def with_import(self, source: Source, module: str, local: str, before: int) -> Source:
        return source.edited([self._style.adding(source, module, local, before)])

    def without_import(
        self, source: Source, statement: ImportStatement, name: ImportedName
    ) -> Source:
        word = name.local
        in_text = (
            rf"{_IN_ALL}['\"]{word}['\"]|\b{word} as {word}\b"  # It is exported on purpose.
            rf"|(?:# type:|>>>|\.\.\. ).*\b{word}\b"  # A type comment or a doctest uses it.
        )
        is_kept = re.search(in_text, source.text) or self._is_used_elsewhere(source.path, word)
        edit = None if is_kept else self._style.removing(source, statement, name)
        with suppress(Unsafe):  # The import may be all that its block holds.
            return source.edited([edit]) if edit else source
        return source

    def loads(self, path: str, importer: str) -> Iterator[str]:
        # A package around the importer has already begun to load, so it closes no circle.
        packages = (each for each in upwards(dirname(path)) if not importer.startswith(f"{each}/"))
        yield from (f"{each}/__init__.py" for each in packages if each)
        for each in self.imported_by(path):
            if module := self._resolver.resolve(path, each.loads):
                yield (each.member and self._resolver.submodule(module, each.member)) or module

    def _require_unpatched(self, path: str, word: str) -> None:
        """A test's `patch("app.jobs.datetime")` would no longer reach the call."""
        parent, stem = map(re.escape, ["", *stem_of(path).split("/")][-2:])
        by_name = rf"""(?:patch|setattr)\(\s*["'](?:[\w.]*\b{parent}\.)?{stem}\.{word}["'.]"""
        by_object = rf"""(?:object|setattr)\(\s*[\w.]*\b{stem},\s*["']{word}["']"""
        for other in self._patchers:
            if re.search(f"{by_name}|{by_object}".encode(), self.read(other)):
                raise Unsafe(f"`{other}` patches `{word}` in this module")

    @cached_property
    def _patchers(self) -> list[str]:
        return sorted({*self.mentioning("patch"), *self.mentioning("setattr(")})

    def _is_used_elsewhere(self, path: str, word: str) -> bool:
        """By `from jobs import time`, `from jobs import *` or `jobs.time`."""
        name = self._resolver.name_of(path)
        attribute = rf"\b{re.escape(name)}\.{word}\b".encode()
        statement = rf"from +([\w.]+) +import +(?:\*|(?:\([^)]*|.*)\b{word}\b)".encode()
        for other in set(self.mentioning("" if path.endswith("__init__.py") else name)) - {path}:
            text = self.read(other)
            modules = (
                self._resolver.resolve(other, m.decode()) for m in re.findall(statement, text)
            )
            if path in modules or (re.search(attribute, text) and path in self.loads(other, other)):
                return True
        return False

    def _wrapped(self, signature: re.Match[str]) -> str:
        """A long signature, broken as black and ruff would."""
        head, parameters, tail = signature.groups()
        if len(signature[0]) <= self._style.width:
            return signature[0]
        if len(parameters) + 4 > self._style.width:
            parameters = parameters.replace(", ", ",\n    ") + ","
        return f"{head}\n    {parameters}\n{tail}"


def _import_for(name: str, provider: Source) -> str:
    """What a provider imports in order to write a qualified name."""
    top, member, *_ = name.split(".")
    if top in ("collections", "typing"):
        return name
    if top not in sys.stdlib_module_names:
        return name.rpartition(".")[0]
    # Beside `from datetime import datetime`, `import datetime` would clash.
    return f"{top}.{member}" if provider.has_name(top) else top
