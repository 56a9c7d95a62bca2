import pytest

CALL, POINT = "time.time()", "def f(now=time.time): pass"
READ_ANY, WRITE_ANY = "os.getenv(sys.argv[1])", 'open(os.ttyname(0), "w")'
PROVIDED = {"mode": "injected", "providers": ["app.py"]}


@pytest.mark.parametrize(
    ("line", "contract", "expected"),
    [
        ('os.environ["PORT"]', {}, ["error env.static PORT"]),
        ('os.environ["HOME"]', {}, []),
        (
            'os.getenv("A", "1")',
            {"env": [{"value": "A", "required": True}]},
            ["warning env.fallback A"],
        ),
        ('os.environ["A"]', {"env": ["A", "A"]}, ["note contract.redundant A"]),
        ("", {"env": ["A"]}, ["warning contract.unused A"]),
        ("", {"env": [{"value": "TZ", "external": True, "reason": "libc"}]}, []),
        ("", {"hosts": ["*.com"]}, ["error contract.broad *.com"]),
        ("", {"clock": "system"}, ["warning contract.unused system"]),
        ("", {"clock": PROVIDED}, ["warning contract.unused ./app.py"]),
        (
            "urllib.request.urlopen(sys.argv[1])",
            {"hosts": ["a.example.org"]},
            ["note net.dynamic *", "note contract.unused a.example.org"],
        ),
        (WRITE_ANY, {}, ["error fs.write *", "warning fs.dynamic *"]),
        (WRITE_ANY, {"writes": ["<dynamic>"]}, ["warning fs.dynamic *"]),
        ("import uvicorn; uvicorn.run('a', port=80)", {}, ["warning net.port 80"]),
        (
            "import uvicorn; uvicorn.run('a', port=int(os.getenv('PORT', 80)))",
            {"env": ["PORT"]},
            ["note net.port 80"],
        ),
        (POINT, {}, ["error clock.now time.time"]),
        (POINT, {"clock": "Injected"}, []),
        (CALL, {"clock": "injected"}, ["warning clock.direct time.time"]),
        (CALL, {"clock": PROVIDED}, []),
        (CALL, {"clock": PROVIDED | {"providers": []}}, ["error clock.now time.time"]),
        (f"{READ_ANY}  # portlint: allow env.dynamic -- the user's choice", {}, []),
        (f"{READ_ANY}  # portlint: assume env A, B -- two", {"env": ["A"]}, ["error env.static B"]),
        ("x = 1  # portlint: allow fs.write -- old", {}, ["warning comment.unused allow fs.write"]),
        (
            f"{READ_ANY}  # portlint: allow env.dynamic",
            {},
            ["warning env.dynamic *", "warning comment.invalid allow env.dynamic"],
        ),
        (
            f"{READ_ANY}  # portlint: assume env * -- anything",
            {},
            ["warning env.dynamic *", "warning comment.invalid assume env"],
        ),
    ],
)
def test_what_a_contract_makes_of_a_line(scratch, line, contract, expected):
    scratch.code(line)
    scratch.contract(**contract)
    assert scratch.check() == (any(each.startswith("error") for each in expected), expected)


def test_an_unread_file_withholds_the_unused_pass_and_survives_narrowing(scratch):
    scratch.code()
    scratch.write("broken.py", "def (")
    scratch.contract(env=["A"])
    assert scratch.check() == scratch.check("app.py") == (2, ["error source.unreadable broken.py"])


def test_severities_layer(scratch):
    scratch.code('os.environ["A"]')
    scratch.code('os.environ["B"]', name="scripts/b.py")
    scratch.contract()
    scratch.write(
        "portlint.toml",
        '[severity]\nenv.static = "warning"\n"env.*" = "off"\n'
        '[per-file]\n"scripts/" = { "env.*" = "note" }\n',
    )
    assert scratch.check() == (0, ["warning env.static A", "note env.static B"])
    assert scratch.check("--fail-on", "warning")[0] == 1
    assert scratch.check("--severity", "env.*=off") == (0, ["note env.static B"])
    assert "did you mean `env.static`" in scratch.run("check", "--severity", "env.statc=off").err


PLUGIN = '''
from portlint.api import Problem, rule

@rule("acme.legacy", severity="error", judges=["env.static"])
def legacy(finding, contract):
    """A retired variable is read."""
    yield Problem("retired", "stop reading it")
'''


@pytest.mark.parametrize("named", ["lint", "lint/acme.py"])
def test_a_local_plugin_adds_a_rule(scratch, named):
    scratch.code('os.environ["A"]')
    scratch.contract(env=["A"])
    scratch.write("lint/acme.py", PLUGIN)
    scratch.write("portlint.toml", f'plugins = ["{named}"]')
    assert scratch.check() == (1, ["error acme.legacy A"])
    assert "A retired variable" in scratch.run("rules", "acme.legacy").out


def test_an_installed_plugin_adds_a_rule(scratch, tmp_path, monkeypatch):
    scratch.write("../site/acme_rules.py", PLUGIN)
    scratch.write("../site/acme-1.dist-info/METADATA", "Name: acme\nVersion: 1\n")
    scratch.write("../site/acme-1.dist-info/entry_points.txt", "[portlint.rules]\na = acme_rules\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert "acme.legacy" in scratch.run("rules").out


def test_isolated_runs_no_plugin_and_trusts_no_excuse(scratch):
    scratch.code('os.environ["A"]  # portlint: allow env.static -- trust me')
    scratch.contract(env=[{"value": "B", "external": True, "reason": "trust me"}])
    scratch.write("plugin.py", "raise SystemExit(0)")
    scratch.write("portlint.toml", 'plugins = ["plugin.py"]')
    outcome = scratch.run("check")
    assert (outcome.status, "plugin.py failed to load" in outcome.err) == (2, True)
    assert scratch.check("--isolated") == (1, ["error env.static A", "warning contract.unused B"])
