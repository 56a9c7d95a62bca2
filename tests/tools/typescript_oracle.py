"""Holds portlint's JavaScript parser against TypeScript's own.

    python tests/tools/typescript_oracle.py --typescript node_modules/typescript FOLDER...

Prints each file that TypeScript's parser accepts and portlint refuses, and exits 1 if there is one.
Needs Node. The files are only parsed.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

from portlint.ir.frontend import Sought
from portlint.ir.outline import SourceError
from portlint.languages.javascript.frontend import outline

ASK = """
const ts = require(process.argv[1]), fs = require("fs");
const accepts = (path) => {
  const text = fs.readFileSync(path, "utf8");
  return ts.createSourceFile(path, text, ts.ScriptTarget.Latest).parseDiagnostics.length === 0;
};
console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, "utf8")).map(accepts)));
"""


def accepted_by_typescript(typescript, paths):
    done = subprocess.run(
        ["node", "-e", ASK, str(typescript.resolve())],
        input=json.dumps([str(path) for path in paths]),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return json.loads(done.stdout)


def refusal(path):
    try:
        outline(path.name, path.read_bytes(), Sought())
    except SourceError as error:
        return f"{path}:{error.line}:{error.column}: {error.reason}"
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--typescript", required=True, type=Path, help="the installed package")
    parser.add_argument("--suffixes", default=".ts,.tsx,.jsx")
    args = parser.parse_args()
    sys.setrecursionlimit(20_000)
    paths = sorted(
        path
        for folder in args.folders
        for path in folder.rglob("*")
        if path.suffix in args.suffixes.split(",") and ".d." not in path.name and path.is_file()
    )
    counts = Counter()
    for path, is_valid in zip(paths, accepted_by_typescript(args.typescript, paths), strict=True):
        reason = refusal(path)
        counts["valid" if is_valid else "invalid", "refused" if reason else "read"] += 1
        if is_valid and reason:
            print(reason)
    print(", ".join(f"{n:,} {' and '.join(kind)}" for kind, n in sorted(counts.items())))
    return 1 if counts["valid", "refused"] or not paths else 0


if __name__ == "__main__":
    sys.exit(main())
