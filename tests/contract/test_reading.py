import json
from importlib.resources import files

import jsonschema
import pytest

from portlint import PortlintError
from portlint.contract import parse_contract

SCHEMA = json.loads(files("portlint.contract").joinpath("schema.json").read_text())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "1:1: the file is empty"),
        ('{\n// note\n"env": []}', "2:1: JSON has no comments"),
        ('{"env": [\n"A",\n]}', "2:4: JSON allows no trailing comma"),
        ('{"env": [],\n"env": []}', "2:1: the key `env` is repeated"),
        ('{"host": []}', "did you mean `hosts`"),
        ("{'env': []}", "double quotes"),
        (r'{"writes": [".\tmp"]}', "backslash"),
        (r'{"writes": [".\out"]}', "backslash"),
        ('{"env": [" "]}', "names nothing"),
        pytest.param("[" * 100_000, "nested", id="deep"),
    ],
)
def test_a_fault_is_named_with_its_place(text, message):
    with pytest.raises(PortlintError, match=message):
        parse_contract(text, "c.json")


@pytest.mark.parametrize(
    "document",
    [
        [],
        {"env": "PORT"},
        {"env": [1]},
        {"env": [{"value": "TZ", "external": True}]},
        {"env": [{"value": "A", "required": "yes"}]},
        {"hosts": [{"value": "a.example.org", "secret": True}]},
        {"env": [{"value": "A", "link": True}]},
        {"hosts": [{"value": "a.example.org", "persistent": True}]},
        {"hosts": [{"value": "a.example.org", "file": True}]},
        {"clock": "real"},
        {"clock": {"mode": "system", "providers": []}},
        {"version": 2},
        {"version": True},
    ],
)
def test_the_parser_and_the_schema_both_refuse(document):
    with pytest.raises(PortlintError, match=r"c\.json:1:"):
        parse_contract(json.dumps(document), "c.json")
    assert not jsonschema.Draft7Validator(SCHEMA).is_valid(document)


def test_a_folder_cannot_be_marked_as_a_file():
    with pytest.raises(PortlintError, match="cannot end in a slash"):
        parse_contract('{"writes": [{"value": "./out/", "file": true}]}', "c.json")


def test_the_long_form_is_read_and_meets_the_schema():
    entry = {"value": "TZ", "external": True, "reason": "libc", "required": True, "secret": False}
    document = {"version": 1, "env": [entry], "clock": {"mode": "injected", "providers": ["c.py"]}}
    jsonschema.validate(document, SCHEMA)
    contract = parse_contract(json.dumps(document), "c.json")
    assert [(e.value, e.reason, e.required) for e in contract.env] == [("TZ", "libc", True)]
    assert contract.clock.providers.covers("./c.py")


def test_an_oversized_contract_is_refused(scratch):
    scratch.code()
    scratch.write("runtime.contract.json", "{}" + " " * 2**20)
    outcome = scratch.run("check")
    assert (outcome.status, "limit of 1 MiB" in outcome.err) == (2, True)
