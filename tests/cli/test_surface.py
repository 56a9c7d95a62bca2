"""What users build on. A release may add to these lists, and may take nothing from them."""

import inspect
import json
import re

import pytest
from pages import PAGES, read

import portlint
from portlint import api, testing
from portlint.cli.commands import COMMANDS

ANALYSIS = "severity tracked isolated no-cache cache-dir jobs exhaustive"
JOB = f"{ANALYSIS} contract fail-on no-network timeout"
OPTIONS = {
    "check": f"{ANALYSIS} contract fail-on since fix diff format output sarif all quiet",
    "scan": f"{ANALYSIS} contract files format output",
    "init": f"{ANALYSIS} each",
    "update": f"{ANALYSIS} contract prune dry-run from",
    "inspect": f"{ANALYSIS} from timeout",
    "why": f"{ANALYSIS} contract format output",
    "rules": "isolated",
    "diff": f"{ANALYSIS} fail-on format output",
    "export": f"{ANALYSIS} contract name image workdir set allow-unknown output dev check env-file",
    "run": f"{JOB} env-file enforce dev format output sarif all quiet",
    "swap": f"{JOB} result may-differ",
    "triage": "audit record replay dry-run require-exit model timeout retries isolated envelope "
    "min-minutes max-minutes",
    "gate envelope": "min-minutes max-minutes",
    "gate fixtures": "",
    "server": "stdio",
}
RULES = """
    clock.direct clock.frozen clock.local clock.monotonic clock.now cloud.service
    comment.invalid comment.unused
    contract.broad contract.dev contract.redundant contract.unused deploy.build-time deploy.data
    deploy.download deploy.listen deploy.missing deploy.not-copied deploy.permission
    deploy.program deploy.read-only deploy.undeclared deploy.undocumented deploy.unpassed
    deploy.unread deploy.unreadable deploy.value env.conflict env.dump env.dynamic env.early
    env.fallback env.library env.scattered env.static env.truthy env.whole fs.dynamic
    fs.machine-path fs.write
    net.dynamic net.literal net.mention net.port package.outdated package.unknown program.run
    random.call random.direct source.uncovered source.unreadable"""
NAMES = {
    portlint: "Diagnostic Finding PortlintError ProjectReport Report check scan",
    testing: "Case check_case find read_cases",
    api: """
        DYNAMIC ENDLESS HOLE NAME Attribute Binding Call Change ClassEvent Command Contract
        DataFile Definition Directive Entry Escape Field FieldRead Finding Found Given Hook
        Image Literal Mapping Mount Need PortlintError Problem Project Reference Sample Service
        Site Step Survey Text TrailStep Trait Undecided Use Value ValueType Variable about_entry
        accepting attribute_of behaves_like comment_for field_of first_few from_rows identifiers
        inputs is_off_word is_switch_word on_binding on_call on_class on_escape on_keyword
        on_mapping on_method on_reference on_text project_rule result_of rule shared_state
        transparent undeclared uses""",
}
PARAMETERS = {
    portlint.check: "paths contract fail_on severity since tracked isolated cache",
    portlint.scan: "paths tracked isolated cache",
    portlint.Report: "projects rules status repository since command_status tracked "
    "is_partly_observed",
    portlint.ProjectReport: "folder contract files findings diagnostics sizes remarks source "
    "fail_on observed",
    portlint.Finding: "site kind rule value trace required default injected shape "
    "cause contact dev type choices description required_if traits port conditions",
    portlint.Diagnostic: "site rule severity kind value why help trace fix cause accepted",
    testing.check_case: "case plugins rows",
    testing.find: "files plugins rows exhaustive jobs cache_dir",
    testing.read_cases: "text",
}
JSON_KEYS = """
    version status scanned findings errors warnings notes projects folder contract remarks sizes
    env hosts writes clock random entries values sites unused suppressions file line column
    end_line end_column kind rule value trace note project why help required default injected
    dev unresolved type choices description required_if"""
DIFF_KEYS = {
    "version": "version complete size changes remarks deployment unread",
    "verdict": "kind value verdict sites detail project variable direct_calls",
    "secret": "type defaults required required_if secret",
}
"""The keys of each object in order, by a key that only this object has."""
MANUAL = "".join(map(read, PAGES))


def undocumented(words, pattern):
    return [word for word in words if not re.search(pattern.format(word), MANUAL)]


def test_commands():
    assert {command.split()[0] for command in OPTIONS} == {*COMMANDS}


@pytest.mark.parametrize("command", OPTIONS)
def test_options(scratch, command):
    text = scratch.run(*command.split(), "--help").out
    options = re.findall(r"^  (?:-\w(?: \w+)?, )?--([a-z-]+)", text, re.MULTILINE)
    assert {*options} == {"help", *OPTIONS[command].split()}
    assert undocumented(options, r"--{}\b") == []


def test_rule_ids(scratch):
    assert [line.split()[0] for line in scratch.run("rules").out.splitlines()] == RULES.split()


@pytest.mark.parametrize("module", NAMES, ids=lambda module: module.__name__)
def test_python_names(module):
    assert module.__all__ == NAMES[module].split()
    assert all(hasattr(module, name) for name in module.__all__)
    assert undocumented(module.__all__, r"`{}\b") == []


@pytest.mark.parametrize("function", PARAMETERS, ids=lambda function: function.__name__)
def test_parameters_and_fields(function):
    assert [*inspect.signature(function).parameters] == PARAMETERS[function].split()


def test_json_keys(scratch):
    scratch.code("def get(name): return os.getenv(name)", 'get("A"), time.time()')
    scratch.contract()
    keys = set()
    for command in ("check", "scan"):
        json.loads(scratch.run(command, "--format", "json").out, object_hook=keys.update)
    assert keys == {*JSON_KEYS.split()}
    assert undocumented(keys, "`{}`") == []


def test_json_keys_of_diff(scratch):
    scratch.code(name="../base/app.py")
    scratch.code('os.getenv("A")')
    objects = []
    json.loads(scratch.run("diff", "../base", "--format", "json").out, object_hook=objects.append)
    found = {key: " ".join(each) for each in objects for key in DIFF_KEYS if key in each}
    assert found == DIFF_KEYS
    assert undocumented(" ".join(DIFF_KEYS.values()).split(), '[`"]{}[`"]') == []
