"""Runs the Python rows' examples against the real libraries. CI does not run it.

    python tests/catalogue/observe.py --python LIBRARIES/bin/python [--unlisted] [FILE.toml ...]

Each variable, host or path that a row supplies itself, and that its example therefore does not
spell, must be `observed` in the run or else stand `in source` in the row's own package. The rest
are printed as `unconfirmed`, for a reader to settle. Every run has a network namespace of its own.
`confirm.py` checks the other half of a row: its names and arguments.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from portlint.rules.catalogue.rows import builtin_rows
from portlint.testing import read_cases

RECORDER = Path(__file__).with_name("record.py")
LOGIN = {"type": "authorized_user", "client_id": "a", "client_secret": "b", "refresh_token": "c"}
SECRET = re.compile(r"KEY|TOKEN|SECRET|_S?ID$|VERSION")
GIVEN = {
    "PATH": "/usr/bin:/bin",
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_GCE_CHECK": "true",
    "GOOGLE_CLOUD_PROJECT": "p",
    "AWS_DEFAULT_REGION": "eu-west-1",
    "AZURE_OPENAI_ENDPOINT": "https://a.example.org",
}


def claims(row):
    [case] = read_cases(row.example)
    labels = {(each.subject, each.value) for each in case.wanted}
    kinds = ("env", "hosts", "writes")
    return {
        (k, v) for k, v in labels if k in kinds and v.removeprefix("./") not in case.files["app.py"]
    }


def program(row):
    """The example, after an import of every module that it may name."""
    packages = "|".join({re.match(r"\w+", name)[0] for name in row.names})
    chains = re.findall(rf"\b(?:{packages})(?:\.[a-z_]\w*)*", row.example)
    modules = {chain.rsplit(".", cut)[0] for chain in chains for cut in range(chain.count(".") + 1)}
    return "".join(f"import {name}\n" for name in ["os", *sorted(modules)]) + row.example


def record(python, row):
    with tempfile.TemporaryDirectory() as home:
        key = Path(home, "login.json")
        key.write_text(json.dumps(LOGIN))
        secrets = {v: "x" * 32 for kind, v in claims(row) if kind == "env" and SECRET.search(v)}
        folders = {"HOME": home, "TMPDIR": home, "GOOGLE_APPLICATION_CREDENTIALS": str(key)}
        done = subprocess.run(
            ["unshare", "-rn", python, RECORDER.resolve()],
            input=program(row),
            env=secrets | GIVEN | folders,
            cwd=home,
            capture_output=True,
            text=True,
        )
    seen = json.loads(done.stdout or "{}")
    hosts = ["localhost" if h == "127.0.0.1" else h for h in seen.get("hosts", [])]
    paths = [path.removeprefix(home) for path in seen.get("writes", [])]
    return {"env": seen.get("env", []), "hosts": hosts + seen.get("held", []), "writes": paths}


@cache
def search_path(python):
    asked = [python, "-c", "import sys; print(*sys.path[1:], sep='\\n')"]
    return subprocess.run(asked, capture_output=True, text=True, check=True).stdout.splitlines()


def is_in_source(python, row, value):
    word = max(re.split(r"[*~]|<tmp>|\.cache|/", value), key=len).strip("${}.")
    packages = {re.match(r"\w+", name)[0] for name in row.names}
    places = (Path(folder, name) for folder in search_path(python) for name in packages)
    folders = [place for place in places if place.is_dir()]
    grep = ["grep", "-rqF", "--include=*.py", "--include=*.ini", "--", word, *folders]
    return bool(folders) and subprocess.run(grep).returncode == 0


def verdict(python, row, seen, kind, value):
    pattern = re.sub(r"^(?:~|<tmp>|\.)(?=/)", "", value) + "*" * (kind == "writes")
    if any(fnmatchcase(each, pattern) for each in seen[kind]):
        return "observed"
    return "in source" if is_in_source(python, row, value) else "unconfirmed"


def unlisted(row, seen):
    specs = (spec for effect, spec in row.effects if effect in ("env", "family"))
    listed = [name for spec in specs for name in json.dumps(spec.get("value", "")).split('"')]
    return [name for name in seen["env"] if not any(fnmatchcase(name, each) for each in listed)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--python", required=True, help="an interpreter that has the libraries")
    parser.add_argument("--unlisted", action="store_true", help="print the other variables read")
    args = parser.parse_args()
    tally = Counter()
    for row in builtin_rows():
        is_chosen = row.where.startswith(tuple(args.files) or "") and "standard-" not in row.where
        if not (is_chosen and row.language == "python" and row.names and claims(row)):
            continue
        seen = record(args.python, row)
        for kind, value in sorted(claims(row)):
            tally[said := verdict(args.python, row, seen, kind, value)] += 1
            if said == "unconfirmed":
                print(f"unconfirmed: {row.where}: {kind} {value}", flush=True)
        if args.unlisted:
            print(f"unlisted: {row.where}:", *unlisted(row, seen), flush=True)
    print(", ".join(f"{count} {said}" for said, count in tally.most_common()))


if __name__ == "__main__":
    main()
