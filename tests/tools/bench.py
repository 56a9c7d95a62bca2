"""Times `portlint check` and its peers on the same source, and prints the ratios of CPU time."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from editing import server_lines
from history import replay
from measuring import Command, Cost, compare, measure, typical, warn_unless_idle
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
    "server": Row("django", "server"),
    "server-mlflow": Row("mlflow-skinny", "server"),
    "tenfold": Row("django", "tenfold", ("one copy",)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help=f"default: --history, or else {', '.join(ROWS)}")
    add("--corpus", type=Path, default=".corpus/sources", help="missing sources are put here")
    add("--peers", type=Path, default=".corpus/peers", help="the peers' virtual environment")
    add("--semgrep-rules", type=Path, metavar="FILE", help="without this, semgrep is left out")
    add("--rounds", type=int, default=3, help="runs of each command (default: 3)")
    add("--package", choices=PACKAGES, help="run the rows on this in place of their own")
    add("--jobs", type=int, default=1, help="portlint's worker processes (default: 1)")
    add = parser.add_argument_group("replaying commits").add_argument
    add("--history", action="append", default=[], metavar="PATH[:FOLDER]", help="a git repository")
    add("--commits", type=int, default=25, help="the last N that touch the folder (default: 25)")
    add("--against", type=Path, metavar="PORTLINT", help="another executable (default: bandit)")
    add("--verify", action="store_true", help="fail unless each report equals that of --no-cache")
    args = parser.parse_args()
    if unknown := set(args.rows) - ROWS.keys():
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    if min(args.rounds, args.commits, args.jobs) < 1:
        parser.error("--rounds, --commits and --jobs must be 1 or more")
    if (args.against or args.verify) and not args.history:
        parser.error("--against and --verify need --history")
    if args.against and not (args.against.is_file() and os.access(args.against, os.X_OK)):
        parser.error(f"{args.against} is not an executable file")
    print("| Run | portlint | Against | Ratio |\n|---|---|---|---|", flush=True)
    for source in args.history:
        warn_unless_idle()
        print(*_history_lines(source, args), sep="\n", flush=True)
    for name in args.rows or (() if args.history else ROWS):
        warn_unless_idle()
        row = ROWS[name]._replace(package=args.package or ROWS[name].package)
        with working_copy(row.package, args.corpus) as folder:
            print(*_lines(row, folder, args), sep="\n", flush=True)


def _lines(row: Row, folder: Path, args: argparse.Namespace) -> Iterator[str]:
    if row.run == "server":
        return server_lines(row.package, folder, _peer("ruff", folder, args))
    return _table_lines(row, compare(dict(_commands(row, folder, args)), args.rounds))


def _history_lines(source: str, args: argparse.Namespace) -> Iterator[str]:
    peer = args.against or partial(_bandit_on_scanned_files, args=args)
    own, others = replay(source, args.commits, peer, args.jobs, args.verify)
    costs = {"portlint": typical(own), str(args.against or "bandit"): typical(others)}
    return _table_lines(Row(source, f"median of {args.commits} commits"), costs)


def _bandit_on_scanned_files(folder: Path, args: argparse.Namespace) -> Command:
    """A repository has tests, which portlint leaves out and which would flatter it."""
    listing = [*PORTLINT, "scan", "--files", "--no-cache", "--jobs", str(args.jobs)]
    names = subprocess.run(listing, cwd=folder, capture_output=True, text=True).stdout.splitlines()
    if not (modules := [f"./{name}" for name in names if name.endswith(".py")]):
        sys.exit("bandit has no Python to read here: name another portlint with --against")
    return Command([*_peer("bandit", folder, args).arguments[:-1], *modules], folder)


def _commands(row: Row, folder: Path, args: argparse.Namespace) -> Iterator[tuple[str, Command]]:
    if row.run == "tenfold":
        yield "portlint", _portlint(_ten_copies(folder), "cold", args.jobs)
        yield "one copy", _portlint(folder, "cold", args.jobs)
        return
    yield "portlint", _portlint(folder, row.run, args.jobs)
    for peer in row.against:
        if peer == "semgrep" and not args.semgrep_rules:
            print("semgrep is left out: SEMGREP_RULES names no rule file", file=sys.stderr)
        else:
            yield peer, _peer(peer, folder, args)


def _portlint(folder: Path, run: str, jobs: int) -> Command:
    cache = folder.with_name(f"{folder.name}.cache")
    measure(Command([*PORTLINT, "init", "--cache-dir", str(cache)], folder))
    check = Command([*PORTLINT, "check", "--cache-dir", str(cache), "--jobs", str(jobs)], folder)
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
        yield f"{start} | {peer}: {_spelled(cost)} | {own.cpu / cost.cpu:.2f} |"


def _spelled(cost: Cost) -> str:
    return f"{cost.cpu:.2f} s, {cost.megabytes:.0f} MB"


if __name__ == "__main__":
    main()
