"""The jobs in cron tables: classic ones, supercronic's, and yacron's YAML."""

import re
import shlex
from collections.abc import Iterator, Mapping

from portlint.deployment.document import Document, Excerpt, ParseError
from portlint.deployment.startup.events import Event, Export, Job
from portlint.deployment.startup.programs import is_listed
from portlint.deployment.syntax import yaml
from portlint.deployment.syntax.words import split
from portlint.model.deployment import Command

_LINE = re.compile(
    r"""(?m)^[ \t]*(?:#.*|(?P<name>\w+)[ \t]*=[ \t]*(?P<value>.*)"""
    r"|-?(?:@every[ \t]+\S+|@\w+|[\d*]\S*(?:[ \t]+\S+){4}"
    r"(?:[ \t]+(?:[\d*?]\S*|(?i:mon|tue|wed|thu|fri|sat|sun)\b\S*))*)[ \t]+(?P<job>\S.*)"
    r"|(?P<other>\S.*))"
)
_ACCOUNT = re.compile(r"([a-z_][\w-]*)[ \t]+(?=[^-\s<>|&;])")
_TAKES_A_COMMAND = re.compile(
    r"(?:ba|a|da|z)?sh|su|runuser|cd|source|eval|export|if|for|while|until|case|npm|yarn|pnpm|bun"
)


def table(document: Document) -> Iterator[Event]:
    """Raises ParseError, after the jobs, if some line is not understood."""
    if document.path.endswith((".yaml", ".yml")):
        yield from _yacron(document)
    elif document.text.startswith("#!") and not any(
        m["job"] for m in _LINE.finditer(document.text)
    ):
        yield Job(document, {})  # A script for `cron.daily` is often named as a table is.
    else:
        yield from _classic(document)


def _classic(document: Document) -> Iterator[Event]:
    values, fault = dict[str, str](), None
    has_accounts = re.search(r"(?:^|/)(?:cron\.d/[^/]+|etc/crontab)$", document.path)
    for line in _LINE.finditer(document.text):
        if name := line["name"]:
            values = {**values, name: line["value"].strip().strip("\"'")}
            yield Export(name, document.site(*line.span("name")), values[name])
        elif line["job"]:
            start, end = line.span("job")
            word = _ACCOUNT.match(line["job"])
            if word and (
                has_accounts or not (is_listed(word[1]) or _TAKES_A_COMMAND.fullmatch(word[1]))
            ):
                # The first word is an account, or else a program that may be the project's own.
                yield Command(split(line["job"]), document.site(start, end))
                start += word.end()
            text = " " * (start - line.start()) + document.text[start:end].replace("\\%", "%")
            yield Job(Excerpt(document, text, document.site(start, end)), values)
        elif line["other"]:
            fault = fault or document.site(*line.span("other"))
    if fault:
        raise ParseError(fault, "this line of a cron table is neither a job nor a variable")


def _yacron(document: Document) -> Iterator[Event]:
    for root in yaml.parse(document):
        for job in root.get("jobs").items:
            job, values = yaml.merged(root.get("defaults"), job), {}
            for each in job.get("environment").items:
                values[each.get("key").text] = each.get("value").text
                yield Export(each.get("key").text, each.get("key").site, each.get("value").text)
            yield from _commands(document, job, values)


def _commands(document: Document, node: yaml.Node, values: Mapping[str, str]) -> Iterator[Job]:
    """A job's own, and those that report how it ended."""
    command = node.get("command")
    if text := command.text or shlex.join(each.text for each in command.items):
        site = command.site
        if document.lines[site.line - 1][site.column - 1] in "|>":  # The text starts below.
            site = site._replace(line=site.line + 1, column=1)
        yield Job(Excerpt(document, " " * (site.column - 1) + text, site), values)
    for inner in node.pairs.values():
        yield from _commands(document, inner, values)
