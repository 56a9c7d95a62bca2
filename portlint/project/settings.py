"""A project's settings, and the checks on the table that gives them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, TypeVar, get_args

from portlint.model.errors import PortlintError
from portlint.model.results import Severity
from portlint.model.spelling import unknown
from portlint.project.names import Language
from portlint.project.patterns import Patterns, is_pattern
from portlint.project.tree import relative

SEVERITIES: tuple[Severity, ...] = get_args(Severity)
FAIL_ON = SEVERITIES[:-1]

AMBIENT_ENV = (
    *("HOME", "LANG", "LANGUAGE", "LC_*", "LOGNAME", "PATH", "PWD", "SHELL", "TERM", "TMPDIR"),
    *("USER", "COMSPEC", "PATHEXT", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE"),
)

_KEYS = (
    *("roots", "exclude", "extend-exclude", "languages", "fail-on", "severity", "per-file"),
    *("ambient-env", "plugins", "call", "services", "dev", "env-readers"),
)
_LANGUAGES: dict[str, Language] = {
    "python": "python",
    "javascript": "javascript",
    "typescript": "javascript",
}
_Word = TypeVar("_Word", bound=str)


class Override(NamedTuple):
    """A severity for a rule, or for a family such as `env.*`."""

    selector: str
    severity: Severity
    origin: str
    """Where it was written, for the message if it selects no rule."""


class Settings(NamedTuple):
    """A project's settings. Patterns match paths relative to the project's folder."""

    file: Path | None = None
    roots: tuple[str, ...] = ()
    excludes: Patterns = Patterns()
    default_excludes: bool = True
    languages: frozenset[Language] | None = None
    fail_on: Severity = "error"
    severity: tuple[Override, ...] = ()
    per_file: tuple[tuple[Patterns, tuple[Override, ...]], ...] = ()
    ambient_env: tuple[str, ...] = AMBIENT_ENV
    plugins: tuple[Path, ...] = ()
    rows: tuple[Mapping[str, object], ...] = ()
    services: tuple[str, ...] | None = None
    """The compose services and containers that are this project, if it is not to be worked out."""
    dev: Patterns = Patterns()
    env_readers: Patterns | None = None
    """The only files that may read the environment. None if any may."""


class SettingsTable:
    """Checks a settings table, and names the line of any fault."""

    def __init__(self, file: Path, text: str, table: object) -> None:
        self._file = file
        self._text = text
        self._table = self._as_table("portlint", table)

    def settings(self, prefix: str) -> Settings:
        table = self._table
        for key in table:
            if key not in _KEYS:
                self._fail(key, unknown("setting", key, _KEYS))
        excludes = [*self._strings("exclude"), *self._strings("extend-exclude")]
        languages = frozenset(
            _LANGUAGES[self._choice("languages", "language", name, list(_LANGUAGES))]
            for name in self._strings("languages")
        )
        readers = self._patterns(self._strings("env-readers"), prefix)
        return Settings(
            file=self._file,
            roots=() if prefix else self._strings("roots"),
            excludes=self._patterns(excludes, prefix),
            default_excludes="exclude" not in table,
            languages=languages or None,
            fail_on=self._choice("fail-on", "level", table.get("fail-on", "error"), FAIL_ON),
            severity=tuple(self._overrides("severity", table.get("severity", {}))),
            per_file=tuple(
                (self._patterns([pattern], prefix), tuple(self._overrides(pattern, levels)))
                for pattern, levels in self._as_table("per-file", table.get("per-file", {})).items()
            ),
            ambient_env=self._strings("ambient-env") if "ambient-env" in table else AMBIENT_ENV,
            plugins=tuple(
                self._file.parent / name.replace("\\", "/") for name in self._strings("plugins")
            ),
            rows=self._rows(),
            services=self._strings("services") if "services" in table and not prefix else None,
            dev=self._patterns(self._strings("dev"), prefix),
            env_readers=readers if "env-readers" in table else None,
        )

    def _strings(self, key: str) -> tuple[str, ...]:
        value = self._table.get(key, [])
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            self._fail(key, f'`{key}` must be a list of strings, such as ["a", "b"]')
        if not all(item.strip() and item.isprintable() for item in value):
            self._fail(key, f"`{key}` holds an empty string or a control character; use / in paths")
        return tuple(item.strip() for item in value)

    def _patterns(self, lines: Sequence[str], prefix: str) -> Patterns:
        for line in lines:
            # A backslash escapes the next character, so a Windows path would match nothing.
            if re.search(r"\\(?:[\w.]|$)", line):
                self._fail(line, f"`{line}` has a backslash; use / in paths")
            if not is_pattern(line):
                self._fail(line, f"`{line}` is not a gitignore pattern")
        # In gitignore syntax `./scripts` matches nothing, which nobody means.
        return Patterns([re.sub(r"^(!?)\./", r"\1/", line) for line in lines], prefix)

    def _overrides(self, key: str, levels: object, family: str = "") -> Iterator[Override]:
        for name, level in self._as_table(key, levels).items():
            selector = family + name
            if selector in _KEYS:  # TOML gives a line added at the end to the last table
                self._fail(name, f"`{name}` is a setting, not a rule; move it above this table")
            if isinstance(level, dict):  # TOML reads an unquoted `env.static` as two keys
                yield from self._overrides(name, level, f"{selector}.")
            else:
                severity = self._choice(selector, "severity", level, SEVERITIES)
                yield Override(selector, severity, self._origin(selector))

    def _rows(self) -> tuple[Mapping[str, object], ...]:
        rows = self._table.get("call", [])
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            self._fail("call", "`call` must be an array of tables, each headed in double brackets")
        return tuple(rows)

    def _as_table(self, key: str, value: object) -> dict[str, Any]:
        if not isinstance(value, dict):
            self._fail(key, f"`{key}` must be a table")
        return value

    def _choice(self, key: str, what: str, word: object, known: Sequence[_Word]) -> _Word:
        typed = str(word).strip().lower()
        if typed not in known:
            self._fail(key, unknown(what, str(word), known))
        return known[known.index(typed)]

    def _fail(self, key: str, message: str) -> NoReturn:
        raise PortlintError(f"{self._origin(key)}: {message}")

    def _origin(self, key: str) -> str:
        """The file and line of a key. tomli keeps no positions, so the text is searched."""
        start = max(self._text.find("tool.portlint"), 0)
        mention = re.compile(rf"^[^#\n]*?(?<![\w-]){re.escape(key)}(?![\w-])", re.MULTILINE)
        found = mention.search(self._text, self._text.rfind("\n", 0, start) + 1)
        line = self._text.count("\n", 0, found.end() if found else start) + 1
        return f"{relative(self._file, '.')}:{line}"
