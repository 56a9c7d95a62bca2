"""`portlint rules`."""

import argparse
from pathlib import Path

from portlint.cli.messages import say
from portlint.judge import Severities
from portlint.model.errors import PortlintError
from portlint.model.spelling import did_you_mean
from portlint.project import DiskTree, Settings, find_project_folder
from portlint.project.settings_file import find_settings
from portlint.rulebook import load_rulebook

_EXAMPLES = """\
examples:
  portlint rules            every rule, with its severity in this project
  portlint rules 'env.*'    the rules of one family
  portlint rules fs.write   what one rule reports, and what to do about it
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument(
        "id", nargs="?", metavar="ID", help="a rule to explain, or a family to list"
    )
    parser.add_argument("--isolated", action="store_true", help="ignore settings and plug-ins")


def run(args: argparse.Namespace) -> int:
    here = Path.cwd()
    tree = DiskTree(here)
    folder = find_project_folder(tree, here) or here
    settings = Settings() if args.isolated else find_settings(tree, folder)
    rules = load_rulebook(settings.plugins, installed=not args.isolated).infos
    levels = Severities(rules, settings).general
    families = {id: f"{id.partition('.')[0]}.*" for id in rules}
    if listed := [id for id in rules if args.id in (None, families[id])]:
        width = max(map(len, listed))
        say(f"{id:{width}}  {levels[id]:7}  {rules[id].summary}" for id in listed)
    elif info := rules.get(args.id):
        default = "" if levels[info.id] == info.severity else f"; {info.severity} by default"
        heading = f"{info.id} ({levels[info.id]}{default})"
        say([heading, "", *f"{info.summary}\n\n{info.explanation}".strip().split("\n")])
    else:
        advice = did_you_mean(args.id, [*rules, *families.values()])
        raise PortlintError(f"unknown rule `{args.id}`{advice}")
    return 0
