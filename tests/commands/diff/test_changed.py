"""The verdict `changed`, agreement with `check --since`, and the rows that people read."""

import json

import pytest

PROVIDED = {"mode": "injected", "providers": ["clock.py"]}


@pytest.mark.parametrize(
    ("before", "after", "detail"),
    [
        ('getenv("A", "eu")', 'environ["A"]', 'now required; its default was `"eu"`'),
        ('getenv("A")', 'environ["A"]', "now required"),
        ('getenv("A", "1")', 'getenv("A", "0")', 'its default is now `"0"`; was `"1"`'),
        ('getenv("A")', 'getenv("A", "0")', 'its default is now `"0"`; it had none'),
        ('getenv("A", "1")', 'getenv("A")', 'its default was `"1"`, and now it has none'),
        ('getenv("A", "1")', 'environ.get("A", "1")', None),
        ('getenv("A", "1")', 'getenv("A", sys.argv[1])', None),
        ('environ["A"]', 'getenv("A")', None),
    ],
)
def test_a_variable_s_terms(history, before, after, detail):
    history.commit(f"os.{before}", env=["A"])
    history.edit(f"os.{after}", env=["A"])
    assert history.details() == ({"changed env A": detail} if detail else {})


CONTACTS = """
from portlint.api import Found, on_call

@on_call("acme.link", "acme.unknown", "acme.connects")
def contact(call):
    yield Found("hosts", "net.literal", "forge", [], contact=call.name.partition(".")[2])
"""


@pytest.mark.parametrize(
    ("before", "after", "detail"),
    [
        ("link", "connects", "was only a link, and is connected to"),
        ("link", "unknown", "was only a link, and may be connected to"),
        ("unknown", "connects", "no connection to it was seen before"),
        ("connects", "connects", None),
        ("connects", "link", None),
    ],
)
def test_a_host_gains_a_use(history, scratch, before, after, detail):
    scratch.write(".rules/contacts.py", CONTACTS)
    scratch.write("portlint.toml", 'plugins = [".rules/contacts.py"]')
    history.commit("import acme", f"acme.{before}()", hosts=["forge"])
    history.edit("import acme", f"acme.{before}()", f"acme.{after}()", hosts=["forge"])
    assert history.details() == ({"changed hosts forge": detail} if detail else {})


@pytest.mark.parametrize(
    ("clock", "verdicts"),
    [("system", ["changed"]), ("injected", ["changed"]), (PROVIDED, ["changed", "undeclared"])],
)
def test_one_more_direct_call(history, scratch, clock, verdicts):
    scratch.code("time.time()", name="clock.py")
    history.commit("old = time.time()", clock=clock)
    history.edit("new = time.time()", "old = time.time()", clock=clock)
    changes = history.report()["changes"]
    assert [each["verdict"] for each in changes] == verdicts
    assert {site["line"] for each in changes for site in each["sites"]} == {2}


@pytest.mark.parametrize(
    ("mark", "kind", "value"), [("link", "hosts", "a.org"), ("dev", "env", "A")]
)
def test_dropping_a_mark_widens_an_entry(history, mark, kind, value):
    history.commit(**{kind: [{"value": value, mark: True}]})
    history.edit(**{kind: [value]})
    assert history.details() == {f"widened {kind} {value}": f"was marked `{mark}`"}
    history.scratch.commit()
    history.edit(**{kind: [{"value": value, mark: True}]})
    assert history.details() == {f"narrowed {kind} {value}": f"now marked `{mark}`"}


@pytest.mark.parametrize(
    ("line", "contract"),
    [
        ('os.getenv("A")', {}),
        ('os.getenv("A", "1")', {"env": [{"value": "A", "required": True}]}),
        ("os.getenv(sys.argv[1])", {}),
        ('urllib.request.urlopen("https://api.example.org")', {}),
        ('open("out/a", "w")', {}),
        ('open(sys.argv[1], "w")', {}),
        ('open("/home/ana/a", "w")', {"writes": ["/home/ana/a"]}),
        ("print(os.environ)", {}),
        ("time.time()", {}),
        ("time.time()", {"clock": "injected"}),
    ],
)
def test_a_second_offence_is_new_to_both_commands(history, scratch, line, contract):
    history.commit(f"old = {line}", **contract)
    history.edit(f"old = {line}", f"new = {line}", **contract)
    report = json.loads(scratch.run("check", "--since", "HEAD", "--format", "json").out)
    changes = history.report()["changes"]
    assert {each["line"] for each in report["errors"] + report["warnings"]} == {3}
    assert {site["line"] for each in changes for site in each["sites"]} == {3}
    assert not report["errors"] or "undeclared" in {each["verdict"] for each in changes}


@pytest.mark.parametrize(
    ("writes", "verdict"), [(["./var/out/"], "introduced"), ([], "undeclared")]
)
def test_one_row_for_each_entry(history, scratch, writes, verdict):
    history.commit()
    history.edit(*(f'open("var/out/report-{n}.csv", "w")' for n in range(12)), writes=writes)
    text, markdown = (scratch.run("diff", "--format", each).out for each in ("text", "markdown"))
    assert "  writes  ./var/out/  at app.py:2, app.py:3 and 10 more\n" in text
    assert text.endswith(f"\n1 {verdict}.\n")
    assert markdown.count("\n- writes") == 1
    assert len(history.verdicts()) == 12


@pytest.mark.parametrize("columns", [60, 80])
def test_lines_fit_the_terminal(history, scratch, monkeypatch, columns):
    history.commit()
    for name in "abc":
        comment = f"# portlint: allow env.static -- {'a long reason ' * 12}"
        scratch.code(f'os.getenv("MODE")  {comment}', name=f"shop/orders/handlers/{name}.py")
    assert 80 < max(map(len, scratch.run("diff").out.splitlines())) <= 100
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert max(map(len, scratch.run("diff").out.splitlines())) <= columns
