"""Credentials are masked, and little else is."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from report.samples import report_of, site_of, undeclared

from portlint.model.records import Finding, Site, Step
from portlint.model.secrecy import redact_source, redact_urls, shown_default
from portlint.report import CHECK_FORMATS, render


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("postgres://ana:hunter2@db.example.org/x", "postgres://***********@db.example.org/x"),
        ("redis://:p@ss/w#rd@cache:6379", "redis://**********@cache:6379"),
        ("https://ghp_abc@example.org/a@b", "https://*******@example.org/a@b"),
        ("https://example.org/?a=1&api_key=abc&b=2", "https://example.org/?a=1&api_key=*******"),
        ("https://example.org/?next=/x?token=abc", "https://example.org/?next=/x?token=***"),
        ("https://example.org/hook/aB3dE5gH7jK9mN1pQ3sT", "https://example.org/hook/" + "*" * 20),
        ("see `amqp://a:b@mq` and `x@y`", "see `amqp://***@mq` and `x@y`"),
    ],
)
def test_a_url_loses_its_credentials(url, shown):
    assert redact_urls(url) == shown


@pytest.mark.parametrize(
    "url",
    [
        "https://example.org:8443/@scope/package",
        "http://[::1]:8000/users/ana@example.org",
        "https://example.org/docs/getting-started-with-the-api-v2?page=3",
        "https://a-host-name-that-is-very-long1x.example.org/",
    ],
)
def test_a_url_with_no_credentials_is_untouched(url):
    assert redact_urls(url) == url


def test_defaults():
    assert shown_default("API_KEY", "abc") == "*"
    assert shown_default("API_KEY", None) is None
    assert shown_default("DATABASE", "host=db password=abc") == "host=db password=***"
    assert shown_default("PORT", "8000") == "8000"


@pytest.mark.parametrize("password", ["open the door", 'say "open" twice'])
def test_a_password_in_a_default_may_hold_spaces_and_quotes(password):
    shown = shown_default("DATABASE", f"postgres://ana:{password}@db/shop")
    assert shown == f"postgres://{'*' * len(f'ana:{password}')}@db/shop"


SECRET_NAMES = """
    API_KEYS API_KEY2 OPENAI_API_KEY_2 ACCESS_TOKENS DB_PASSWORD2 SECRET_KEY_FALLBACKS DB_PW
    STRIPE_KEY_LIVE CLIENT_SECRETS AWS_CREDS DBPASS PGPASSWORD privateKey AUTH_HEADER S3KEY
    ALLOW_TOKEN API_KEY_HEADER TOKEN_TTL TOKEN_RATE"""


@pytest.mark.parametrize("name", SECRET_NAMES.split())
def test_a_secret_name_hides_its_default(name):
    assert shown_default(name, "changeme") == "*"


@pytest.mark.parametrize(
    ("name", "default"),
    [
        ("ENABLE_AUTH_GATEWAY", "no"),
        ("PASSWORD_LOGIN_ENABLED", "True"),
        ("AUTH_GATEWAY_USER_HEADER", "X-User"),
        ("API_KEY_HEADER_NAME", "Authorization"),
        ("ACCESS_TOKEN_EXPIRE_MINUTES", "30"),
        ("TOKEN_THROTTLE_RATE", "60/min"),
        ("MAX_OUTPUT_TOKENS", "4000"),
        ("TOKENIZER", "plain"),
        ("KEYBOARD", "us"),
        ("SENDER", "mailto:shop@example.org"),
        ("IMAGE", "shop:1.2"),
        ("MODEL", "claude-3-5-sonnet-20241022"),
        ("EMBEDDER", "sentence-transformers/all-MiniLM-L6-v2"),
        ("PROVIDER", "openai:gpt-4.1"),
        ("REGION", "us-east-1"),
        ("CACHE", "redis://localhost:6379/0"),
        ("STORE", "sqlite:///data/app.sqlite3?mode=rw"),
        ("ORIGINS", "http://localhost:3000,http://127.0.0.1:8000"),
        ("LOG_FORMAT", "%(asctime)s %(levelname)s: %(message)s"),
        ("DATE_FORMAT", "%Y-%m-%d %H:%M:%S"),
        ("SCHEDULE", "*/5 * * * *"),
        ("SEARCH_PATH", "/usr/local/bin:/usr/bin"),
        ("GREETING", "Grüß dich, Welt!"),
        ("ZONE", "America/New_York"),
        ("MEMORY", "512Mi"),
        ("SENDER", "Shop <shop@example.org>"),
    ],
)
def test_a_setting_keeps_its_default(name, default):
    assert shown_default(name, default) == default
    source = f'os.getenv("{name}", "{default}")'
    finding = Finding(
        Site("a.py", 1, 1, 1, len(source)), "env", "env.static", name, default=default
    )
    assert redact_source("a.py", source, [finding]) == source


# `§` is the secret. Each is tried with a plain word, which no rule about its shape can catch.
CARRIERS = [
    "Authorization=Bearer §",
    "Authorization: Bearer §",
    "Authorization=Basic%20§",
    "Basic §",
    "Token §",
    "X-Team: §",
    "x-team=§,x-dataset=web",
    "Cookie: §",
    "sid=§; theme=dark",
    '{"password": "a §"}',
    '{"team":"§"}',
    "{'api_key': ['§']}",
    "Server=db;User Id=sa;Password=a;§;",
    "Driver={ODBC};PWD={a §}",
    "host=db password='a §'",
    "AccountName=shop;AccountKey=§==",
    "admin:§",
    "--password §",
    "curl -u §",
    "p@ss!§",
    "postgres://u:1234/§@localhost/x",
    "postgres://u:a §@db/x",
    "postgres://u:a'#?§@db/x",
    "postgres://me@corp:a/§@db/x",
    "redis://:§@cache",
    "https://§@example.org",
    "jdbc:sqlserver://db;user=sa;password=§",
    "u:§@tcp(db:3306)/x",
    "scott/§@db:1521/orders",
    "https://example.org/run?code=§",
    "https://example.org/#access=§",
    "https://hooks.example.org/services/§",
    "https://example.org/api/webhooks/1/§",
]
TOKENS = ["hunter2", "s3cr3t", "sk-live-a1B2c3", "9f86d081884c", "xKqTzWvBnRpL", "dXNlcjpwYXNz"]


@pytest.mark.parametrize(
    ("shape", "secret"),
    [(shape, "swordfish") for shape in CARRIERS]
    + [(shape, token) for shape in ("§", "a,§", "https://example.org/§/x") for token in TOKENS],
)
def test_an_innocent_name_shows_only_what_is_harmless(shape, secret):
    default = shape.replace("§", secret)
    assert secret not in shown_default("EXTRA", default)
    assert secret not in redact_source("a.py", f"x = {default!r}  # was {default}")
    assert secret not in redact_source("a.ts", f"x = {json.dumps(default)} /* {default} */")


def found(scratch, kind):
    findings = json.loads(scratch.run("scan", "--format", "json").out)["findings"]
    return {each["value"] for each in findings if each["kind"] == kind}


@pytest.mark.parametrize(("name", "marks"), [("API_TOKEN", {}), ("TENANT", {"secret": True})])
def test_what_is_built_from_a_secret_default_is_reported_without_it(scratch, name, marks):
    scratch.code(
        f'word = os.getenv("{name}", "Swordfish")',
        'open(f"/var/cache/{word}.json", "w")',
        'open(f"out/{word.lower()[:5]}/x", "w")',
        'urllib.request.urlopen(f"https://{word}.example.org/")',
        'os.getenv(f"LIMIT_{word}")',
    )
    scratch.contract(env=[{"value": name, **marks}])
    assert found(scratch, "writes") == {"/var/cache/*.json", "./out/*/x"}
    assert found(scratch, "hosts") == {"*.example.org"}
    assert found(scratch, "env") == {name, "LIMIT_*"}
    assert scratch.run("check").status == 1


@pytest.mark.parametrize(
    ("read", "name"),
    [('os.getenv("PWD", os.getcwd())', "report"), ('os.environ["API_TOKEN"]', "MLmodel")],
)
def test_a_path_that_no_secret_default_can_give_is_reported(scratch, read, name):
    scratch.code(f'open("/a/" + ("{name}" if {read} else sys.argv[1]), "w")')
    assert found(scratch, "writes") == {"/a/*", f"/a/{name}"}


def test_a_secret_default_is_followed_from_another_file(scratch):
    scratch.code('FALLBACK = "swordfish"; os.getenv("OTHER")', name="defaults.py")
    scratch.code(
        "from defaults import FALLBACK", 'open("out/" + os.getenv("API_TOKEN", FALLBACK), "w")'
    )
    scratch.contract()
    out = scratch.run("check").out
    assert ('FALLBACK = "' in out, "swordfish" in out) == (True, False)


def test_the_place_where_a_secret_is_kept_or_sent_is_still_reported(scratch):
    scratch.code(
        'open(os.getenv("TOKEN_FILE", "data/token.json"), "w")',
        'open("keys/" + os.getenv("KEY_FILE", "private.pem"), "w")',
        'urllib.request.urlopen(os.getenv("SENTRY_DSN", "https://abc@errors.example.org/1"))',
        "import socket",
        'os.getenv("DB_PASSWORD", "postgres"); socket.create_connection(("postgres", 5432))',
        'open(sys.argv[1] if sys.argv[1:] else "a1b2c3.txt", "w")',
    )
    assert found(scratch, "writes") >= {"./data/token.json", "./keys/private.pem", "./a1b2c3.txt"}
    assert found(scratch, "hosts") >= {"errors.example.org", "postgres"}


def test_an_entry_that_spells_out_such_a_value_stays_in_use(scratch):
    scratch.code('urllib.request.urlopen(os.getenv("SENTRY_DSN", "https://k@a1b2c3.example.org"))')
    scratch.contract(env=["SENTRY_DSN"], hosts=["a1b2c3.example.org"])
    assert scratch.run("check", "--fail-on", "warning").status == 0


def test_a_login_needs_no_scheme():
    assert shown_default("PROXY", "me:p@ss@proxy:3128") == "*******@proxy:3128"


def test_what_the_sample_calls_secret(scratch):
    scratch.code('os.getenv("ENABLE_AUTH", "no")', 'os.getenv("DATABASE_URL", "sqlite://")')
    scratch.run("init")
    sample = scratch.run("export", "dotenv").out
    assert "# Optional. Default: `no`." in sample
    assert "# Optional. Secret. Type: url. Default: `sqlite://`." in sample


def test_a_marked_default_is_masked_in_the_file_that_defines_it(scratch):
    scratch.code('HOOK = "https://hooks.example.org/hunter2"', name="defaults.py")
    scratch.code("from defaults import HOOK", 'urllib.request.urlopen(os.getenv("HOOK", HOOK))')
    scratch.contract(env=[{"value": "HOOK", "secret": True}])
    out = scratch.run("check").out
    assert ('HOOK = "' in out, "hunter2" in out) == (True, False)


def test_a_contract_that_cannot_be_read_may_mark_anything(scratch):
    scratch.code('os.getenv("WORD", "hunter2")')
    scratch.write("runtime.contract.json", "{,}")
    status, out, _ = scratch.run("scan")
    assert (status, "WORD" in out, "hunter2" in out) == (0, True, False)


PYTHON = [
    'os.getenv("API_KEY", "hunter2")',
    "os.getenv(default='hunter2', key='API_KEY')",
    'os.getenv("API_KEY") or "hunter2"',
    'str(os.getenv("API_KEY")).strip() or "hunter2"',
    'os.getenv("API_KEY") or \\\r\n    "hunter2"',
    '"hunter2" if "API_KEY" not in os.environ else os.environ["API_KEY"]',
    'os.getenv(\n    "API_KEY",  # it\'s (not) set\n    "hunter2",\n)',
    'os.getenv("API_KEY", """\nhunter2\n""")',
    'os.getenv("API_KEY", "a" "hunter2")',
    'os.getenv("API_KEY", rb"\\"hunter2")',
    'os.getenv("API_KEY", "hunter2_SECRET")',
    'os.getenv(KEY_NAME, "hunter2")',
    "f\"x {os.getenv('API_KEY', 'hunter2')}\"",
    'f"x {os.getenv("API_KEY", "hunter2")}"',
    'class Settings:\n    api_key: SecretStr = SecretStr("hunter2")',
    'class Settings:\n    x: str = Field("hunter2", validation_alias=AliasChoices("API_KEY"))',
    '@click.option("-x", default="hunter2", envvar="API_KEY")',
    'DEFAULTS = {"API_KEY": "hunter2"}',
    'VARIABLES = [{"name": "API_KEY", "default": "hunter2"}]',
    'URL = ("postgres://ana:"\n       "hunter2"\n       "@db.example.org/x")',
    'URL = "https://example.org/" + "?token=hunter2"',
    'connect("host=db password=hunter2")',
    'get(url, headers={"Authorization": "Bearer hunter2"})',
    "x = 1  # was https://ana:hunter2@example.org",
    'os.getenv("API_KEY", "hunter2"',
    'def f():\n    os.getenv("API_KEY", """\ndef hunter2\n""")\nclass C: ...',
]
JAVASCRIPT = [
    'const a = process.env.API_KEY ?? "hunter2";',
    "const a = process.env.API_KEY ||\n  'hunter2'",
    "function f() {\n  return process.env.API_KEY // it's optional\n    ?? `hunter2`\n}",
    "const a = process.env.API_KEY\n  ? process.env.API_KEY\n  : 'hunter2'",
    'const { PORT, API_KEY = "hunter2" } = process.env',
    'const a = `x ${process.env["API_KEY"] ?? "hunter2"}`',
    "const a = s.replace(/['(]/g, '') + (process.env.API_KEY ?? 'hunter2')",
    'const schema = { API_KEY: z.string().default("hunter2") }',
]


@pytest.mark.parametrize(
    ("file", "source"), [("a.py", s) for s in PYTHON] + [("a.ts", s) for s in JAVASCRIPT]
)
def test_source_loses_its_credentials(file, source):
    assert "hunter2" not in redact_source(file, source)


def test_the_findings_know_a_secret_that_the_line_does_not_name():
    source = 'a = setting("smtp", "hunter2") or 1234\nb = setting("port", "25")\n'
    site = site_of({"a.py": source}, "a.py", 'setting("smtp", "hunter2")')
    findings = [Finding(site, "env", "env.static", "SMTP_PASSWORD")]
    assert redact_source("a.py", source, findings) == (
        'a = setting("****", "*******") or ****\nb = setting("port", "25")\n'
    )


def test_names_hosts_and_neighbours_stay_readable():
    source = (
        'connect(user=env("USER", "ana"), password=env("DB_PASSWORD", "abc"), timeout=5)\n'
        'token = post("https://login.example.org/v1")\n'
        'open(f"out/{key}.json", "w")\n'
    )
    somewhere = Site("a.py", 1, 43, 1, 44)
    findings = [
        Finding(somewhere, "env", "env.static", "APP_DB_PASSWORD"),
        Finding(somewhere, "hosts", "net.literal", "login.example.org"),
    ]
    expected = source.replace("abc", "***").replace("/v1", "***")
    assert redact_source("a.py", source, findings) == expected


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*"\"'`()[]{}\\/#$,:=@f \r\n", "API_KEY", "://", '"""'])).map("".join),
    st.sampled_from(["a.py", "a.js"]),
)
def test_any_text_keeps_its_shape(source, file):
    redacted = redact_source(file, source)
    for old, new in zip(source, redacted, strict=True):
        assert new == old or (new == "*" and old not in "\r\n")


@pytest.mark.parametrize(
    ("format", "view"),
    [(format, "check") for format in CHECK_FORMATS]
    + [("text", "scan"), ("json", "scan"), ("text", "why")],
)
def test_no_format_shows_a_credential(format, view):
    url = "https://ana:hunter2@example.org"
    sources = {"a.py": f'env("API_KEY", "hunter2"); env("URL", "{url}")\n'}
    site = site_of(sources, "a.py", 'env("API_KEY", "hunter2")')
    trace = (Step(site, f"is `{url}`"),)
    findings = [
        Finding(site, "env", "env.static", "API_KEY", trace, default="hunter2"),
        Finding(site, "env", "env.static", "URL", default=url),
    ]
    report = report_of(sources, [undeclared(site, url, trace=trace)], findings, remarks=(url,))
    output = render(report, format, view)
    assert "example.org" in output
    assert "hunter2" not in output
