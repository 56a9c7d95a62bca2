"""Lists the files that are not scanned, and that could still tell the service what to run.

Only the kinds that are known to run nothing in production are left out: documents, tests, CI,
the settings of development tools, and media.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from portlint.project import names
from portlint.project.tree import Tree, join

_IDLE_FOLDER = re.compile(
    r"\.(?:git|hg|github|gitlab|gitea|forgejo|circleci|buildkite|woodpecker|husky|devcontainer"
    r"|vscode|idea|cursor|claude|storybook|changeset|tox|nox|venv|yarn|hypothesis|\w*_?cache)"
    r"|node_modules|bower_components|(?:site|dist)-packages|__pycache__|docs?|.*\.egg-info"
)
_IDLE_FILE = re.compile(
    r"(?i).*\.(?:md|mdx|rst|adoc|pdf|ipynb|log|sarif|lock|po|pot|mo|css|scss|less|html|map|d\.ts"
    r"|csv|tsv|svg|png|jpe?g|gif|webp|avif|ico|woff2?|ttf|otf|eot|mp[34]|wav|webm|zip|gz|xz|pyc)"
    r"|(?:readme|changelog|changes|history|news|contributing|licen[sc]e|notice)(?:\.txt)?"
    r"|codeowners|manifest\.in|.*-lock\.(?:json|yaml)|runtime\.contract\.json|portlint[\w.]*\.toml"
    r"|\.(?:gitlab-ci|travis|drone|pre-commit-\w+|readthedocs|codecov)\.ya?ml|jenkinsfile"
    r"|(?:azure|bitbucket)-pipelines\.ya?ml|.*\.\w*ignore|\.git(?:attributes|modules)?"
    r"|\.(?:editorconfig|coveragerc|flake8|pylintrc|(?:eslint|prettier|oxlint|babel)rc.*)"
    r"|(?:tox|mypy|pytest)\.ini|\.?ruff\.toml|(?:[jt]sconfig.*|biome|knip|pyrightconfig)\.jsonc?"
)


def unscanned_files(tree: Tree, folder: Path, skipped: Collection[str]) -> Iterator[str]:
    """Paths from the folder. `skipped` are the scanned files and the nested projects."""
    base = folder.as_posix()
    ignored, pending = tree.ignored(base) or (), [""]
    for prefix in pending:
        with suppress(OSError):  # The search for source reports a folder that cannot be listed.
            entries = tree.entries(join(base, prefix).rstrip("/") or "/")
            if prefix and any(marker in entries for marker in names.ENVIRONMENT_MARKERS):
                continue
            for name, kind in sorted(entries.items()):
                path = prefix + name
                if path in skipped or join(base, path) in ignored:
                    continue
                if kind == "folder":
                    if not (_IDLE_FOLDER.fullmatch(name) or names.is_test(f"{path}/")):
                        pending.append(f"{path}/")
                elif not (_IDLE_FILE.fullmatch(name) or names.is_test(path)):
                    yield path
