import json

import pytest

from portlint.contract import parse_contract


def entries(kind, *values):
    return parse_contract(json.dumps({kind: values}), "c.json").entries(kind)


@pytest.mark.parametrize(
    ("kind", "entry", "covered", "not_covered"),
    [
        ("env", " PORT ", "PORT", "PORTAL_KEY port PORT*"),
        ("env", "OTEL_*", "OTEL_A OTEL_APP_* OTEL_*", "OTEL* *"),
        ("env", "*", "", "PORT *"),
        ("hosts", "example.org", "example.org", "api.example.org example.org.other.invalid"),
        ("hosts", "*.example.org", "a.b.example.org a-*.example.org", "example.org"),
        ("hosts", "https://u:p@API.example.org:443/v1", "api.example.org", "example.org"),
        ("hosts", "example.org\xa0.", "example.org", "example"),
        ("env", "<dynamic>", "<dynamic>", "A"),
        ("hosts", "localhost", "127.0.0.1 127.1.2.3 ::1", "127.example.org 10.0.0.1"),
        ("hosts", "[2001:db8::1]:80", "2001:db8::1", "2001:db8::2"),
        ("writes", "tmp", "./tmp ./tmp/a/*.json", "./tmp2 ./tmp/../x /tmp ./tmp*"),
        ("writes", ".\\tmp\\", "./tmp/a", "./a"),
        ("writes", "./", ". ./a/b", "../a /a ~/a <tmp>/* ${D}/a *"),
        ("writes", "../", "../a", "../../a"),
        ("writes", "$DATA/", "${DATA} ${DATA}/x", "${DATA}/../x ${DATA2}/x"),
        ("writes", "./logs/*.log", "./logs/a.log ./logs/a-*.log", "./logs/a/b.log ./logs/*"),
        ("writes", "<dynamic>", "", "./a * <dynamic>"),
    ],
)
def test_what_an_entry_covers(kind, entry, covered, not_covered):
    values = f"{covered} {not_covered}".split()
    assert list(filter(entries(kind, entry).covers, values)) == covered.split()


@pytest.mark.parametrize(
    ("kind", "entry", "value", "used"),
    [
        ("env", "NORTH_KEY", "*_KEY", True),
        ("env", "PORT", "*_KEY", False),
        ("env", "PORT", "*", False),
        ("hosts", "a.example.com", "*.com", False),
        ("writes", "./out/a.json", "./out/*.json", True),
        ("writes", "./cache/", "./out/*.json", False),
        ("writes", "./out/index.json", "*/index.json", True),
        ("writes", "<dynamic>", "*", True),
        ("writes", "<dynamic>", "./*", True),
    ],
)
def test_what_keeps_an_entry_in_use(kind, entry, value, used):
    assert (not entries(kind, entry).unused([value])) is used
