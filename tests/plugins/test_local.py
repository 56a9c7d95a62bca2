"""Plug-ins that a project names in its settings."""

import pytest

HOOK = """\
from portlint.api import Found, on_call

@on_call("vault.read")
def secret(call):
    yield Found("env", "env.static", "VAULT_TOKEN")
"""
RULE = '''\
from portlint.api import Problem, rule

@rule("house.plain", severity="warning", judges=["env.static"])
def plain(finding, contract):
    """A variable has no prefix."""
    yield Problem(f"`{finding.value}` has no prefix", "add one")
'''


@pytest.fixture
def project(scratch):
    scratch.contract()
    scratch.code("import vault", "vault.read()")
    scratch.write("portlint.toml", 'plugins = ["house.py"]')
    return scratch


def test_a_file_adds_hooks_and_rules(project):
    project.write("house.py", HOOK + RULE)
    found = ["error env.static VAULT_TOKEN", "warning house.plain VAULT_TOKEN"]
    assert project.check() == (1, found)
    assert not list(project.folder.rglob("__pycache__"))


def test_a_folder_loads_each_module_with_relative_imports(project):
    project.write("portlint.toml", 'plugins = ["house"]\nseverity = { "house.*" = "note" }')
    project.write("house/names.py", "NAME = 'VAULT_ADDR'")
    project.write(
        "house/hook.py", "from .names import NAME\n" + HOOK.replace('"VAULT_TOKEN"', "NAME")
    )
    project.write("house/more/rule.py", RULE)
    assert project.check() == (1, ["error env.static VAULT_ADDR", "note house.plain VAULT_ADDR"])


def test_a_comment_silences_a_plugins_rule(project):
    project.contract(env=["VAULT_TOKEN"])
    project.write("house.py", HOOK + RULE)
    project.code("import vault", "vault.read()  # portlint: allow house.plain -- their name")
    assert project.check() == (0, [])


def test_an_edited_plugin_is_not_answered_from_the_cache(project):
    project.write("portlint.toml", 'plugins = [".house.py"]')  # Hidden, so not itself scanned.
    for name in ("VAULT_TOKEN", "VAULT_ADDR"):
        project.write(".house.py", HOOK.replace("VAULT_TOKEN", name))
        assert project.check() == (1, [f"error env.static {name}"])


def test_isolated_does_not_run_it(project):
    project.write("house.py", "raise SystemExit('it ran')")
    assert project.check("--isolated") == (0, [])


@pytest.mark.parametrize(
    ("source", "named", "cause"),
    [
        (None, "house.py", "does not exist"),
        ("def broken(:", "house.py", "failed to load: SyntaxError"),
        ("import no_such_module", "house.py", "failed to load: ModuleNotFoundError"),
        ("raise SystemExit(0)", "house.py", "failed to load: SystemExit"),
        (RULE.replace("house.plain", "env.static"), "house.py", "`env.static` is taken"),
        (RULE.replace("warning", "warn"), "house.py", "did you mean `warning`"),
        (HOOK + "    1 / 0", "house.py", "failed on app.py:3: ZeroDivisionError"),
        (HOOK + "    raise SystemExit(0)", "house.py", "failed on app.py:3: SystemExit"),
        (HOOK + "    yield 'text'", "house.py", "not a `Found`"),
        (HOOK + "    yield Found('env', 'env.static', None)", "house.py", "None"),
        (HOOK + "    yield Found('env', 'env.static', 'A', ['A'])", "house.py", "'A'"),
        (HOOK.replace("env.static", "house.none"), "house.none", "no module declares"),
        (HOOK + RULE + "    1 / 0", "house.plain", "ZeroDivisionError"),
        (
            HOOK + "from portlint.api import result_of\n"
            "result = result_of('vault.client')(lambda call: ['text'])\n"
            "read = on_call('vault.client().read')(lambda call: ())",
            "house.py",
            "'text'",
        ),
    ],
)
def test_a_failure_is_named_and_exits_2(project, source, named, cause):
    project.code("import vault", "vault.read()", "vault.client().read()")
    if source:
        project.write("house.py", source)
    status, out, err = project.run("check")
    assert (status, out) == (2, "")
    assert named in err
    assert cause in err
    assert "Traceback" not in err
