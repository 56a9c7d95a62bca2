"""Times `portlint check` and its peers on the same source, and prints the ratios."""

import argparse
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from editing import saved_edits, server_lines
from measuring import Command, Cost, compare, measure
from packages import PACKAGES, PIP, PORTLINT, working_copy

PEERS = {"bandit": "1.9.4", "ruff": "0.17.8", "semgrep": "1.189.0"}


class Row(NamedTuple):
    package: str
    run: str
    against: tuple[str, ...] = ("bandit",)


COLD = "mlflow-skinny kombu ansible-core prefect datasette celery wagtail scrapy streamlit synapse"
ROWS = {
    "django": Row("django", "cold", ("bandit", "semgrep")),
    **{name: Row(name, "cold") for name in COLD.split()},
    "unchanged": Row("django", "unchanged", ("ruff",)),
    "edited": Row("django", "edited"),
    "function": Row("django", "one function edited", ("unchanged",)),
    "server": Row("django", "server"),
    "server-mlflow": Row("mlflow-skinny", "server"),
    "tenfold": Row("django", "tenfold", ("one copy",)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help=f"default: all of {', '.join(ROWS)}")
    add("--corpus", type=Path, default=".corpus/sources", help="missing sources are put here")
    add("--peers", type=Path, default=".corpus/peers", help="the peers' virtual environment")
    add("--semgrep-rules", type=Path, metavar="FILE", help="without this, semgrep is left out")
    add("--rounds", type=int, default=3, help="runs of each command (default: 3)")
    add("--package", choices=PACKAGES, help="run the rows on this in place of their own")
    args = parser.parse_args()
    if unknown := set(args.rows) - ROWS.keys():
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    if args.rounds < 1:
        parser.error("--rounds must be 1 or more")
    print("| Run | portlint | Against | Ratio |\n|---|---|---|---|", flush=True)
    for name in args.rows or ROWS:
        row = ROWS[name]._replace(package=args.package or ROWS[name].package)
        with working_copy(row.package, args.corpus) as folder:
            print(*_lines(row, folder, args), sep="\n", flush=True)


def _lines(row: Row, folder: Path, args: argparse.Namespace) -> Iterator[str]:
    if row.run == "server":
        return server_lines(row.package, folder, _peer("ruff", folder, args))
    # What an edit costs depends on the function, so it takes many to tell.
    rounds = args.rounds * (7 if row.run == "one function edited" else 1)
    return _table_lines(row, compare(dict(_commands(row, folder, args)), rounds))


def _commands(row: Row, folder: Path, args: argparse.Namespace) -> Iterator[tuple[str, Command]]:
    if row.run == "tenfold":
        yield "portlint", _portlint(_ten_copies(folder), "cold")
        yield "one copy", _portlint(folder, "cold")
        return
    check = _portlint(folder, row.run)
    if row.run == "one function edited":
        yield "portlint", check._replace(prepare=partial(next, saved_edits(folder)))
        yield "unchanged", check
        return
    yield "portlint", check
    for peer in row.against:
        if peer == "semgrep" and not args.semgrep_rules:
            print("semgrep is left out: SEMGREP_RULES names no rule file", file=sys.stderr)
        else:
            yield peer, _peer(peer, folder, args)


def _portlint(folder: Path, run: str) -> Command:
    cache = folder.with_name(f"{folder.name}.cache")
    measure(Command([*PORTLINT, "init", "--cache-dir", str(cache)], folder))
    check = Command([*PORTLINT, "check", "--cache-dir", str(cache)], folder)
    if run == "cold":
        return check._replace(prepare=partial(shutil.rmtree, cache))
    return check._replace(prepare=partial(_edit, folder)) if run == "edited" else check


def _edit(folder: Path) -> None:
    """Adds a statement to a module that is larger than nine in ten."""
    modules = sorted(folder.rglob("*.py"), key=lambda path: (path.stat().st_size, path))
    with modules[len(modules) * 9 // 10].open("a") as file:
        file.write(f"\nEDITED = {uuid4().int}\n")


def _ten_copies(folder: Path) -> Path:
    """Each copy has its own name and imports itself, and no two files share a cache entry."""
    root, name = folder.with_name("tenfold"), folder.name.encode()
    for number in range(10):
        for module in folder.rglob("*.py"):
            copy = root / f"{folder.name}{number}" / module.relative_to(folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            source = re.sub(rb"\b%b\b" % name, b"%b%d" % (name, number), module.read_bytes())
            copy.write_bytes(source + b"\n# %d\n" % number)
    return root


def _peer(name: str, folder: Path, args: argparse.Namespace) -> Command:
    programs = args.peers.absolute() / "bin"
    if not (programs / name).exists():
        print(f"installing {name}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", args.peers], check=True)
        subprocess.run([programs / "python", *PIP, "install", f"{name}=={PEERS[name]}"], check=True)
    if name == "bandit":
        options = ["--quiet", "--exit-zero", "--recursive"]
    elif name == "ruff":
        options = ["check", "--quiet", "--exit-zero", "--no-cache", "--isolated"]
    else:
        options = ["scan", "--quiet", "--metrics=off", "--disable-version-check"]
        options += ["--config", str(args.semgrep_rules.absolute())]
    return Command([str(programs / name), *options, "."], folder)


def _table_lines(row: Row, costs: dict[str, Cost]) -> Iterator[str]:
    own = costs.pop("portlint")
    start = f"| {row.package}, {row.run} | {_spelled(own)}"
    for peer, cost in costs.items():
        yield f"{start} | {peer}: {_spelled(cost)} | {own.seconds / cost.seconds:.2f} |"


def _spelled(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB"


if __name__ == "__main__":
    main()
