"""Holds what portlint says of npm packages against those that are installed. CI does not run it.

    unshare -rn python tests/catalogue/confirm_node.py FOLDER/node_modules

It loads each package named, so run it with the network off. It calls nothing. A name must exist
as far as its first call; the methods after that, and the row's keys, variables and hosts, must
occur in the code of the package or of what it depends on. `wrong` lines make it exit 1,
though the name may be that of another version.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

from portlint.api import Hook
from portlint.rulebook.modules import builtin_modules
from portlint.rules.catalogue.rows import builtin_rows, listed

MISSING = """
const [module, ...paths] = process.argv.slice(1);
const loaded = await import(module);
const has = (path) => [loaded, loaded.default].some(
  (root) => path.split(".").filter(Boolean).reduce((held, name) => held?.[name], root));
console.log(JSON.stringify(paths.filter((path) => !has(path))));
process.exit();
"""
NAME = re.compile(r"npm:((?:@[\w-]+/)?[\w-]+(?:\.js\b)?)([\w/-]*)([^(]*)(.*)")


def claims():
    """Each name, and the words that its package must hold."""
    for row in builtin_rows():
        specs = [spec for effect, spec in row.effects if effect in ("env", "connects", "writes")]
        keys = [key for spec in specs for key in listed(spec.get("key"))]
        values = [v.strip("*.") for s in specs for v in listed(s.get("value")) if "<" not in v]
        yield from ((name, values, keys) for name in row.names)
    for module in builtin_modules():
        for hook in (each for each in vars(module).values() if isinstance(each, Hook)):
            yield from ((name.removesuffix(".*"), [], []) for name in hook.names)


@cache
def code_of(folder):
    files = (p for p in folder.rglob("*") if p.suffix in (".js", ".mjs", ".cjs", ".ts"))
    return "\n".join(p.read_text(errors="replace") for p in files if p.is_file())


def occurs(word, modules, package):
    pending = [package]
    for name in pending:
        if (manifest := modules / name / "package.json").exists():
            if word in code_of(modules / name):
                return True
            pending += json.loads(manifest.read_text()).get("dependencies", {}).keys() - {*pending}
    return False


def faults(modules, package, subpath, wanted):
    command = ["node", "--input-type=module", "-e", MISSING, package + subpath]
    paths = sorted({path for path, *_ in wanted})
    done = subprocess.run([*command, *paths], cwd=modules.parent, capture_output=True, text=True)
    if done.returncode:
        yield "unconfirmed", "it does not load here"
    else:
        for path in json.loads(done.stdout.splitlines()[-1]):
            if not occurs(f"export interface {path[1:]} ", modules, package):
                yield "wrong", f"no {path}"
    for path, rest, values, keys in wanted:
        for word in (*re.findall(r"\w+", rest), *values):
            if not occurs(word, modules, package):
                yield "wrong", f"{path}: no `{word}`"
        if keys and not any(occurs(key.split(".")[-1], modules, package) for key in keys):
            yield "wrong", f"{path}: none of {keys}"
    code_of.cache_clear()


def main(modules):
    by_module, verdicts = defaultdict(list), set()
    for name, values, keys in claims():
        if match := NAME.fullmatch(name):
            by_module[match[1], match[2]].append((match[3], match[4], values, keys))
    installed = {key: each for key, each in by_module.items() if (modules / key[0]).exists()}
    for (package, subpath), wanted in sorted(installed.items()):
        for verdict, detail in dict.fromkeys(faults(modules, package, subpath, wanted)):
            verdicts.add(verdict)
            print(f"{verdict}: {package}{subpath}: {detail}")
    print(f"{len(installed)} of {len(by_module)} modules are installed")
    return "wrong" in verdicts or not installed


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
