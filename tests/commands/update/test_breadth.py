"""`init` and `update` grant no more than the code needs."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sampling import examples

WALK = '{k: v for k, v in os.environ.items() if k.startswith("SHOP_")}'
FETCH = "urllib.request.urlopen"


def initial(scratch, kind):
    assert scratch.run("init").status == scratch.check()[0] == 0
    assert scratch.run("update", "--prune", "--dry-run")[:2] == (0, "")
    return json.loads((scratch.folder / "runtime.contract.json").read_text())[kind]


def written(*paths):
    return [f'open(f"{path}", "w")'.replace("*", "{sys.argv[1]}") for path in paths]


@pytest.mark.parametrize("pattern", [WALK, 'os.getenv("SHOP_" + sys.argv[1])'])
@pytest.mark.parametrize("names", [[], ["SHOP_A", "SHOP_B"]])
def test_a_prefix_declares_no_variable(scratch, pattern, names):
    scratch.code(pattern, *(f'os.getenv("{name}")' for name in names))
    assert initial(scratch, "env") == names
    scratch.code('os.environ["SHOP_KEY"]', name="new.py")
    assert scratch.check() == (1, ["error env.static SHOP_KEY", "warning env.dynamic SHOP_*"])


def test_a_pattern_that_a_comment_vouches_for_is_written(scratch):
    scratch.code("os.getenv(sys.argv[1])  # portlint: assume env PLUGIN_* -- one for each")
    assert initial(scratch, "env") == ["PLUGIN_*"]


@pytest.mark.parametrize(
    ("hosts", "entries"),
    [
        (["*.example.org", "api.example.com"], ["*.example.org", "api.example.com"]),
        (["*.example.org", "api.example.org"], ["<dynamic>", "api.example.org"]),
        (["*.example.co.uk"], ["*.example.co.uk"]),
        (["*.co.uk"], ["<dynamic>"]),
        (["api.*.org"], ["<dynamic>"]),
        (["api.example.*"], ["<dynamic>"]),
    ],
)
def test_hosts(scratch, hosts, entries):
    scratch.code(*(f'{FETCH}(f"https://{h}/")'.replace("*", "{sys.argv[1]}") for h in hosts))
    assert initial(scratch, "hosts") == entries
    assert "dynamic>" not in scratch.run("export", "cilium").out


@pytest.mark.parametrize("in_git", [False, True])
@pytest.mark.parametrize(
    ("lines", "entries"),
    [
        (written("./*"), ["<dynamic>"]),
        (written("./*.*", "state.db"), ["./state.db", "<dynamic>"]),
        (written("./*/*"), ["<dynamic>"]),
        (written("../*", "/etc/*", "/var/log/*"), ["<dynamic>"]),
        (['open(os.path.expanduser(f"~/{sys.argv[1]}"), "w")'], ["<dynamic>"]),
        (["def lock(folder): os.chmod(folder or '.', 0o700)"], ["<dynamic>"]),
        (written("./*.csv", "out/*", "/var/shop/*"), ["./*.csv", "./out/", "/var/shop/*"]),
        (written("./*.csv", "a.csv"), ["./a.csv", "<dynamic>"]),
        (written("./*.py"), ["<dynamic>"]),
        (written("pages/*"), ["<dynamic>"]),
        (written("pages/*.txt"), ["./pages/*.txt"]),
        (written("pages/a", "pages/b"), ["./pages/a", "./pages/b"]),
        (written("/app/a", "/app/b"), ["/app/a", "/app/b"]),
        (written("./*/a", "./*/b"), ["./*/a", "./*/b"]),
        (written("logs/a.log", "logs/b.log", "logs/*.log"), ["./logs/"]),
        (["os.makedirs('pages')", *written("pages/*")], ["./pages/"]),
        (["import shutil; shutil.rmtree('shop')"], ["<dynamic>"]),
        (["tempfile.mkstemp()"], ["<tmp>/"]),
        (["tempfile.mkstemp()", "open(f'{TMP}/a', 'w')"], ["<dynamic>", "<tmp>/a"]),
        (["open(f'{TMP}/a', 'w')", "open(f'{TMP}/b', 'w')"], ["<tmp>/a", "<tmp>/b"]),
    ],
)
def test_writes(scratch, lines, entries, in_git):
    scratch.code("import tempfile; TMP = tempfile.gettempdir()", *lines)
    for name in ("pages/deep/index.html", "logs/.gitkeep", "shop/models.py"):
        scratch.write(name)
    scratch.write("Dockerfile", 'FROM python\nCOPY . /app\nCMD ["python", "/app/app.py"]\n')
    if in_git:
        scratch.commit()
    assert initial(scratch, "writes") == entries


@pytest.mark.parametrize(
    ("line", "problem"),
    [(*written("./*"), "fs.write ./*"), (f'{FETCH}(f"https://api.{{sys.argv[1]}}.org")', None)],
)
def test_the_first_wide_use_fails_and_is_then_a_blind_spot(scratch, line, problem):
    problem = problem or "net.literal api.*.org"
    scratch.contract(writes=["./out/"])
    scratch.code(line, *written("out/a"))
    assert scratch.check() == (1, [f"error {problem}"])
    assert scratch.run("update").status == 0
    assert scratch.check() == (0, [f"note {problem}"])
    scratch.code(*written("out/a"))
    unused = [f"warning contract.unused {each}" for each in ("<dynamic>", "app.py")]
    assert scratch.check() == (0, unused)


def test_a_run_teaches_no_wide_entry(scratch):
    scratch.contract()
    scratch.code()
    seen = [
        {"kind": "writes", "value": value, "by": ["lib"], "persistent": False}
        for value in ("./*", "./*.py", "./cache/")
    ]
    scratch.write("run.json", {"projects": [{"observed": seen}]})
    out = scratch.run("update", "--from", "run.json").out
    assert [line.split()[2] for line in out.splitlines() if " + " in line] == ["./cache/"]
    assert "`./*.py` was not added, since it would also allow writes to `app.py`" in out


# Each use is a kind and a value, in which `*` is a part that only a run knows.
USES = [
    *(("env", name) for name in ("SHOP_A", "SHOP_B", "SHOP_*", "*_KEY", "*")),
    *(("hosts", host) for host in ("api.shop.example", "*.cdn.example", "api.*.example", "*")),
    *(("writes", path) for path in ("a.txt", "b.txt", "out/a", "out/b", "out/*", "./*", "*")),
    *(("writes", path) for path in ("pages/a", "pages/b", "./*/a", "./*/b", "/etc/*", "../*")),
    *(("other", idiom) for idiom in ("walk", "dot", "temporary", "home")),
]
NEW_USES = [
    *(("env", name) for name in ("SHOP_NEW", "NEW_KEY")),
    *(("hosts", host) for host in ("new.shop.example", "api.new.example", "cdn.example")),
    *(("writes", path) for path in ("new/c", "pages/deep/c", "/etc/new/c", "../new/c", "~/new/c")),
]
PYTHON = {
    "file": "{}.py",
    "start": "import os, sys, tempfile, urllib.request",
    "*": '" + sys.argv[1] + "',
    "env": 'os.getenv("{}")',
    "hosts": FETCH + '("https://{}/")',
    "writes": 'open(os.path.expanduser("{}"), "w")',
    "walk": WALK,
    "dot": 'def lock(folder): os.chmod(folder or ".", 0o700)',
    "temporary": "tempfile.mkstemp()",
    "home": 'open(os.path.join(os.path.expanduser("~"), sys.argv[1]), "w")',
}
JAVASCRIPT = {
    "file": "{}.js",
    "start": 'const fs = require("fs"), os = require("os"), path = require("path");',
    "*": '" + process.argv[2] + "',
    "env": 'process.env["{}"];',
    "hosts": 'fetch("https://{}/");',
    "writes": 'fs.writeFileSync("{}", "");',
    "walk": 'Object.keys(process.env).filter((name) => name.startsWith("SHOP_"));',
    "dot": 'exports.lock = (folder) => fs.chmodSync(folder || ".", 0o700);',
    "temporary": 'fs.writeFileSync(path.join(os.tmpdir(), process.argv[2]), "");',
    "home": 'fs.writeFileSync(path.join(os.homedir(), process.argv[2]), "");',
}


def write_program(scratch, language, name, uses):
    lines = [
        language[value] if kind == "other" else language[kind].format(value) for kind, value in uses
    ]
    text = "\n".join([language["start"], *lines]).replace("*", language["*"])
    return scratch.write(language["file"].format(name), text)


@pytest.mark.parametrize("language", [PYTHON, JAVASCRIPT], ids=["Python", "JavaScript"])
@settings(
    max_examples=examples(20),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(uses=st.lists(st.sampled_from(USES), min_size=3, max_size=12, unique=True))
def test_after_init_each_new_use_is_an_error(scratch, language, uses):
    for name in ("runtime.contract.json", language["file"].format("new")):
        (scratch.folder / name).unlink(missing_ok=True)
    scratch.write("pages/index.html")
    write_program(scratch, language, "app", uses)
    assert scratch.run("init").status == scratch.check()[0] == 0
    write_program(scratch, language, "new", NEW_USES)
    status, problems = scratch.check()
    failed = {each.split()[2].removeprefix("./") for each in problems if each.startswith("error")}
    assert (status, failed) == (1, {value for _, value in NEW_USES})
