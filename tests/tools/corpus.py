"""Scans pinned packages, and shows how their findings changed since the previous run."""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from packages import PACKAGES, PORTLINT, working_copy


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="PACKAGE", help=f"default: all of {', '.join(PACKAGES)}")
    add("--corpus", type=Path, default=".corpus/sources", help="missing sources are put here")
    add("--findings", type=Path, default=".corpus/findings", help="findings are kept here")
    add("--timeout", type=float, metavar="SECONDS", help="give up on a run of portlint after this")
    add(
        "--verify",
        action="store_true",
        help="also require that check passes after init, and that --exhaustive, --jobs and "
        "the cache change nothing",
    )
    args = parser.parse_args()
    if unknown := set(args.names) - PACKAGES.keys():
        parser.error(f"no such package: {', '.join(sorted(unknown))}")
    failed = []
    for name in args.names or PACKAGES:
        try:
            faults = _examine(name, args)
        except (OSError, subprocess.SubprocessError) as error:
            faults = [f"{error} {getattr(error, 'stderr', None) or ''}"]
        for fault in faults:
            print(f"{name}: FAILED: {fault}", flush=True)
        failed += faults
    return int(bool(failed))


class _Portlint:
    def __init__(self, folder: Path, timeout: float | None) -> None:
        self._folder = folder
        self._timeout = timeout
        self.cached = ("--cache-dir", str(folder.with_name("cache")))

    def run(self, *args: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [*PORTLINT, *args],
            cwd=self._folder,
            capture_output=True,
            text=True,
            timeout=self._timeout,
        )

    def scan(self, *args: str) -> str:
        result = self.run("scan", "--format", "json", *args)
        if not result.stdout:  # With an unreadable file, there is still a report.
            result.check_returncode()
        return result.stdout


def _examine(name: str, args: argparse.Namespace) -> list[str]:
    with working_copy(name, args.corpus) as folder:
        portlint = _Portlint(folder, args.timeout)
        start = time.perf_counter()
        output = portlint.scan("--no-cache", "--jobs", "2")
        seconds = time.perf_counter() - start
        report = json.loads(output)
        lines = [
            "{file}:{line}:{column} {rule} {value}".format_map(each) for each in report["findings"]
        ]
        print(f"{name}: {len(lines)} findings in {report['scanned']} files, {seconds:.1f} s")
        for change in _changes(lines, args.findings / f"{name}.txt"):
            print(f"  {change}", flush=True)
        faults = ["{file}: {why}".format_map(each) for each in report["errors"]]
        if args.verify:
            faults += _verify(portlint, output)
            if not faults:
                print("  verified", flush=True)
        return faults


def _changes(lines: list[str], record: Path) -> list[str]:
    """What differs from the record, which is then replaced."""
    changes = ["no previous run"]
    if record.exists():
        old, new = Counter(record.read_text(encoding="utf-8").splitlines()), Counter(lines)
        signed = [(line, "-") for line in old - new] + [(line, "+") for line in new - old]
        changes = [f"{sign} {line}" for line, sign in sorted(signed)] or ["unchanged"]
    record.parent.mkdir(parents=True, exist_ok=True)
    record.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return changes


def _verify(portlint: _Portlint, expected: str) -> Iterator[str]:
    for variant, options in [
        ("one job", ("--jobs", "1", *portlint.cached)),
        ("the cache", portlint.cached),
        ("--exhaustive", ("--exhaustive", *portlint.cached)),
    ]:
        if (output := portlint.scan(*options)) != expected:
            old, new = (
                set(map(json.dumps, json.loads(each)["findings"])) for each in (expected, output)
            )
            details = [f"- {each}" for each in sorted(old - new)]
            details += [f"+ {each}" for each in sorted(new - old)]
            yield "\n    ".join([f"{variant} changes the report", *details])
    for command in ("init", "check"):
        if (result := portlint.run(command, *portlint.cached)).returncode:
            yield f"{command} exits {result.returncode}\n{result.stdout}{result.stderr}"


if __name__ == "__main__":
    sys.exit(main())
