"""Tells which scripts of a package.json a command runs."""

import re
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

from portlint.deployment.startup.programs import operands, option

_MANAGERS = ("npm", "yarn", "pnpm", "bun")
_RUNS_SEVERAL = ("npm-run-all", "run-s", "run-p")
_FOLDER_OPTIONS = ("--prefix", "--cwd", "--dir", "-C")
_RUN = ("run", "run-script")


def folder_of(words: Sequence[str]) -> str:
    """Where the command looks for package.json."""
    return [".", *option(words, *_FOLDER_OPTIONS)][-1]


def wanted_scripts(program: str, arguments: Sequence[str]) -> list[str]:
    """Their names, which may be patterns. Empty if it is no command that runs them."""
    names = operands(arguments, (*_FOLDER_OPTIONS, "--loglevel"))
    if program in _MANAGERS:
        return [each for each in names if each not in _RUN][:1]
    if program in _RUNS_SEVERAL:
        return [each.partition(" ")[0] for each in names]
    return option(arguments, "--run") if program == "node" else []


def with_hooks(patterns: Sequence[str], scripts: Collection[str]) -> list[str]:
    """Each script that matches, between its `pre` and `post` scripts."""
    patterns = [each for each in patterns if each != "*"]  # That stands for an unknown name.
    names = (name for each in patterns for name in scripts if fnmatchcase(name, each))
    return [
        each for name in names for each in (f"pre{name}", name, f"post{name}") if each in scripts
    ]


def concurrent_commands(arguments: Sequence[str]) -> list[str]:
    """Those of `concurrently`, for which `npm:a` is short for `npm run a`."""
    commands = operands(arguments, ("-n", "--names", "-c", "--prefix-colors", "-p", "--prefix"))
    return [re.sub(rf"^({'|'.join(_MANAGERS)}):", r"\1 run ", each) for each in commands]
