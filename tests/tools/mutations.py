"""Seeded edits to a project held in memory, and the check that a session follows them exactly."""

import re
from random import Random

from portlint.driver import analyse
from portlint.driver.request import Knowledge, Options, Sources
from portlint.driver.session import Session
from portlint.model.suffixes import JAVASCRIPT_SUFFIXES
from portlint.rulebook.modules import builtin_modules

HEAD = re.compile(
    r"^( *)(?:async )?def (\w+)\((\w*).*:\n(?=\1    \S)|^()(?:export )?function (\w+)\((\w*).*\{\n",
    re.M,
)
CLASS = re.compile(r"^(?:export )?class (\w+)", re.M)
MARK = "edited"
PYTHON = (
    "count = 1",
    'import os; os.getenv("NEW_{n}")',
    "import os; os.getenv({parameter})",
    'open("out/{n}.txt", "w")',
    'open({parameter}, "w")',
    '{callee}("CALLED_{n}")',
    '{parameter}.{callee}("a/{n}")',
    'link = "https://h{n}.example.org/"',
    'return "R{n}"',
    "import time; time.time()  # portlint: allow clock.now -- a test",
)
JAVASCRIPT = (
    "let count = 1;",
    "process.env.NEW_{n};",
    "process.env[{parameter}];",
    '{callee}("CALLED_{n}");',
    'fetch("https://h{n}.example.org/");',
)
ROW = {"name": "print", "env": {"position": 0}}


class Project:
    def __init__(self, files: dict[str, bytes], seed: int) -> None:
        self.files, self.rows, self.chance = dict(files), [], Random(seed)

    def request(self) -> tuple[Sources, Knowledge]:
        files = dict(self.files)

        def read(path: str) -> bytes:
            if path not in files:
                raise FileNotFoundError(path)
            return files[path]

        knowledge = Knowledge(builtin_modules(), list(self.rows), "rows", "")
        return Sources(self._sources(), (), read, "project"), knowledge

    def _sources(self) -> list[str]:
        return sorted(p for p in self.files if p.endswith((".py", *JAVASCRIPT_SUFFIXES)))

    def edit(self) -> None:
        """Mostly inside a function, as people's edits are."""
        others = [_add_function, _add_subclass, _rename_function, _drop_function, _add_blank_line]
        change = self.chance.choice([*[_add_statement] * 10, *[_drop_statement] * 3, *others, None])
        path = self.chance.choice(self._sources())
        if change is None:
            self._edit_project(path)
            return
        text = self.files[path].decode("latin-1")
        edited = change(text, path.endswith(".py"), self.chance)
        self.files[path] = (edited or text).encode("latin-1")

    def _edit_project(self, path: str) -> None:
        folder, slash, name = path.rpartition("/")
        kind = self.chance.choice(["copy", "rename", "delete", "settings"])
        if kind in ("copy", "rename"):
            self.files[f"{folder}{slash}other_{name}"] = self.files[path]
        if kind in ("rename", "delete") and len(self._sources()) > 1:
            del self.files[path]
        if kind == "settings":
            self.rows = [] if self.rows else [ROW]


def _function(text: str, chance: Random) -> tuple[re.Match[str], str, str, str] | None:
    """One's head, indent, name and first parameter."""
    if head := chance.choice([*HEAD.finditer(text)] or [None]):
        return head, *(part for part in head.groups() if part is not None)
    return None


def _add_statement(text: str, is_python: bool, chance: Random) -> str | None:
    if found := _function(text, chance):
        head, indent, _, parameter = found
        names = {"parameter": parameter or "other", "callee": _function(text, chance)[2]}
        line = chance.choice(PYTHON if is_python else JAVASCRIPT).format(
            n=chance.randrange(99), **names
        )
        comment = "#" if is_python else "//"
        return f"{text[: head.end()]}{indent}    {line}  {comment} {MARK}\n{text[head.end() :]}"
    return None


def _drop_statement(text: str, is_python: bool, chance: Random) -> str:
    return re.sub(rf".* {MARK}\n", "", text, count=1)


def _add_blank_line(text: str, is_python: bool, chance: Random) -> str:
    return f"\n{text}"


def _add_function(text: str, is_python: bool, chance: Random) -> str:
    callee = (_function(text, chance) or ["", "", "print"])[2]
    if is_python:
        return f"{text}\ndef added(name):\n    return {callee}(name)\n"
    return (
        f"{text}\nfunction added{chance.randrange(999)}(name) {{\n    return {callee}(name);\n}}\n"
    )


def _add_subclass(text: str, is_python: bool, chance: Random) -> str | None:
    if not (bases := CLASS.findall(text)):
        return None
    method = (_function(text, chance) or ["", "", "get"])[2]
    if is_python:
        body = f'    def {method}(self, *more):\n        return "HEIR"\n'
        return f"{text}\nclass Heir({chance.choice(bases)}):\n{body}"
    return f"{text}\nclass Heir{chance.randrange(999)} extends {chance.choice(bases)} {{}}\n"


def _rename_function(text: str, is_python: bool, chance: Random) -> str | None:
    found = _function(text, chance)
    return found and text.replace(found[0][0], found[0][0].replace(f" {found[2]}(", " renamed("), 1)


def _drop_function(text: str, is_python: bool, chance: Random) -> str:
    return re.sub(r"\n(?:def added|function added).*\n.*\n(?:\}\n)?", "", text, count=1)


def differences(files: dict[str, bytes], seed: int, edits: int, cache_dir) -> list[str]:
    """What a session or the cache gets wrong at the first edit after which one does."""
    project, session = Project(files, seed), Session()
    uncached, cached = Options(jobs=1, cache=False), Options(jobs=1, cache_dir=cache_dir)
    try:
        for number in range(edits + 1):
            request = project.request()
            fresh = analyse(*request, uncached)
            results = {
                "session": session.analyse(*request, Options(jobs=1, cache_dir=cache_dir / "s")),
                "cache": analyse(*request, cached),
            }
            if wrong := [name for name, result in results.items() if result != fresh]:
                odd = set(fresh.findings) ^ set(results[wrong[0]].findings)
                return [
                    f"the {wrong[0]} differs after edit {number} of seed {seed}",
                    *map(str, odd),
                ]
            project.edit()
    finally:
        session.close()
    return []
