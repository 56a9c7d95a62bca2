"""`portlint inspect` on installed packages, and what `check` makes of its file."""

import json
import tomllib

import pytest

FILE = "portlint.packages.toml"
SITE = ".venv/lib/python3.11/site-packages"
# Importing it would fail.
GEO = {
    "geo/__init__.py": "1 / 0\nfrom geo.north import North\nfrom .south import *\n",
    "geo/base.py": (
        "import requests\nclass Base:\n"
        "    def find(self): return requests.get(f'https://{self.domain}/find')\n"
    ),
    "geo/north.py": (
        "import os\nfrom geo import base, cache\nclass North(base.Base):\n"
        "    domain = 'api.north.io'\n"
        "    def __init__(self): self.key = os.environ['NORTH_KEY']; cache.prepare()\n"
    ),
    "geo/south.py": "from .base import Base\nclass South(Base):\n    domain = 'api.south.io'\n",
    "geo/cache.py": (
        "import os\ndef prepare(): os.makedirs(os.path.expanduser('~/.geo'))\n"
        "def dump(): open('/var/geo/dump', 'w')\n"
    ),
    "py_geo-1.2.dist-info/METADATA": "Metadata-Version: 2.1\nName: py-geo\nVersion: 1.2\n",
    "py_geo-1.2.dist-info/RECORD": "geo/__init__.py,,\n",
}


def install(scratch, files, folder=SITE):
    scratch.write(".venv/pyvenv.cfg")
    for name, text in files.items():
        scratch.write(f"{folder}/{name}", text)


def inspected(scratch, *arguments):
    outcome = scratch.run("inspect", *arguments)
    assert outcome.status == 0, outcome.err
    packages = tomllib.loads((scratch.folder / FILE).read_text())["package"]
    return {each["name"]: each for each in packages}


def needs(package):
    keys = ("hosts", "possible-hosts", "env", "writes")
    return {
        value for part in package.get("part", ()) for key in keys for value in part.get(key, ())
    }


@pytest.fixture
def service(scratch):
    install(scratch, GEO)
    scratch.write("app.py", "from geo import North\n\nNorth().find()\n")
    scratch.run("init")
    return scratch


def test_only_the_parts_in_use_count_and_they_stand_at_the_call(service):
    geo = inspected(service)["geo"]
    assert (geo["distribution"], geo["version"], "unknown" in geo) == ("py-geo", "1.2", False)
    assert needs(geo) == {"api.north.io", "NORTH_KEY", "~/.geo/"}
    errors = json.loads(service.run("check", "--format", "json").out)["errors"]
    assert {(each["file"], each["line"]) for each in errors} == {("app.py", 3)}
    assert all("the package `geo` 1.2" in each["trace"][0]["note"] for each in errors)
    service.run("update", "--prune")
    (service.folder / ".venv").rename(service.folder.with_name("elsewhere"))
    assert service.check(packages=True) == (0, [])
    contract = json.loads((service.folder / "runtime.contract.json").read_text())
    assert (contract["hosts"], contract["unresolved"]) == (["api.north.io"], {})


def test_another_part_makes_it_unknown_again(service):
    inspected(service)
    service.run("update", "--prune")
    service.write("more.py", "import geo\ngeo.South()\n")
    assert service.check() == (1, ["error package.unknown geo"])
    assert "`geo.South` was not inspected" in service.run("check").out
    assert {"api.north.io", "api.south.io"} <= needs(inspected(service)["geo"])


def test_a_package_that_does_nothing_is_settled_whole(scratch):
    install(scratch, {"plain.py": "def a(): pass\ndef b(): pass\n__url__ = 'https://plain.io'\n"})
    scratch.write("app.py", "from plain import a\na()\n")
    assert inspected(scratch)["plain"]["part"] == [{"names": ["*"]}]


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"other.py": ""}, "it is not installed"),
        ({"sdk.cpython-311-x86_64-linux-gnu.so": ""}, "it has native code"),
        ({"sdk/__init__.py": "from ._core import run\n", "sdk/_core.so": ""}, "it has native code"),
        ({"sdk.py": "import wire\ndef run(): wire.send()\n"}, "it uses `wire`, which is not"),
        ({"sdk.py": "def run(:\n"}, "sdk.py: "),
    ],
)
def test_what_cannot_be_settled_stays_unknown_with_the_reason(scratch, files, reason):
    install(scratch, files)
    scratch.write("app.py", "import sdk\nsdk.run()\n")
    scratch.contract(unresolved={})
    assert inspected(scratch)["sdk"]["unknown"].startswith(reason)
    assert scratch.check() == (1, ["error package.unknown sdk"])
    is_missing = "is not" in reason
    assert ("run `portlint inspect sdk`" in scratch.run("check").out) == is_missing


def test_a_host_that_is_only_possible_settles_nothing(scratch):
    source = "import requests\ndef run(a): requests.get(a.url); a('https://cdn.io/')\n"
    install(scratch, {"sdk.py": source})
    scratch.write("app.py", "import sdk\nsdk.run()\n")
    sdk = inspected(scratch)["sdk"]
    assert needs(sdk) == {"cdn.io"} and "not known for sure" in sdk["unknown"]


def test_one_that_takes_too_long_is_stopped(scratch):
    many = {f"sdk/m{n}.py": "import os\n" + "os.getenv('A')\n" * 2000 for n in range(200)}
    install(scratch, many | {"sdk/__init__.py": "def run(n): __import__(n)\n"})
    scratch.write("app.py", "import sdk\nsdk.run()\n")
    assert "within 1 s" in inspected(scratch, "--timeout", "1")["sdk"]["unknown"]


def test_its_own_dependencies_and_computed_imports_are_followed(scratch):
    loader = (
        "import importlib, wire\ndef run(n): wire.send(); importlib.import_module('sdk.' + n)\n"
    )
    call = "import requests\ndef send(): requests.get('https://{}')\n"
    files = {"sdk/__init__.py": loader, "sdk/eu.py": call.format("eu.sdk.io")}
    install(scratch, files | {"wire.py": call.format("wire.io")})
    scratch.write("app.py", "import sdk\nsdk.run()\n")
    assert needs(inspected(scratch)["sdk"]) == {"eu.sdk.io", "wire.io"}


def test_code_that_only_a_computed_import_may_load_adds_no_variable_or_path(scratch):
    script = "import os, builder\nopen('a.out', 'w'); os.getenv('CFLAGS'); builder.run()\n"
    files = {
        "sdk/__init__.py": "import os\ndef run(n): os.getenv('SDK_KEY'); __import__(n)\n",
        "sdk/build.py": script,
        "sdk/testing/fake.py": "import requests\nrequests.get('https://fake.sdk.io')\n",
        "builder.py": "import requests\ndef run(): requests.get('https://builder.io')\n",
    }
    install(scratch, files)
    scratch.write("app.py", "import sdk\nsdk.run()\n")
    sdk = inspected(scratch)["sdk"]
    assert needs(sdk) == {"SDK_KEY"}
    assert sdk["unknown"].startswith("code that it may load by a computed name")


def test_what_a_lazy_package_loads_when_asked_counts_in_full(scratch):
    lazy = "import importlib\ndef __getattr__(name): return importlib.import_module(name)\n"
    client = "import os\ndef run(): os.getenv('SDK_KEY')\n"
    install(scratch, {"sdk/__init__.py": lazy, "sdk/client.py": client})
    scratch.write("app.py", "import sdk\nsdk.run()\n")
    sdk = inspected(scratch)["sdk"]
    assert needs(sdk) == {"SDK_KEY"} and "unknown" not in sdk


def test_an_entry_is_pruned_once_the_file_stops_listing_it(service):
    inspected(service)
    service.run("update", "--prune")
    service.commit()
    file = service.folder / FILE
    file.write_text(file.read_text().replace('writes = ["~/.geo/"]', ""))
    assert "- writes ~/.geo/" in service.run("update", "--prune").out


@pytest.mark.parametrize(
    "index",
    [
        "export { Mail } from './mail.js';\nexport { Sms } from './sms.js';\n",
        "exports.Mail = require('./mail').Mail;\nexports.Sms = require('./sms').Sms;\n",
    ],
)
def test_node(scratch, index):
    client = (
        "export class {0} {{ send() {{ return fetch('https://{1}', process.env.{0}_KEY) }} }}\n"
    )
    exports = {".": {"types": "./index.d.ts", "browser": "./sms.js", "default": "./index.js"}}
    files = {
        "package.json": {"name": "@post/sdk", "version": "2.0.0", "exports": exports},
        "index.js": index,
        "mail.js": client.format("Mail", "mail.post.io"),
        "sms.js": client.format("Sms", "sms.post.io"),
    }
    install(scratch, files, "node_modules/@post/sdk")
    scratch.write("app.js", "import { Mail } from '@post/sdk';\nnew Mail().send();\n")
    assert needs(inspected(scratch)["@post/sdk"]) == {"mail.post.io", "Mail_KEY"}
    scratch.run("init")
    lock = {"packages": {"node_modules/@post/sdk": {"version": "2.1.0"}}}
    scratch.write("package-lock.json", json.dumps(lock, indent=2))
    assert scratch.check(packages=True) == (0, ["note package.outdated "])


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("requirements.txt", "Py_Geo[fast] == {}\n"),
        ("requirements/base.txt", "py-geo=={} --hash=a\n"),
        ("uv.lock", '[[package]]\nname = "py-geo"\nversion = "{}"\n'),
    ],
)
def test_a_note_says_when_another_version_is_pinned(service, file, text):
    inspected(service)
    service.run("update", "--prune")
    for version, expected in ("1.2", []), ("1.3", ["note package.outdated "]):
        service.write(file, text.format(version))
        assert service.check() == (0, expected)


def test_a_failure_erases_nothing(service):
    before = inspected(service)
    (service.folder / "empty").mkdir()
    assert inspected(service, "geo", "--from", "empty") == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[package]\n", "not valid TOML"),
        ('[package]\nname = "geo"\n', "double brackets"),
        ('[[package]]\nname = "geo"\n', "needs a `name`, and the `language`"),
        ('[[package]]\nname = "a"\nlanguage = "node"\n[[package.part]]\nhost = []\n', "`hosts`"),
        ('[[package]]\nname = "a"\nlanguage = "node"\n[[package.part]]\nenv = "A"\n', "a list"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(service, text, message):
    service.write(FILE, text)
    outcome = service.run("check")
    assert outcome.status == 2 and message in outcome.err and FILE in outcome.err
    assert service.run("check", "--isolated").status == 0


def test_with_no_environment_it_says_what_to_do(scratch, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    scratch.write("app.py", "import sdk\n")
    outcome = scratch.run("inspect")
    assert outcome.status == 2 and "--from" in outcome.err
