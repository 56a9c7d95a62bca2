"""What `check --fix` does to JavaScript and TypeScript, and what it leaves."""

import shutil
import subprocess

import pytest

ESM = {"package.json": {"type": "module"}}
REACT = {"package.json": {"type": "module", "dependencies": {"react": "19"}}}
STAMP = "export const x = Date.now()\n"
UUID = "import { randomUUID } from 'node:crypto'\n\nexport const x = randomUUID()\n"


def node(file):
    if not shutil.which("node"):
        pytest.skip("node is not installed")
    return subprocess.run(["node", file], capture_output=True, text=True, check=True).stdout


def test_an_es_module(scratch, project, fixed):
    source = "#!/usr/bin/env node\nconsole.log(typeof Date.now(), new Date instanceof Date);\n"
    project(ESM | {"main.js": source}, "clock.js")
    assert fixed()[0] == {
        "main.js": '#!/usr/bin/env node\n\nimport * as clock from "./clock.js";\n\n'
        "console.log(typeof clock.now(), clock.currentDate() instanceof Date);\n",
        "clock.js": "// The one place that reads the clock.\n\n"
        "export function now() {\n  return Date.now();\n}\n\n"
        "export function currentDate() {\n  return new Date();\n}\n",
    }
    assert (node("main.js"), scratch.check()) == ("number true\n", (0, []))


def test_commonjs_with_a_provider_that_is_there(scratch, project, fixed):
    provider = "function stamp() {\n\treturn Date.now()\n}\n\nmodule.exports = { stamp }\n"
    source = (
        "'use strict'\nconst { createHash, randomBytes } = require('crypto')\n\n"
        "console.log(Date.now() > 0, randomBytes(4).length, createHash.name)\n"
    )
    project({"lib/world.js": provider, "main.js": source}, "lib/world.js", "lib/world.js")
    assert fixed()[0]["main.js"] == (
        "'use strict'\nconst { createHash } = require('crypto')\n"
        "const world = require('./lib/world')\n\n"
        "console.log(world.stamp() > 0, world.randomBytes(4).length, createHash.name)\n"
    )
    assert (node("main.js"), scratch.check()) == ("true 4 createHash\n", (0, []))


@pytest.mark.parametrize(
    ("own", "added"),
    [
        ("./db", "./lib/clock"),
        ("./db.js", "./lib/clock.js"),
        ("./db.ts", "./lib/clock.ts"),
        ("@/db", "@/lib/clock"),
    ],
)
def test_the_import_is_spelled_like_the_others(project, fixed, own, added):
    config = {"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}
    head = f"import {{ db }} from '{own}'\n"
    files = {"tsconfig.json": config, "src/db.ts": "export const db = 1\n", "src/lib/.keep": ""}
    project(files | {"src/a.ts": f"{head}\n{STAMP}"}, "src/lib/clock.ts")
    changed, _ = fixed()
    assert changed["src/a.ts"].startswith(f"{head}import * as clock from '{added}'\n\n")
    assert "export function now(): number {" in changed["src/lib/clock.ts"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("import { v4, validate } from 'uuid'\n", "import { validate } from 'uuid'\n"),
        ("import { validate, v7 as v4 } from 'uuid'\n", "import { validate } from 'uuid'\n"),
        ("import {\n  v4,\n  NIL,\n} from 'uuid'\n", "import {\n  NIL,\n} from 'uuid'\n"),
        ("import all, { v4 } from 'uuid'\n", "import all from 'uuid'\n"),
        ("import { v4, type T } from 'uuid'\n", "import { type T } from 'uuid'\n"),
        ("import { v4 } from 'uuid'\nimport './z.js'\n", "import './z.js'\n"),
    ],
)
def test_a_name_that_is_left_unused_goes(project, fixed, before, after):
    project(ESM | {"a.ts": f"{before}\nexport const x = v4()\n"}, None, "ids.ts")
    assert fixed()[0]["a.ts"].startswith(f"{after}import * as ids from './ids.js'\n\nexport")


@pytest.mark.parametrize("use", ["export { v4 }", "let f: typeof v4", "const o = { v4 }"])
def test_a_name_with_another_use_stays(project, fixed, use):
    project(ESM | {"a.ts": f"import {{ v4 }} from 'uuid'\n\nv4()\n{use}\n"}, None, "ids.ts")
    assert fixed()[0]["a.ts"].startswith("import { v4 } from 'uuid'\n")


def test_an_alias_does_not_show_that_a_relative_import_needs_no_extension(project, fixed):
    manifest = {"type": "module", "imports": {"#db": "./db.js"}}
    source = "import '#db'\n\nconsole.log(typeof Date.now())\n"
    project({"package.json": manifest, "db.js": "", "a.js": source}, "clock.js")
    assert "'./clock.js'" in fixed()[0]["a.js"]
    assert node("a.js") == "number\n"


def test_a_name_that_is_taken_is_avoided(project, fixed):
    project(ESM | {"a.js": "export const f = (clock) => [clock, Date.now()]\n"}, "clock.js")
    assert fixed()[0]["a.js"].endswith("[clock, clockProvider.now()]\n")


@pytest.mark.parametrize(
    ("files", "provider", "reason"),
    [
        (ESM | {"a.js": STAMP}, "clock.ts", "is TypeScript"),
        (ESM | {"a.cjs": "exports.x = Date.now()\n"}, "clock.js", "is CommonJS"),
        ({"a.js": "var x = Date.now()\n"}, "clock.js", "plain script"),
        (
            ESM | {"b/a.js": STAMP, "b/package.json": {"type": "module"}},
            "clock.js",
            "another package.json",
        ),
        (ESM | {"a.js": "page.evaluate(() => [Date.now()])\n"}, "clock.js", "may be run where"),
        (ESM | {"a.js": f"{STAMP}const f = (Date) => 1\n"}, "clock.js", "not a global"),
        (ESM | {"a.js": "export const x = Date()\n"}, "clock.js", "no function is known"),
        (ESM | {"a.js": STAMP, "clock.js": "export * from './a.js'\n"}, "clock.js", "circular"),
        (ESM | {"a.js": STAMP, "clock.js": "import Date from 'x'\n"}, "clock.js", "own meaning"),
        (ESM | {"a.js": STAMP, "clock.js": "'use server'\n"}, "clock.js", "directive"),
        (ESM | {"a.js": STAMP}, "clock.py", "in this language"),
        (REACT | {"a.js": STAMP}, "clock.server.js", "a browser may load"),
        (REACT | {"a.js": STAMP, "clock.js": "import fs from 'fs'\n"}, "clock.js", "a browser"),
    ],
)
def test_what_is_left(project, fixed, files, provider, reason):
    project(files, provider)
    changed, summary = fixed()
    assert (changed, "left 1\n" in summary, reason in summary) == ({}, True, True), summary


def test_a_provider_that_a_browser_may_load_gets_no_module_of_nodes(project, fixed):
    project(REACT | {"a.js": "export const x = Math.random()\n", "b.js": UUID}, None, "dice.js")
    changed, summary = fixed()
    assert {*changed} == {"a.js", "dice.js"}
    assert "a browser may load `dice.js`: b.js:3" in summary
