"""Scans pinned packages, and fails if their findings or cost differ from the committed record."""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import mutations
from packages import CORPUS, PACKAGES, PORTLINT, working_copy

RECORDS = Path(__file__).parents[1] / "corpus"
COUNTED = (sys.executable, "-P", str(Path(__file__).with_name("counted.py")))
SHUFFLED = (sys.executable, str(Path(__file__).with_name("shuffled.py")))
REVERSED = (sys.executable, str(Path(__file__).with_name("reversed_files.py")))
COST_TOLERANCE = 0.1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="PACKAGE", help=f"default: all of {', '.join(CORPUS)}")
    add("--corpus", type=Path, default=".corpus/sources", help="missing sources are put here")
    add("--accept", action="store_true", help="write the findings to the record")
    add(
        "--verify",
        action="store_true",
        help="also require that check passes after init, and that --exhaustive, --jobs, the cache "
        "and the order of files and units change nothing",
    )
    add("--shuffles", type=int, default=10, help="orders that --verify tries (default: 10)")
    add("--edits", type=int, default=0, help="random edits that a session must follow exactly")
    args = parser.parse_args()
    if unknown := set(args.names) - PACKAGES.keys():
        parser.error(f"no such package: {', '.join(sorted(unknown))}")
    failed = []
    for name in args.names or CORPUS:
        try:
            faults = _examine(name, args)
        except (OSError, subprocess.SubprocessError) as error:
            faults = [f"{error} {getattr(error, 'stderr', None) or ''}"]
        for fault in faults:
            print(f"{name}: FAILED: {fault}", flush=True)
        failed += faults
    return int(bool(failed))


class _Portlint:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.cached = ("--cache-dir", str(folder.with_name("cache")))

    def run(self, *args: str, program=PORTLINT) -> subprocess.CompletedProcess[str]:
        return subprocess.run([*program, *args], cwd=self._folder, capture_output=True, text=True)

    def scan(self, *args: str, program=PORTLINT) -> dict:
        """The JSON report. `COUNTED` adds the `cost` to it."""
        result = self.run("scan", "--format", "json", *args, program=program)
        if not result.stdout:  # With an unreadable file, there is still a report.
            result.check_returncode()
        cost = json.loads(result.stderr.splitlines()[-1]) if program is COUNTED else None
        return json.loads(result.stdout) | {"cost": cost}


def _examine(name: str, args: argparse.Namespace) -> list[str]:
    with working_copy(name, args.corpus) as folder:
        portlint, start = _Portlint(folder), time.perf_counter()
        report = portlint.scan("--no-cache", "--jobs", "2", program=COUNTED)
        seconds, findings = time.perf_counter() - start, report["findings"]
        print(f"{name}: {len(findings)} findings in {report['scanned']} files, {seconds:.1f} s")
        faults = ["{file}: {why}".format_map(each) for each in report["errors"]]
        record, lines = RECORDS / f"{name}.txt", _compact(findings)
        if args.accept:
            text = "".join(f"{line}\n" for line in [json.dumps(report["cost"]), *lines])
            record.write_text(text, encoding="utf-8")
        else:
            faults += _against_record(record, report["cost"], lines)
        if args.verify:
            faults += _verify(portlint, findings, args.shuffles)
        if args.edits:
            names = (path for path in folder.rglob("*") if path.is_file())
            files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in names}
            faults += mutations.differences(files, 0, args.edits, folder.with_name("edits"))
        return faults


def _against_record(record: Path, cost: dict[str, int], lines: list[str]) -> Iterator[str]:
    """A record's first line is the cost, and the others are the findings."""
    first, *recorded = record.read_text(encoding="utf-8").splitlines()
    if changes := _changes(recorded, lines):
        yield "\n    ".join(["the findings changed; if rightly, --accept", *changes])
    for unit, before in json.loads(first).items():
        if abs(cost[unit] - before) > COST_TOLERANCE * before:
            yield f"its {unit} went from {before} to {cost[unit]}; if rightly, --accept"


def _compact(findings: list[dict]) -> list[str]:
    """A line for each value in a file, with the lines that it is found on."""
    places = defaultdict(set)
    for each in findings:
        places["{file} {rule} {value!r}".format_map(each)].add(each["line"])
    return [f"{key} {' '.join(map(str, sorted(lines)))}" for key, lines in sorted(places.items())]


def _changes(old: list[str], new: list[str]) -> list[str]:
    before, after = Counter(old), Counter(new)
    signed = [(line, "-") for line in before - after] + [(line, "+") for line in after - before]
    return [f"{sign} {line}" for line, sign in sorted(signed)]


def _verify(portlint: _Portlint, expected: list[dict], shuffles: int) -> Iterator[str]:
    def differences(variant: str, *options: str, program=PORTLINT, form=_whole) -> str:
        found = portlint.scan(*options, *portlint.cached, program=program)["findings"]
        changes = _changes(form(expected), form(found))
        return "\n    ".join([f"{variant} changes the findings", *changes]) if changes else ""

    def shuffled(seed: int) -> str:
        return differences(f"order {seed}", "--jobs", "1", program=(*SHUFFLED, str(seed)))

    faults = [differences("one job", "--jobs", "1"), differences("the cache")]
    with ThreadPoolExecutor(2) as pool:
        others = [
            pool.submit(differences, "--exhaustive", "--exhaustive"),
            # Of two routes that are as short, a trace may show the other.
            pool.submit(differences, "renaming", "--jobs", "1", program=REVERSED, form=_compact),
        ]
        faults += [*pool.map(shuffled, range(shuffles)), *(each.result() for each in others)]
    yield from filter(None, faults)
    for command in ("init", "check"):
        if (result := portlint.run(command, *portlint.cached)).returncode:
            yield f"{command} exits {result.returncode}\n{result.stdout}{result.stderr}"


def _whole(findings: list[dict]) -> list[str]:
    return list(map(json.dumps, findings))


if __name__ == "__main__":
    sys.exit(main())
