"""Valid code that the grammars refuse, and the components that hold scripts.

tests/tools/typescript_oracle.py holds the same repairs against TypeScript's own parser.
"""

import pytest

from portlint.testing import find

TYPESCRIPT = [
    "sql<{ id: number }[]>`select ${a}`",
    "styled(Box)<{\n  // It's optional.\n  onTap?: () => void\n}>`color: red`",
    'let a: import("x").T<U>, b: keyof typeof import("x"), c: import(\n"x"\n).T[]',
    "class A { private static accessor a = 1; static [key: string]: 1 }",
    "abstract class A { protected abstract override readonly a: 1; abstract async b() }",
    "class A {\n  a\n  *b() {}\n  c\n  in = 1\n  @d<E>() f\n}",
    'export { a } from "x" with { type: "json" }',
    'export type * as a from "x"',
    'export import a = require("x")',
    'import defer * as a from "x"; import.defer("y")',
    'import { type as } from "x"',
    "export default function (a: 1): void\nexport default function (a) {}",
    "interface A {\n  (): B\n  <T extends C<() => 1>>(a: T): B\n  in2: 1\n}",
    "f<{\n  a: string\n  [key: string]: string\n}>()",
    "type A = B extends (infer C extends D ? 1 : 2) ? 1 : 2",
    "type A<type> = (type extends 1 ? any.B : (any) => `\\``)",
    "for (await using a of b) {}\nfor (a as B of c) {}",
    "let as = 1; using(as); if (i < unique.length) abstract = 1",
    "(a satisfies B) = 1",
    "String.raw`C:\\users`",
]
JSX = [
    "const a = <p>Terms & conditions, R&D &amp; more && more</p>",
    "const a = <a href=\"/?b=1&c=2\" title='&' />",
    "const a = <p>\n  <u>(b: c)</u> &\n</p>",
]


def found(name, source):
    inventory = find({name: source})
    assert not inventory.unreadable
    return [(f.value, f.site.line, f.site.column) for f in inventory.findings]


@pytest.mark.parametrize(
    ("name", "source"),
    [*(("a.ts", each) for each in TYPESCRIPT), *((n, s) for n in ("a.tsx", "a.js") for s in JSX)],
)
def test_it_is_read_and_positions_are_kept(name, source):
    lines = f"{source};process.env.SEEN".split("\n")
    assert found(name, "\n".join(lines)) == [("SEEN", len(lines), lines[-1].rindex(";") + 2)]


def test_columns_after_a_blanked_type_count_code_points():
    assert found("a.ts", 'sql<{ a: "é😀" }>`${process.env.A}`') == [("A", 1, 20)]


def test_a_repair_changes_no_name_text_or_operator():
    source = """
        sql<A[]>`a`;
        import { unique } from "./names";
        process.env[unique.name];
        process.env["A&B using.x"];
        const loaded = await import("node:process");
        process.env[flag && "SECOND"], loaded.env.THIRD;
    """
    files = {"a.ts": source, "names.ts": 'export const unique = { name: "FIRST" };'}
    plain = {**files, "a.ts": source.replace("<A[]>", "     ")}
    assert find(files) == find(plain)
    assert {"FIRST", "A&B using.x", "SECOND", "THIRD"} <= {f.value for f in find(files).findings}


def test_a_comparison_is_not_blanked_as_a_type():
    source = "sql<A[]>`a`;\na<f(process.env.SEEN) && b>`c`;"
    assert found("a.ts", source) == [("SEEN", 2, 5)]


def test_a_fault_beside_a_repair_is_placed_and_may_be_portlints():
    (unreadable,) = find({"a.ts": "sql<A[]>`a`;\n\nconst = 1;"}).unreadable
    assert unreadable.site.line == 3
    assert "the fault is portlint's" in unreadable.reason


VUE = """\
<template>
  <p>Don't {{ a < b }} é</p>
  <!-- <script>process.env.COMMENTED</script> -->
</template>
<script>export const a = process.env.FIRST</script>
<script setup lang="ts" generic="T extends A<B>">
const b: string = import.meta.env.VITE_SECOND
</script>
<style>p { color: red }</style>
"""
SVELTE = """\
<svelte:head><script type="application/ld+json">{"a": 1, "b": 2}</script></svelte:head>
<script>
  $: a = process.env.FIRST
</script>
<p>Set process.env.IN_PROSE</p><a href={import.meta.env.VITE_SECOND}>{@html `<script>(`}</a>
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "source", "wanted"),
    [
        ("a.vue", VUE, [("FIRST", 5, 26), ("VITE_SECOND", 7, 19)]),
        ("a.svelte", SVELTE, [("FIRST", 3, 10), ("VITE_SECOND", 5, 41)]),
        ("a.astro", "---\nconst a = import.meta.env.FIRST\n---\n<p>{a}</p>\n", [("FIRST", 2, 11)]),
        ("a.vue", "<template><p /></template>\n", []),
    ],
    ids=["vue", "svelte", "astro", "no script"],
)
def test_the_scripts_of_a_component_are_read(name, source, wanted, ending):
    assert found(name, source.replace("\n", ending)) == wanted


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ('\n<script lang="coffee">a = 1</script>', "a script in `coffee`"),
        ("\n<script>process.env.A", "never closed"),
        ("<script>\nconst = 1</script>", "invalid syntax"),
    ],
)
def test_a_script_that_cannot_be_read_is_reported(source, reason):
    (unreadable,) = find({"a.vue": source}).unreadable
    assert (unreadable.site.line, reason in unreadable.reason) == (2, True)
