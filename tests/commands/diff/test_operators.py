"""What `diff` tells whoever deploys: variables, cloud services, programs, and what to change."""

import pytest
from markdown_it import MarkdownIt

AWS = {
    "env": ["AWS_ACCESS_KEY_ID", "AWS_DEFAULT_REGION", "AWS_ENDPOINT_URL", "AWS_SECRET_ACCESS_KEY"],
    "hosts": ["*.amazonaws.com"],
}
S3 = "import boto3", 'files = boto3.client("s3")'
FIREHOSE = 'stream = boto3.client("firehose", region_name="eu-west-1")'
FETCH = 'urllib.request.urlopen("https://api.shop.invalid/v1")'


@pytest.mark.parametrize(
    ("line", "name", "facts", "steps"),
    [
        ('int(os.getenv("WORKERS", "4"))', "WORKERS", 'int, optional, default `"4"`', []),
        ('os.getenv("MODE")', "MODE", "text, optional, no default", []),
        ('os.getenv("MODE", sys.argv[1])', "MODE", "text, optional, default not shown", []),
        ('int(os.environ["WORKERS"])', "WORKERS", "int, required", ["Set `WORKERS`."]),
        ('os.environ["KEY"]', "KEY", "text, required, secret", ["Set the secret `KEY`."]),
    ],
)
def test_a_new_variable(history, line, name, facts, steps):
    history.commit()
    history.edit(line, env=[name])
    assert history.details() == {f"introduced env {name}": facts}
    assert history.report()["deployment"] == steps


def test_each_new_variable_under_a_wildcard_has_its_row(history):
    history.commit('os.getenv("APP_A")', env=["APP_*"])
    history.edit('os.getenv("APP_A"), os.getenv("APP_B", "b"), os.environ["APP_C"]', env=["APP_*"])
    text = history.printed("text")
    assert 'APP_B  at app.py:2 (text, optional, default `"b"`; under the' in text
    assert "APP_C  at app.py:2 (text, required; under the" in text


@pytest.mark.parametrize(
    ("name", "entry", "default"),
    [
        ("API_TOKEN", {}, "hunter2hunter2"),
        ("TENANT", {"secret": True}, "hunter2hunter2"),
        ("DATABASE_URL", {}, "postgres://ana:hunter2@localhost/shop"),
    ],
)
def test_a_secret_s_default_is_never_shown(history, name, entry, default):
    history.commit()
    history.edit(f'os.getenv("{name}", "{default}")', env=[{"value": name, **entry}])
    variable = history.report()["changes"][0]["variable"]
    assert (variable["secret"], variable["defaults"]) == (True, [])
    assert "hunter2" not in "".join(map(history.printed, ("text", "markdown", "json")))


@pytest.mark.parametrize(
    ("line", "entry", "detail", "step"),
    [
        ('os.environ["B"]', {}, "now required", "Set `B`."),
        ('os.getenv("B")', {"required": True}, "now required, as its entry says", "Set `B`."),
        (
            'if os.getenv("A"):\n    os.environ["B"]',
            {},
            "now required with `A`",
            "Set `B` where `A` is set.",
        ),
    ],
)
def test_a_variable_that_becomes_required(history, line, entry, detail, step):
    history.commit('os.getenv("A")', 'os.getenv("B")', env=["A", "B"])
    history.edit('os.getenv("A")', line, env=["A", {"value": "B", **entry}])
    assert history.details() == {"changed env B": detail}
    assert history.report()["deployment"] == [step]


def test_a_second_aws_service_is_named_and_needs_no_entry(history, scratch):
    history.commit(*S3, **AWS)
    history.edit(*S3, FIREHOSE, **AWS)
    assert history.verdicts() == ["introduced cloud aws:firehose"]
    assert "- Grant access to the cloud service `aws:firehose`." in history.printed("markdown")
    assert scratch.check("--severity", "*=error") == (0, [])
    assert "*.amazonaws.com" in scratch.run("export", "cilium").out
    scratch.commit()
    history.edit(*S3, 'more = boto3.resource("s3")', **AWS)
    assert history.verdicts() == ["removed cloud aws:firehose"]


@pytest.mark.parametrize(
    ("file", "source", "service"),
    [
        ("a.py", 'import aioboto3\naioboto3.Session().client("sqs")', "aws:sqs"),
        ("a.py", 'import boto3\ndef make(name): return boto3.client(name)\nmake("sts")', "aws:sts"),
        ("a.py", "import boto3, sys\nboto3.client(sys.argv[1])", "aws:*"),
        ("a.py", "from google.cloud import run_v2\nrun_v2.JobsClient()", "google:run"),
        ("a.js", 'import { SQSClient } from "@aws-sdk/client-sqs";\nnew SQSClient({});', "aws:sqs"),
        ("a.js", 'import { ECS } from "@aws-sdk/client-ecs";\nnew ECS({});', "aws:ecs"),
        ("a.js", 'const AWS = require("aws-sdk");\nnew AWS.Kinesis();', "aws:kinesis"),
    ],
)
def test_each_sdk_names_its_service(history, scratch, file, source, service):
    scratch.write(file, "\n")
    scratch.commit()
    scratch.write(file, f"{source}\n")
    assert [each for each in history.verdicts() if " cloud " in each] == [
        f"introduced cloud {service}"
    ]


def test_a_service_whose_name_is_lost_is_not_simply_removed(history):
    history.commit(*S3, FIREHOSE, **AWS)
    history.edit(*S3, "stream = boto3.client(sys.argv[1])", **AWS)
    assert "unless it is the new `aws:*`" in history.details()["removed cloud aws:firehose"]


def test_a_new_program_and_an_unknown_package(history):
    history.commit('os.system("git gc")')
    history.edit('os.system("git gc")', 'os.system("git fsck && ffmpeg")', "import acme; acme.go()")
    assert history.verdicts() == ["introduced packages acme", "introduced programs ffmpeg"]
    assert history.report()["deployment"] == ["Make sure that `ffmpeg` is installed."]


def test_an_unknown_destination_says_where_it_comes_from(history):
    history.commit()
    history.edit("url = sys.argv[1]", "urllib.request.urlopen(url)")
    assert history.details() == {
        "undeclared hosts *": "`app.py:2`: the value comes from outside here"
    }


def test_hosts_and_paths_to_provide(history):
    history.commit()
    lines = FETCH, 'open("out/a", "w"), open("out/b", "w")', 'open(sys.argv[1], "w")'
    history.edit(*lines, 'urllib.request.urlopen("http://localhost:1")', writes=["./out/"])
    assert history.report()["deployment"] == [
        "Allow connections to `api.shop.invalid`.",
        "Make `./out/` writable.",
    ]


@pytest.mark.parametrize(
    ("lines", "before", "after"),
    [
        ([], ["*.shop.invalid"], ["*.shop.invalid"]),
        ([FETCH], [], ["api.shop.invalid"]),
        ([], [], [{"value": "api.shop.invalid", "dev": True}]),
    ],
)
def test_a_host_that_asks_nothing_new_of_the_deployment(history, lines, before, after):
    history.commit(*lines, hosts=before)
    history.edit(FETCH, hosts=after)
    report = history.report()
    assert (bool(report["changes"]), report["deployment"]) == (True, [])


def test_dev_code_asks_nothing_of_the_deployment(history, scratch):
    scratch.write("portlint.toml", 'dev = ["seed.py"]')
    history.commit()
    scratch.code('os.environ["SEED"], os.system("psql")', FETCH, name="seed.py")
    assert history.details()["introduced programs psql"] == "only in `dev` code"
    assert history.report()["deployment"] == []


def test_a_deployment_file_that_falls_behind(history, scratch):
    compose = "services:\n  web:\n    build: .\n    environment: [{}]\n"
    scratch.write("Dockerfile", 'FROM python:3.13\nCOPY . .\nCMD ["python", "app.py"]\n')
    scratch.write("compose.yaml", compose.format("REGION=eu"))
    history.commit('os.environ["REGION"]', env=["REGION"])
    scratch.write("compose.yaml", compose.format(""))
    (step,) = history.report()["deployment"]
    assert "set `REGION` in compose.yaml" in step


def test_a_new_warning_about_the_image_has_a_row(history, scratch):
    dockerfile = 'FROM python:3.13{}\nCOPY . .\nCMD ["python", "app.py"]\n'
    scratch.write("Dockerfile", dockerfile.format(""))
    history.commit("import subprocess", 'subprocess.run(["git", "gc"])')
    scratch.write("Dockerfile", dockerfile.format("-slim"))
    assert history.verdicts() == ["changed programs git"]
    assert "apt-get install" in history.report()["deployment"][0]


@pytest.mark.parametrize(
    "text", ["<b>x</b>", "a` <img src=x> `b", "`[x](y)", "``*x*", "\n# x", "` @ana #1"]
)
def test_a_user_s_text_stays_text(history, text):
    history.commit()
    history.edit(f'os.getenv("A", {text!r})', f"os.environ[{text!r}]", f"open({text!r}, 'w')")
    blocks = MarkdownIt("commonmark").enable("table").parse(history.printed("markdown"))
    inline = [each for block in blocks[3:] for each in block.children or ()]
    assert {each.type for each in inline} == {"text", "code_inline"}
    assert not any("@" in each.content for each in inline if each.type == "text")
    assert {block.tag for block in blocks if block.type == "heading_open"} == {"h3"}
