"""Finds the source files that a command names."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from posixpath import basename, normpath, splitext

from portlint.deployment.manifests import Manifests
from portlint.model.suffixes import JAVASCRIPT_SUFFIXES

_MODULE = re.compile(r"([A-Za-z_][\w.]*)(:[\w.]+(?:\(.*\))?)?")
_MODULE_OPTIONS = {"-m", "-A", "--app", "--module", "--settings"}
_IMPORTED = re.compile(r"(?:\bfrom ([\w.]+) )?\bimport ([\w.]+(?:, *[\w.]+)*)")
_REQUIRED = re.compile(r"""["'](\.{0,2}/[\w./-]+)["']""")
_NODE = re.compile(r"node.*|tsx|[\w-]+-node[\w-]*|bun|deno|npx|pm2.*|forever|electron")
_COMPILED = re.compile(r"(?:^|.*?/)(?:dist|build|out|lib)/")


class Entries:
    def __init__(self, sources: Sequence[str], read: Callable[[str], bytes]) -> None:
        self._sources = sources
        self.manifests = Manifests(read)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in self._sources:
            by_name[basename(path)].append(path)
        return by_name

    def in_command(self, words: Sequence[str]) -> Iterator[str]:
        """`app.py`, `-m app`, `app.wsgi:application`, `dist/main.js`, or an installed program."""
        if words and (target := self.manifests.programs.get(basename(words[0]))):
            yield from self.file(target) or self.module(target)
        parts = [part for word in words for part in word.split("=", word.startswith("-"))]
        runs_node = any(_NODE.fullmatch(basename(word)) for word in words)
        for before, word in zip(["", *parts], parts, strict=False):
            is_module = before in _MODULE_OPTIONS or (before and re.search(r"\w[.:]\w", word))
            is_path = "/" in word or "." in word
            files = self.file(word, may_be_any_folder=runs_node) if is_path else []
            yield from files or (self.module(word) if is_module else ())
            if before in ("-c", "-e", "--eval"):
                yield from self._in_code(word)
            if basename(before) in ("manage.py", "django-admin"):
                yield from self.file(f"management/commands/{word}.py")

    def _in_code(self, code: str) -> Iterator[str]:
        """What a one-line program imports."""
        for package, names in _IMPORTED.findall(code):
            yield from self.module(package)
            for name in names.split(","):
                yield from self.module(f"{package}.{name.strip()}".lstrip("."))
        for path in _REQUIRED.findall(code):
            yield from self.file(path)

    def module(self, text: str) -> list[str]:
        if not (match := _MODULE.fullmatch(text)):
            return []
        stem = match[1].replace(".", "/")
        endings = (".py", "/__main__.py", "/celery.py", "/__init__.py")
        found = (closest(stem + end, self.named(stem + end), whole=True) for end in endings)
        return [path for paths in found for path in paths]

    def file(self, path: str, *, may_be_any_folder: bool = True) -> list[str]:
        """The file itself, the source that it is compiled from, or a folder's `index.js`.

        The project's folder may have any name in an image, as in `node /app`. Without
        `may_be_any_folder` the names must agree, so that `/bin/proxy` leads to no `index.js`.
        """
        stem, suffix = splitext(path)
        if suffix and suffix not in JAVASCRIPT_SUFFIXES:
            return closest(path, self.named(path))
        spellings = [path, *(_COMPILED.sub("", stem) + end for end in JAVASCRIPT_SUFFIXES)]
        found = [closest(each, self.named(each)) for each in spellings]
        for index in () if suffix else (f"{stem}/index{end}" for end in JAVASCRIPT_SUFFIXES):
            ending = "/" + "/".join(normpath(index).split("/")[-2:])
            alike = (p for p in self.named(index) if may_be_any_folder or f"/{p}".endswith(ending))
            found.append(closest(index, alike))
        # A workspace package's `index.js` must not pass for the project's own `index.ts`.
        return min(filter(None, found), key=lambda paths: paths[0].startswith("../"), default=[])

    def named(self, path: str) -> list[str]:
        """The source files whose name is that of the path's last part."""
        return self._by_name.get(basename(path), [])


def closest(wanted: str, paths: Iterable[str], *, whole: bool = False) -> list[str]:
    """The paths that `wanted` may mean, when the folder that it starts from is not known.

    One must end with the other, or with `whole` the path with `wanted`. An absolute path may also
    just end alike. The longest match wins, and then the shallowest file.
    """
    names = [name for name in normpath(wanted).split("/") if name not in ("", ".", "..")]
    ranked = defaultdict(list)
    for path in paths:
        own = path.split("/")
        pairs = list(zip(reversed(names), reversed(own), strict=False))
        shared = next((i for i, (a, b) in enumerate(pairs) if a != b), len(pairs))
        is_enough = shared == len(names) if whole else shared == len(pairs) or wanted[0] in "/*$"
        if shared and is_enough:
            ranked[-shared, own[0] == "..", len(own)].append(path)
    return ranked[min(ranked)] if ranked else []
