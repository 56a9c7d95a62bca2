"""Connections in any language: their names, their refusal, and what is learned of them."""

import json
import subprocess
import sys
from pathlib import Path
from shutil import which

import pytest

PYTHON = sys.executable
NODE_GET = "require('http').get(process.argv[1], (r) => r.resume()).on('error', () => {})"
NODE_CARES = (
    "require('dns').resolve4(process.argv[1], (_, [host]) =>"
    "require('http').get({host, port: 8081}, (r) => r.resume()).on('error', () => {}))"
)
CLIENTS = {
    "python": "import urllib.request; urllib.request.urlopen(f'http://{host}:8081/')",
    "gevent": "import gevent.monkey as m; m.patch_all(); import urllib.request as r\n"
    "    r.urlopen(f'http://{host}:8081/')",
    "pycurl": "import pycurl; c = pycurl.Curl(); c.setopt(c.URL, f'{host}:8081'); c.perform()",
    "libpq": "import psycopg2; psycopg2.connect(host=host, port=8081, sslmode='disable')",
}
MUSL_CLIENT = """
#include <netdb.h>
int main(int count, char **words) {
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM};
    if (!getaddrinfo(words[1], "8081", &hints, &found))
        connect(socket(found->ai_family, SOCK_STREAM, 0), found->ai_addr, found->ai_addrlen);
}
"""


def needs(program):
    if not which(program):
        pytest.skip(f"no {program}")
    return program


@pytest.fixture
def client(scratch):
    """The command that reaches a host, and exits 0 whatever happens."""

    def command(kind, host):
        if kind == "curl":
            return "sh", "-c", f"{needs('curl')} -s http://{host}:8081/; true"
        if kind == "node":
            return needs("node"), "-e", NODE_GET, f"http://{host}:8081/"
        source = (
            f"import sys\nhost = sys.argv[1]\ntry:\n    {CLIENTS[kind]}\nexcept Exception: pass"
        )
        return PYTHON, "-c", source, host

    scratch.code()
    return command


def hosts(run):
    return [each["value"] for each in run.items]


@pytest.mark.parametrize("kind", [*CLIENTS, "curl", "node"])
def test_only_a_declared_name_is_reached_though_they_share_an_address(
    scratch, island, client, kind, enforceable
):
    scratch.contract(hosts=["declared.test", "localhost"])
    run = island(*client(kind, "undeclared.test"), options=["--enforce"])
    assert (run.status, hosts(run), run.reached) == (1, ["undeclared.test"], 0)
    assert "the connection was refused" in run.items[0]["why"]
    run = island(*client(kind, "declared.test"), options=["--enforce"])
    assert (run.status, hosts(run), run.reached) == (0, [], 1)


@pytest.mark.parametrize(
    ("kind", "host", "entry"),
    [
        ("gevent", "site.test", "site.test"),
        ("node", "api.dns.test", "api.dns.test"),
        ("libpq", "db", "db"),
        ("curl", "127.0.0.1", "localhost"),
        ("curl", "nowhere.test", "nowhere.test"),
    ],
)
def test_a_name_is_learned_and_never_its_address(scratch, island, client, kind, host, entry):
    scratch.contract()
    run = island(*client(kind, host))
    assert (run.status, run.observed) == (1, [entry])


def test_a_resolver_that_asks_the_name_server_itself(scratch, island, enforceable):
    scratch.code()
    scratch.contract(hosts=["api.dns.test"])
    run = island(needs("node"), "-e", NODE_CARES, "api.dns.test", options=["--enforce"])
    assert (run.status, run.reached) == (0, 1)
    run = island("node", "-e", NODE_CARES, "other.dns.test", options=["--enforce"])
    assert (hosts(run), run.reached) == (["other.dns.test"], 0)


@pytest.mark.parametrize("host", ["api.dns.test", "db", "site.test", "nowhere.test"])
def test_musl(scratch, island, tmp_path, host):
    program = tmp_path / "client"
    compiler = [needs("musl-gcc"), "-static", "-xc", "-", "-o", program]
    subprocess.run(compiler, input=MUSL_CLIENT, text=True, check=True)
    scratch.code()
    scratch.contract()
    assert island(program, host).observed == [host]


def test_an_address_does_not_borrow_a_declared_name(scratch, island, client):
    scratch.contract(hosts=["declared.test"])
    assert hosts(island(*client("curl", "127.0.0.1"))) == ["127.0.0.1"]


def test_an_older_kind_of_look_up_does_not_hide_the_next(scratch, island, client, enforceable):
    scratch.contract(hosts=["declared.test"])
    python, option, source, host = client("libpq", "declared.test")
    first = "import socket; socket.gethostbyaddr('127.0.0.1'); socket.gethostbyname_ex('localhost')"
    run = island(python, option, f"{first}\n{source}", host, options=["--enforce"])
    assert (run.status, run.reached) == (0, 1)


def test_a_program_is_reported_at_the_line_that_started_it(scratch, island):
    scratch.contract()
    scratch.code("import subprocess", "subprocess.run(sys.argv[1:])")
    run = island(PYTHON, "app.py", needs("curl"), "-s", "http://site.test:8081/")
    assert run.problems == ["app.py:3 net.literal site.test"]
    assert run.items[0]["trace"][0]["note"] == "seen at run time, in the program `curl`"


def test_a_datagram_counts_and_asking_for_ones_own_address_does_not(scratch, island):
    scratch.code()
    scratch.contract()
    source = (
        "from socket import *; a, b, c = (socket(type=SOCK_DGRAM) for _ in 'abc')\n"
        "a.connect(('127.0.0.2', 80)); a.getsockname()\n"
        "b.connect(('127.0.0.3', 8125)); b.send(b'x'); c.sendto(b'x', ('127.0.0.4', 8125))"
    )
    assert hosts(island(PYTHON, "-I", "-c", source)) == ["127.0.0.3", "127.0.0.4"]


def test_a_port_can_be_bound_again_once_it_is_closed(scratch, island):
    scratch.code()
    scratch.contract()
    source = (
        "from socket import *\n"
        "port = 0\n"
        "for _ in 'abc':\n"
        "    with socket(type=SOCK_DGRAM) as s: s.bind(('', port)); port = s.getsockname()[1]"
    )
    assert island(PYTHON, "-c", source).status == 0


def test_the_commands_own_server_is_never_refused(scratch, island, enforceable):
    scratch.code()
    scratch.contract()
    source = (
        "const server = require('net').createServer().listen(0, '127.0.0.1', () =>"
        "require('net').connect(server.address().port, '127.0.0.1', () => process.exit(0)))"
    )
    run = island(needs("node"), "-e", source, options=["--enforce"])
    assert (run.status, run.problems) == (0, [])


@pytest.mark.parametrize("source", ["shell", ".env"])
def test_a_variable_that_held_a_destination_is_learned_and_asked_for(
    scratch, island, client, monkeypatch, source, enforceable
):
    scratch.contract(env=["KEYS_URL", "ALLOWED_HOSTS"])
    command = client("pycurl", "site.test")
    scratch.code("os.getenv('KEYS_URL'); os.getenv('ALLOWED_HOSTS')")
    values = {"ALLOWED_HOSTS": "site.test", "KEYS_URL": "http://user:hunter2@site.test:8081/keys"}
    if source == ".env":
        scratch.write(".env", "".join(f"{name}={value}\n" for name, value in values.items()))
    for name, value in values.items() if source == "shell" else ():
        monkeypatch.setenv(name, value)
    run = island(*command, options=["--enforce"])
    assert (run.status, run.reached, "hunter2" in run.text) == (0, 1, False)
    assert scratch.run("update", "--from", str(run.report)).status == 0
    (entry,) = json.loads(Path("runtime.contract.json").read_text())["hosts"]
    assert (entry["value"], scratch.check()) == ("${KEYS_URL}", (0, []))
    assert island(*command).observed == []
    Path(".env").unlink(missing_ok=True)
    refusal = scratch.run("export", "cilium")
    assert (refusal.status, "--set KEYS_URL=HOST" in refusal.err) == (2, True)
    policy = scratch.run("export", "cilium", "--set", "KEYS_URL=sso.example.org").out
    assert "matchName: sso.example.org" in policy


def test_an_allow_comment_for_any_host_keeps_connections_open(scratch, island, enforceable):
    scratch.contract()
    scratch.code("urllib.request.urlopen(sys.argv[1])  # portlint: allow net.dynamic -- a user's")
    run = island(PYTHON, "app.py", "http://site.test:8081/", options=["--enforce"])
    assert (run.status, run.reached) == (0, 1)
    assert "but not connections, since app.py:2 may reach any host" in run.remarks


def test_a_refusal_at_an_open_destination_says_how_to_allow_any(scratch, island, enforceable):
    scratch.contract()
    scratch.code("urllib.request.urlopen(sys.argv[1])")
    (item,) = island(PYTHON, "app.py", "http://site.test:8081/", options=["--enforce"]).items
    assert '"site.test"' in item["help"] and "allow net.dynamic" in item["help"]


def test_an_address_to_listen_on_admits_no_peer(scratch, island, monkeypatch):
    scratch.contract(env=["LISTEN_HOST"])
    scratch.code("os.getenv('LISTEN_HOST')", "urllib.request.urlopen(sys.argv[1])")
    monkeypatch.setenv("LISTEN_HOST", "site.test")
    assert hosts(island(PYTHON, "app.py", "http://site.test:8081/")) == ["site.test"]


def test_a_variable_that_python_sets_for_itself_counts(scratch, island, enforceable):
    scratch.contract(env=["PEER"])
    scratch.code("os.environ['PEER'] = sys.argv[1]", "urllib.request.urlopen(os.environ['PEER'])")
    run = island(PYTHON, "app.py", "http://site.test:8081/", options=["--enforce"])
    assert (run.status, run.reached) == (0, 1)


def test_a_script_may_wait_for_its_own_server(scratch, island, client, enforceable):
    scratch.contract()
    server = f"sleep 0.3; {PYTHON} -I -m http.server -b 127.0.0.1 8000"
    call = f"{needs('curl')} -sf --retry 9 --retry-connrefused -o /dev/null localhost:8000"
    run = island("sh", "-c", f"({server}) & {call}", options=["--enforce"])
    assert (run.status, "own servers at localhost:8000" in run.remarks) == (0, True)
    run = island(*client("curl", "127.0.0.1"), options=["--enforce"])
    assert (run.status, run.reached) == (1, 0)
