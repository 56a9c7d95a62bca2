"""Valid but odd source gives its findings in the right place; the rest is clearly refused."""

from importlib.metadata import version

import pytest

from portlint.testing import find

READ = 'os.getenv("A")'
CLASS = f"import os\nclass C:\n    def f(self):\n        return {READ}\n"
NEWEST = """\
import os
from names import *
from names import KEY as key
type Pair[T = int] = tuple[T, T]
class Base[T]:
    def read(self, name):
        return os.getenv(f"{"X"}_{name}")
class Child(Base[int]):
    def run(self):
        try:
            self.read(key)  # portlint: allow env.dynamic -- why
        except KeyError, ValueError:
            print(t"{os.getenv(STARRED)}", [*row for row in ()])
"""
if version("libcst").startswith("1.8."):  # It predates unpacking in a comprehension.
    NEWEST = NEWEST.replace("[*row", "[row")


def places(files):
    inventory = find(files)
    assert not inventory.unreadable
    return [(each.value, each.site.line, each.site.column) for each in inventory.findings]


ODD = {
    "BOM": (f"\ufeffimport os; {READ}", 1, 12),
    "BOM and cookie": (f"\ufeff# coding: utf-8\nimport os\n{READ}", 3, 1),
    "latin-1": (f"# coding: latin-1\nimport os\n'é'; {READ}".encode("latin-1"), 3, 6),
    "latin-1 with CR": (f"# coding: latin-1\rimport os\r'é'; {READ}".encode("latin-1"), 3, 6),
    "shift-jis": (f"#!/bin/x\n# coding=sjis\nimport os\n'表'; {READ}".encode("sjis"), 4, 6),
    "latin-1 beside the cookie": (f"# coding: latin-1 é\nimport os\n{READ}".encode("l1"), 3, 1),
    "astral": (f"import os\nx = '😀', {READ}", 2, 10),
    "CRLF": (CLASS.replace("\n", "\r\n"), 4, 16),
    "CR": (CLASS.replace("\n", "\r"), 4, 16),
    "tabs": (CLASS.replace("    ", "\t"), 4, 10),
    "form feed alone": (f"import os\n\f\n{READ}", 3, 1),
    "form feed first": (f"import os\n\fx = {READ}", 2, 6),
    "form feed before a method": (CLASS.replace("    def", "\f    def"), 4, 16),
    "other line separators": (f"import os\n'\u2028\x85\v\x1c'\n{READ}", 3, 1),
    "backslash line": (f"import os\n\\\n{READ}", 3, 1),
    "indented backslash line": (f"import os\ndef f():\n    x = 1\n    \\\n    {READ}", 5, 5),
    "backslash line in a statement": (f"import os\nif x:\n  \\\n  y = \\\n\\\n {READ}", 6, 2),
    "backslash gives the indent": (f"import os\ndef f():\n    \\\n{READ}", 4, 1),
    "backslash before a method": (CLASS.replace("    def", "    \\\n    def"), 5, 16),
    "backslash before a blank": (f"import os\nx = {READ} \\\n\ny = 1", 2, 5),
    "backslash before a semicolon": (f"import os\nx = 1 \\\n; {READ}", 3, 3),
    "blank before a colon": (f"import os\ntry: pass\nexcept E : {READ}", 3, 12),
    "bracketed target": (f"import os\n(a): str = {READ}", 2, 12),
    "bracketed target later": (f"import os\nif x: ( a.b ): str = {READ}", 2, 22),
    "bracketed decorator": (f"import os\n@(\n  d\n)\ndef f(): {READ}", 5, 10),
    "keyword against a number": (f"import os\nx = 1if y else {READ}", 2, 16),
    "NFKC names": ('import \uff4fs\nµ = "A"\ndef f(): os.\uff47etenv(μ)', 3, 10),
    "NFKC import": ('def f():\n from \uff4fs import \uff47etenv\n getenv("A")', 3, 2),
    "a huge integer": (f"import os\nx = {'9' * 5000}, \\\n{READ}", 3, 1),
    "raise from": (f"import os\nraise E from {READ}", 2, 14),
    "return annotation": (f"import os\ndef f() -> {READ}: pass", 2, 12),
    "type argument": (f"import os\nx: list[Annotated[str, {READ}]] = []", 2, 24),
    "base's argument": (f"import os\nclass C(B[{READ}]): pass", 2, 11),
}


@pytest.mark.parametrize(("source", "line", "column"), ODD.values(), ids=ODD)
def test_odd_source_gives_its_finding(source, line, column):
    assert places({"app.py": source}) == [("A", line, column)]


@pytest.mark.parametrize("name", ["größe.py", "a b/日本.py", "caf\udce9.py"])
def test_any_file_name_will_do(name):
    assert [each.site.file for each in find({name: CLASS}).findings] == [name]


def test_syntax_newer_than_the_interpreter_is_read_whole():
    files = {
        "app.py": NEWEST,
        "names.py": 'KEY = "KEY"\nSTARRED = "STARRED"',
        "user.py": 'from app import Child\nChild().read("USER")',
    }
    assert places(files) == [("X_KEY", 11, 13), ("STARRED", 13, 22), ("X_USER", 2, 1)]
    assert [comment.first_line for comment in find(files).comments] == [11]


def test_an_import_cycle_ends():
    files = {
        "a.py": 'import os\nfrom b import *\nfrom b import B\nA = "A"\nos.getenv(B)',
        "b.py": 'import os\nfrom a import *\nB = "B"\ndef f(): os.getenv(A)',
    }
    assert places(files) == [("B", 5, 1), ("A", 4, 10)]


REFUSED = {
    "Python 2": ('import os\nprint "a"', 2, "print"),
    "a typing slip": ("x = 1\ny = (\nz = 2", 2, "never closed"),
    "mixed tabs": ("if x:\n        a\n\tb", 3, "tabs"),
    "binary": (b"\x7fELF\n\x02\x00\x01", 2, "null byte"),
    "UTF-16": (CLASS.encode("utf-16"), 1, "UTF-16"),
    "no cookie": (b"x = 1\n\ny = '\xe9'", 3, "0xe9"),
    "no cookie, first line": (b"y = '\xe9'", 1, "0xe9"),
    "unknown cookie": ("# coding: klingon\n", 1, "klingon"),
    "cookie of no text encoding": ("# coding: rot13\n", 1, "rot13"),
    "a cookie that makes surrogates": ("# coding: unicode_escape\n'\\ud800'", 1, "surrogate"),
    "merge conflict": ("x = 1\n<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n", 2, "conflict"),
    "conflict markers with no end": ("<<<<<<< a\n=======\n" * 3000, 1, "syntax"),
    "too large": ("#" * 20_000_001, 1, "20 MB"),
}


@pytest.mark.parametrize(("source", "line", "cause"), REFUSED.values(), ids=REFUSED)
def test_what_cannot_be_read_is_named_and_the_rest_checked(source, line, cause):
    inventory = find({"bad.py": source, "good.py": CLASS})
    [(site, reason)] = inventory.unreadable
    assert (site.file, site.line) == ("bad.py", line)
    assert cause in reason
    assert [each.site.file for each in inventory.findings] == ["good.py"]
