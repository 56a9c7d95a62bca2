"""What the name of a file or folder says about it."""

import re
from collections.abc import Callable
from typing import Literal

from portlint.deployment.names import SHARED_FOLDERS
from portlint.model.suffixes import JAVASCRIPT_SUFFIXES

CONTRACT_NAME = "runtime.contract.json"

Language = Literal["python", "javascript"]

VENDORED_FOLDERS = frozenset(
    {"vendor", "vendored", "_vendor", "_vendored", "third_party", "third-party", "thirdparty"}
)
ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")

_INSTALLED_FOLDERS = frozenset(
    {"node_modules", "bower_components", "site-packages", "dist-packages", "__pycache__"}
)
_TOOL_FOLDER = re.compile(
    r"\.(?:git|hg|svn|jj|idea|vscode\S*|claude|cursor|tox|nox|venv\S*|eggs|direnv|pixi|hypothesis"
    r"|npm|yarn|pnpm\S*|next|nuxt|svelte-kit|turbo|terraform|local|\S*cache|ipynb_checkpoints)"
)
# Remix and React Router keep modules in the first two.
_HIDDEN_BUT_OWN = frozenset({".server", ".client", *(f".{name}" for name in SHARED_FOLDERS)})
_TOP_LEVEL_FOLDERS = frozenset({"build", "dist", "docs", "examples"})
_TEST_FOLDERS = frozenset({"tests", "test", "e2e", "__tests__", "__mocks__"})
_TEST_FILE = re.compile(r"(?:test_.*|.*_tests?|tests|conftest)\.py|.*\.(?:test|spec)\..*")
_CONFIGURATION = re.compile(
    r"runtime\.contract\.json|(?:portlint|pyproject)\.toml|(?:package|[jt]sconfig.*)\.json"
)
_TEST_CODE = re.compile(
    r"\b(?:pytest|unittest|doctest|\w*TestCase|vitest|jest|node:test|Deno\.test)\b"
    r"|^\s*(?:describe|it|test|suite)(?:\.\w+)*[(`]",
    re.MULTILINE,
)
_TEST_DEFINITION = re.compile(r"^\s*(?:(?:async )?def test|class Test)", re.MULTILINE)
_BUNDLE_NAME = re.compile(r".*[.-](?:min|bundle|chunk)\.[cm]?js")
_BUNDLER_MARK = re.compile(
    rb"^/\*{6}/ |^var __(?:defProp|getOwnPropNames) = Object\.", re.MULTILINE
)
_MINIFIED_LINE = 1000
_STRING = re.compile(rb"\"[^\"]*\"|'[^']*'")
_PYTHON_SUFFIXES = (".py", ".pyw", ".wsgi")
_DECLARATION_SUFFIXES = (".d.ts", ".d.mts", ".d.cts")
_EDITOR_DEBRIS = (".#", "._")  # Emacs locks and macOS resource forks borrow their file's suffix
_PYTHON_SHEBANG = re.compile(rb"(?:\xef\xbb\xbf)?#![^\n]*\b(?:python|pypy|uv run)")


def language_of(name: str) -> Language | None:
    if name.endswith(_PYTHON_SUFFIXES):
        return None if name.startswith(_EDITOR_DEBRIS) else "python"
    if name.endswith(JAVASCRIPT_SUFFIXES) and not name.endswith(_DECLARATION_SUFFIXES):
        return None if name.startswith(_EDITOR_DEBRIS) else "javascript"
    return None


def may_be_read(path: str) -> bool:
    """Whether a file may be source, or tell how to read it. One with no suffix may be a script."""
    *folders, name = path.split("/")
    is_wanted = language_of(name) or "." not in name or _CONFIGURATION.fullmatch(name)
    return bool(is_wanted) and not any(map(is_foreign_folder, folders))


def is_python_script(head: bytes) -> bool:
    return _PYTHON_SHEBANG.match(head) is not None


def is_bundle(name: str, content: bytes) -> bool:
    """Minified or bundled. One long string, such as an inlined image, does not make it so."""
    if _BUNDLE_NAME.fullmatch(name) or _BUNDLER_MARK.search(content, 0, _MINIFIED_LINE):
        return True
    long = [line for line in content.splitlines() if len(line) > _MINIFIED_LINE]
    is_dense = any(_STRING.sub(b"", line).count(b";") > 10 for line in long)
    return is_dense and 2 * sum(map(len, long)) > len(content)


def is_foreign_folder(name: str) -> bool:
    """Installed, or filled by a tool: not worth entering."""
    return name in _INSTALLED_FOLDERS or _TOOL_FOLDER.fullmatch(name) is not None


def is_hidden_folder(name: str) -> bool:
    """Whatever the settings, it is scanned only where scanned code or a start command needs it."""
    return name.startswith(".") and name not in _HIDDEN_BUT_OWN


def is_reserve_folder(name: str, top_level: bool) -> bool:
    """Left out by default, though scanned code may import from it."""
    return (
        name in _TEST_FOLDERS
        or name in VENDORED_FOLDERS
        or name.startswith("tests_")
        or (top_level and name in _TOP_LEVEL_FOLDERS)
    )


def is_reserve_file(name: str) -> bool:
    return _TEST_FILE.fullmatch(name) is not None


def is_test_only_by_name(path: str, read: Callable[[str], str | None]) -> bool:
    """Whether a file outside the folders of tests is named like one, and holds code but no test."""
    *folders, name = path.split("/")
    in_reserve = any(is_reserve_folder(each, not depth) for depth, each in enumerate(folders))
    if in_reserve or name == "conftest.py" or not is_reserve_file(name):
        return False
    text = read(path) or ""
    has_code = re.search(r"^\s*[\w@]", text, re.MULTILINE) is not None
    # A script may well call its steps `test_…`; a test has no need to start itself.
    defines_tests = _TEST_DEFINITION.search(text) and ("assert" in text or "__main__" not in text)
    return has_code and not (defines_tests or _TEST_CODE.search(text))


def is_test(path: str) -> bool:
    """Whether a file's name, or a folder on its path, marks it as a test."""
    *folders, name = path.split("/")
    in_tests = any(each in _TEST_FOLDERS or each.startswith("tests_") for each in folders)
    return in_tests or is_reserve_file(name)
