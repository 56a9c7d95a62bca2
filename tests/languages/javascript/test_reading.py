"""Bad input, positions and directives."""

import pytest

from portlint.languages.javascript.lower.expressions import DEEPEST
from portlint.testing import find

READ = "process.env.SEEN;\n"


def values(files):
    inventory = find(files)
    assert not inventory.unreadable
    return [finding.value for finding in inventory.findings]


@pytest.mark.parametrize(
    ("name", "source", "line", "reason"),
    [
        ("a.js", READ + "const = 1;", 2, "invalid syntax"),
        ("a.js", READ + "function f() {", 2, ""),
        ("a.js", READ + "f('open);", 2, ""),
        ("a.ts", "interface A {\n  a: string;\n" + "f(process.env.HIDDEN);\n", None, ""),
        ("a.js", READ + "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n", 2, "merge conflict"),
        ("a.js", READ.encode("utf-16"), 1, "UTF-16"),
        ("a.js", "x = " + "[" * (DEEPEST + 1) + "]" * (DEEPEST + 1), 1, "nested"),
        ("a.js", "x" + ".f()" * 50_000, 1, "nested"),
        ("a.js", "const " + "[" * 50_000 + "a" + "]" * 50_000 + " = b", 1, "nested"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_may_hide_code_is_unreadable(name, source, line, reason):
    (unreadable,) = find({name: source}).unreadable
    assert line in (None, unreadable.site.line)
    assert reason in unreadable.reason


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.ts", "interface A { a: string %; }\n" + READ),
        ("a.ts", 'export type * from "./types";\n' + READ),
        ("a.js", "function f(a: string): void {}\n" + READ),
        ("a.js", b"\xef\xbb\xbf#!/usr/bin/env node\r\n// caf\xe9\r\n" + READ.encode()),
        ("a.js", "x = " + " + ".join(["y"] * 3 * DEEPEST) + ";\n" + READ),
        ("a.js", "if (a) {}" + " else if (a) {}" * 2 * DEEPEST + "\n" + READ),
        ("a.js", "x = " + "() => " * (DEEPEST // 2) + READ),
        ("a.cjs", "if (done) return;\n" + READ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_odd_but_harmless_input_is_read(name, source):
    assert values({name: source}) == ["SEEN"]


def test_a_broken_tsconfig_only_loses_its_aliases():
    files = {"tsconfig.json": "{", "a.ts": 'import { A } from "@/b"; process.env[A];'}
    assert values(files) == ["*"]


def test_columns_count_code_points():
    (finding,) = find({"a.js": 'f("é😀", process.env.A);'}).findings
    assert (finding.site.column, finding.site.end_column) == (9, 22)


def test_a_default_is_recorded():
    (finding,) = find({"a.js": "Number(process.env.WORKERS) || 4;"}).findings
    assert finding.default == "4"


@pytest.mark.parametrize(
    ("source", "is_injected"),
    [
        ("Date.now();", False),
        ("function f(now = Date.now) {}", True),
        ("function f(now) { return now ?? Date.now(); }", True),
        ("function f(at = new Date()) {}", True),
        ("start({ clock: () => new Date() });", True),
        ("const stamp = () => Date.now();", False),
    ],
)
def test_injection_points(source, is_injected):
    (finding,) = find({"a.js": source}).findings
    assert finding.injected is is_injected


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("f(); // portlint: x\ng();", [(1, 1)]),
        ("// portlint: x\n// more\nf(\n  1,\n);\ng();", [(3, 5)]),
        ("f(\n  1, /* portlint: x */\n);", [(1, 3)]),
        ("// portlint: x\nif (a) {\n  f();\n}", [(2, 2)]),
        ("function f() {\n  // portlint: x\n  g();\n  h();\n}", [(3, 3)]),
        ("// portlint: x\n\nf();", [(1, 1)]),
        ('f("// portlint: x");', []),
    ],
)
def test_a_directive_speaks_for_one_statement(source, lines):
    comments = find({"a.js": source}).comments
    assert [(each.first_line, each.last_line) for each in comments] == lines
    assert all(each.text == "x" for each in comments)
