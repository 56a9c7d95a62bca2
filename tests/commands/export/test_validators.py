"""Hands each export to the tool that reads it. A test skips where its tool is not on the PATH."""

import json
import os

import pytest
from commands.export.tools import needs, run

# Attempts each write, and prints those that the runtime let through.
WRITER = """\
import fs from "node:fs";
import process from "node:process";
const written = process.argv.slice(2).filter((path) => {
  try {
    const folder = path.slice(0, path.lastIndexOf("/"));
    if (folder !== ".") fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path, "");
    return true;
  } catch (error) {
    if (error.name === "NotCapable" || error.code === "ERR_ACCESS_DENIED") return false;
    throw error;
  }
});
console.log(JSON.stringify(written));
"""
# Asks about a permission without using it.
ASKER = """\
const [name, key, ...values] = Deno.args;
const granted = (value) => Deno.permissions.querySync({ name, [key]: value }).state === "granted";
console.log(JSON.stringify(values.filter(granted)));
"""


@pytest.fixture
def launch(scratch, export):
    def launch(target, program, *args, **variables):
        export(target, "-o", "../start.sh")
        path = scratch.write("../program.mjs", program)
        temporary = scratch.write("../temporary/.keep").parent
        done = run("sh", "../start.sh", path, *args, TMPDIR=str(temporary), **variables)
        return json.loads(done.stdout)

    return launch


@pytest.fixture
def with_a_file(service):
    """The service, with a log beside its code too."""
    service.code('open("app.log", "a")', name="log.py")
    service.run("update")
    return service


@needs("kubernetes-validate")
def test_kubernetes(with_a_file, export):
    export("kubernetes", "-o", "app.yaml")
    assert "passed" in run("kubernetes-validate", "--strict", "app.yaml").stdout


@needs("docker-compose")
def test_compose(with_a_file, export):
    export("compose", "-o", "compose.yaml", "--workdir", "/srv/$app")
    with_a_file.write(".env", "PORT=80\n")
    done = run("docker-compose", "config", "--format", "json")
    parsed = json.loads(done.stdout)["services"]["project"]
    assert (parsed["read_only"], parsed["environment"], done.stderr) == (True, {"PORT": "80"}, "")


@needs("docker-compose")
def test_compose_as_an_override_unsets_nothing(service, export):
    service.write("Dockerfile", 'FROM python\nWORKDIR /srv\nCOPY . .\nCMD ["python", "app.py"]\n')
    service.write("prod.env", "PORT=80\n")
    own = "{build: ., env_file: prod.env, volumes: ['kept:/srv/data']}"
    service.write("compose.yaml", f"services:\n  web: {own}\nvolumes:\n  kept:\n")
    export("compose", "-o", "../locked.yaml")
    files = "-f", "compose.yaml", "-f", "../locked.yaml"
    done = run("docker-compose", *files, "config", "--format", "json")
    web = json.loads(done.stdout)["services"]["web"]
    assert (web["read_only"], web["environment"]) == (True, {"PORT": "80"})
    assert [each["source"] for each in web["volumes"]] == ["kept", "web-srv-out"]


@needs("systemd-analyze")
def test_systemd(service, export):
    unit = service.write("app.service", "[Service]\nExecStart=/bin/true\n")
    export("systemd", "-o", "app.service.d/portlint.conf", "--workdir", '/srv/50% "a"')
    assert (
        "portlint.conf"
        not in run("systemd-analyze", "verify", "--recursive-errors=no", unit).stderr
    )


RUNTIMES = [pytest.param(name, marks=needs(name)) for name in ("deno", "node")]


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_runtime_allows_the_declared_writes_and_no_others(service, launch, runtime):
    temporary = str(service.folder.parent / "temporary/a")
    allowed = ["./data/app.db-journal", "./my logs/a.log", "./out/a", "./out/deep/a", temporary]
    assert launch(runtime, WRITER, *allowed, "./a", "./out2/a") == allowed


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_path_from_a_variable_is_filled_in_at_the_start(scratch, launch, runtime):
    scratch.code('open(os.environ["DATA"] + "/a", "w")', 'open("it\'s $HOME", "w")')
    scratch.contract(env=["DATA"], writes=["${DATA}/", "./it's $HOME"])
    inside, odd = str(scratch.folder / "my data/a"), "./it's $HOME"
    folder = os.path.dirname(inside)
    assert launch(runtime, WRITER, inside, odd, "./b", DATA=folder) == [inside, odd]
    assert launch(runtime, WRITER, inside, odd, DATA="") == [odd]


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_paths_may_be_the_same_or_begin_alike(scratch, launch, runtime):
    scratch.code()
    writes = ["${DATA}/", "./data/", "./data/in/", "./log/", "./logs/", "./a.txt", "./a.txt.1"]
    scratch.contract(env=["DATA"], writes=writes)
    paths = ["./data/a", "./data/in/a", "./log/a", "./logs/a", "./a.txt", "./a.txt.1"]
    for _ in ("before the folders exist", "and after"):
        assert launch(runtime, WRITER, *paths, "./b", DATA="data") == paths


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_an_unknown_write_is_not_broken(scratch, launch, runtime):
    scratch.code('open(sys.argv[1], "w")')
    scratch.contract(writes=["<dynamic>"])
    assert launch(runtime, WRITER, "./anywhere") == ["./anywhere"]


@needs("deno")
def test_deno_limits_variables_and_hosts(service, launch):
    names = ["PORT", "APP_OTHER", "HOME"]
    assert launch("deno", ASKER, "env", "variable", *names, "OTHER") == names
    hosts = ["api.shop.invalid:443", "a.b.cdn.invalid", "[::1]:80", "0.0.0.0:8000", "10.1.2.3"]
    assert launch("deno", ASKER, "net", "host", *hosts, "shop.invalid") == hosts


@needs("deno")
def test_deno_widens_what_it_cannot_match(scratch, launch):
    scratch.code('os.getenv("A_KEY")', 'URL = "https://api-1.shop.invalid"')
    scratch.contract(env=["*_KEY"], hosts=["api-*.shop.invalid"])
    assert launch("deno", ASKER, "env", "variable", "B_KEY") == ["B_KEY"]
    hosts = ["api-2.shop.invalid", "other.invalid"]
    assert launch("deno", ASKER, "net", "host", *hosts) == hosts[:1]
