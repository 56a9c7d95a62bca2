"""No command shows a secret default in any format, however it is named, marked or spelled."""

import sys
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from sampling import examples

from portlint.cli.commands import COMMANDS
from portlint.commands.export import TARGETS
from portlint.report import CHECK_FORMATS, SCAN_FORMATS

SECRET = "zebra"  # a plain word, so that nothing is hidden merely for looking like a token
JOB = ("--", sys.executable, "app.py")
PASSING = [
    *(("export", target, "--allow-unknown", "--workdir", "/srv/app") for target in TARGETS),
    ("swap", "a.env", "a.env", "--result", "result.json", *JOB),
]
FAILING = [
    *(("check", "--format", each) for each in CHECK_FORMATS),
    ("check", "--severity", "env.static=off", "--fail-on", "note"),
    *(("scan", "--format", each) for each in SCAN_FORMATS),
    *(("why", "APP_*", "--format", each) for each in SCAN_FORMATS),
    *(("diff", "HEAD", "--format", each) for each in ("text", "markdown", "json")),
    *(("run", "--format", each, *JOB) for each in CHECK_FORMATS),
    ("export", "dotenv"),
    ("check", "--format", "json", "--output", "audit.json"),
    ("triage", "--audit", "audit.json", "--model", "any", "--dry-run"),
    ("update", "--dry-run"),
    ("update", "--prune"),
    ("init",),
    ("inspect",),
]
READS = [
    'a{n} = os.getenv("{name}", "{value}")',
    'a{n} = os.environ.get("{name}") or "{value}"',
    'b{n} = os.getenv("{name}")\nif not b{n}: b{n} = "{value}"',
    'a{n} = setting("{rest}", "{value}")',
    'F{n} = "{value}"; a{n} = 1\na{n} = os.getenv("{name}", F{n})',
]
CARRIERS = [
    "me:{}@relay:3128",
    "amqp://me:{}@mq/",
    "user=me password={}",
    "Authorization=Bearer {}",
    "X-Team: {}",
    "Basic {}",
    "Server=db;Password=a;{}",
    "{{'token': '{}'}}",
    "https://example.org/run?code={}",
    "https://hooks.example.org/services/{}",
]
# What the code builds from a variable that is secret as a whole.
USES = """def use{n}():
    open(f"out/{{a{n}}}.json", "w")
    os.makedirs("/var/cache/" + a{n}.lower())
    urllib.request.urlopen(f"https://{{a{n}}}.example.org/")"""
HELPER = 'def setting(name, fallback): return os.getenv("APP_" + name, fallback)'
# Each of these has the line quoted: as an error, and as a question to a model.
NOISE = "; time.time(); os.getenv(sys.argv[0])"

secret_names = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "DB_", "STRIPE_"]),
    st.sampled_from(["KEY", "TOKEN", "SECRET", "PASSWORD", "PW", "PWD", "CRED", "APIKEY"]),
    st.sampled_from(["", "S", "2", "_2", "_PROD", "S_OLD"]),
)
variables = st.one_of(
    st.tuples(secret_names, st.just("{}"), st.just(False)),
    st.tuples(
        st.sampled_from(["COLOUR", "WORD"]), st.sampled_from(["{}", "a {} b"]), st.just(True)
    ),
    st.tuples(
        st.sampled_from(["RELAY", "TARGET", "HEADERS", "OPTIONS", "EXTRA"]),
        st.sampled_from(CARRIERS),
        st.just(False),
    ),
)


def program(chosen, version, noise):
    lines = [HELPER]
    for n, (name, shape, _) in enumerate(chosen):
        value = shape.format(SECRET + version)
        for way, read in enumerate(READS):
            line = read.format(n=f"{n}_{way}", name=f"APP_{name}", rest=name, value=value)
            lines.append(line + noise)
            if shape == "{}" and read.count("a{n} = "):
                lines.append(USES.format(n=f"{n}_{way}"))
    return lines


def test_every_command_that_reads_source_is_tried():
    assert {each[0] for each in PASSING + FAILING} >= {*COMMANDS} - {"rules", "gate", "server"}


@settings(
    max_examples=examples(3),
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(variables, min_size=6, max_size=10, unique_by=lambda each: each[0]))
def test_no_output_holds_a_secret(scratch, chosen):
    marked = [
        {"value": f"APP_{name}", "secret": True} for name, _, is_marked in chosen if is_marked
    ]
    scratch.write("a.env")
    scratch.code(*program(chosen, "a", ""), 'open("result.json", "w").write("{}")')
    scratch.contract(env=marked)
    scratch.run("update")
    assert SECRET not in Path("runtime.contract.json").read_text()
    scratch.git("init")
    scratch.git("add", "-A")
    scratch.git("commit", "--allow-empty", "-m", "Base")
    for command in PASSING:
        status, out, err = scratch.run(*command)
        assert (status, SECRET in out + err) == (0, False), (command, out, err)
    scratch.code(*program(chosen, "b", NOISE))
    assert "a0_0 = " in scratch.run("check").out
    for command in FAILING:
        if command == ("init",):
            assert SECRET not in Path("runtime.contract.json").read_text()
            Path("runtime.contract.json").unlink()  # and the marks with it
            scratch.code(*program([each for each in chosen if not each[2]], "b", NOISE))
        _, out, err = scratch.run(*command)
        assert "error:" not in err, (command, err)
        assert SECRET not in out + err, (command, out, err)
    assert SECRET not in Path("audit.json").read_text() + Path("runtime.contract.json").read_text()
