"""Runs a command under two profiles, and finds the variable that bends its result."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from portlint.commands.confine.env_files import read_env_file
from portlint.commands.run import summary
from portlint.commands.run.environment import choose_variables
from portlint.commands.run.masking import Secrets
from portlint.commands.run.observation import temporary_folder
from portlint.commands.run.process import Job
from portlint.commands.run.trial import Subject, Trial
from portlint.commands.swap.leaks import find_leaks
from portlint.commands.swap.shapes import ABSENT, Comparison, Difference, Pointer
from portlint.commands.swap.workspace import Workspace
from portlint.model.errors import PortlintError

_OWN_VARIABLES = ("HOME", "TMPDIR")


class Run(NamedTuple):
    profile: str
    variables: Mapping[str, str]
    trial: Trial
    result: object
    """`ABSENT` if there is none."""
    faults: tuple[str, ...]
    leaks: tuple[tuple[Pointer, str], ...]

    @property
    def succeeded(self) -> bool:
        return not (self.trial.report.status or self.faults or self.leaks)


class Blame(NamedTuple):
    """What the reruns showed."""

    steady: bool
    """A second run of the same profile gave the same result."""
    variables: tuple[str, ...] = ()
    """Those that bend the result on their own."""


class Outcome(NamedTuple):
    runs: tuple[Run, Run]
    swapped: tuple[str, ...]
    differences: tuple[Difference, ...]
    blame: Blame | None
    secrets: Secrets

    @property
    def passed(self) -> bool:
        same_shape = not any(each.is_fault for each in self.differences)
        return same_shape and all(run.succeeded for run in self.runs)


class Swap:
    """Everything is validated on construction, before any command starts."""

    def __init__(
        self,
        subject: Subject,
        job: Job,
        files: tuple[Path, Path],
        result: Path,
        may_differ: Sequence[Pointer],
    ) -> None:
        self._subject, self._job, self._may_differ = subject, job, may_differ
        self._result_name, self._result = str(result), Path(os.path.realpath(result))
        if not self._result.is_relative_to(subject.project.folder) or self._result.is_dir():
            raise PortlintError(
                f"--result {result} must be a file inside the project, so that each copy has one"
            )
        self._profiles = [(str(file), self._profile(file)) for file in files]
        first, second = (variables for _, variables in self._profiles)
        self._swapped = tuple(sorted(n for n in first | second if first.get(n) != second.get(n)))
        self._secrets = Secrets(subject.contract, first, second)

    def perform(self, announce: Callable[[str], None]) -> Outcome:
        runs = []
        for name, variables in self._profiles:
            announce(f"running with {name}")
            runs.append(self._run(name, variables, self._job._replace(streams="stderr")))
        first, second = runs
        differences = self._compare(first, second)
        outcome = Outcome((first, second), self._swapped, differences, None, self._secrets)
        if outcome.passed or not (first.succeeded or second.succeeded):
            return outcome
        sound, other = (first, second) if first.succeeded else (second, first)
        return outcome._replace(blame=self._blame(sound, other, announce))

    def _profile(self, file: Path) -> dict[str, str]:
        contract, given = self._subject.contract, read_env_file(file)
        chosen = choose_variables(contract, given, str(file), self._subject.families)
        # Dropping one silently would pass a swap that never took place.
        for name in given:
            if name in _OWN_VARIABLES:
                raise PortlintError(f"{file} sets `{name}`, but each run is given its own")
            if name not in chosen:
                raise PortlintError(f"{file} sets `{name}`, which the contract does not declare")
        return chosen

    def _blame(self, sound: Run, other: Run, announce: Callable[[str], None]) -> Blame:
        def bends(*names: str) -> bool:
            change = f"`{names[0]}` from {other.profile}" if names else "nothing changed"
            announce(f"running {sound.profile} again, with {change}")
            variables = {n: v for n, v in sound.variables.items() if n not in names}
            variables |= {n: v for n, v in other.variables.items() if n in names}
            rerun = self._run(sound.profile, variables, self._job._replace(streams="silent"))
            return not rerun.succeeded or any(each.is_fault for each in self._compare(sound, rerun))

        if bends():
            return Blame(steady=False)
        if len(self._swapped) == 1:
            return Blame(True, self._swapped)
        return Blame(True, tuple(filter(bends, self._swapped)))

    def _compare(self, first: Run, second: Run) -> tuple[Difference, ...]:
        if first.result is ABSENT or second.result is ABSENT:
            return ()
        comparison = Comparison(first.variables, second.variables, self._may_differ)
        return tuple(comparison.differences(first.result, second.result))

    def _run(self, profile: str, variables: Mapping[str, str], job: Job) -> Run:
        subject = self._subject
        with temporary_folder() as place:
            space = Workspace(
                Path(place).resolve(), subject.project, subject.roots, subject.contract
            )
            copy = space.moved[subject.project.folder]
            result_file = copy / self._result.relative_to(subject.project.folder)
            result_file.unlink(missing_ok=True)  # an old result must not pass for a new one
            if self._result.parent.is_dir():
                result_file.parent.mkdir(parents=True, exist_ok=True)
            folder = space.path(Path.cwd()) or copy
            folder.mkdir(parents=True, exist_ok=True)
            given = {name: space.redirect(value) for name, value in variables.items()}
            given |= {"HOME": str(space.home), "TMPDIR": str(space.tmp), "PWD": str(folder)}
            job = job._replace(command=tuple(map(space.redirect, job.command)))
            trial = subject.run(job, given, folder, space.moved, result_file)
            if trial.ending.interrupted:
                raise KeyboardInterrupt
            result, fault = self._read_result(result_file)
            for file in trial.files_run:
                if space.path(original := Path(os.path.normpath(copy / file))):
                    raise PortlintError(
                        f"the command ran {original} itself, not the copy made for this run"
                    )
        faults = tuple(filter(None, [summary.failure(job, trial.ending) or fault]))
        leaks = () if result is ABSENT else tuple(dict.fromkeys(find_leaks(result, self._secrets)))
        return Run(profile, variables, trial, result, faults, leaks)

    def _read_result(self, file: Path) -> tuple[object, str | None]:
        name = f"`{self._result_name}`"
        if not file.is_file():
            return ABSENT, f"the command did not write {name}"
        try:
            return json.loads(file.read_bytes()), None
        except json.JSONDecodeError as error:
            return ABSENT, f"{name} is not JSON: {error.msg} at line {error.lineno}"
        except (OSError, ValueError, RecursionError) as error:
            return ABSENT, f"{name} cannot be read as JSON: {type(error).__name__}"
