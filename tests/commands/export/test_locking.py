"""What a read-only export mounts, given the contract, the repository and its deployment files."""

import pytest
import yaml

DOCKERFILE = 'FROM python\nWORKDIR /srv\nCOPY src .\nCMD ["python", "app.py"]\n'


def targets(service):
    return [each.partition(":")[2] for each in service["volumes"]]


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("line", ["open('pages/help.html', 'w')", "os.mkdir('pages')"])
def test_no_mount_hides_a_shipped_file(scratch, locked, line, in_git):
    scratch.code(line, "open('logs/a', 'w')")
    scratch.write("pages/help.html")
    scratch.write("logs/.gitkeep")
    if in_git:
        scratch.commit()
        scratch.write("logs/a")
    service = locked()
    assert (service["read_only"], service["tmpfs"]) == (True, ["/app/logs", "/tmp"])
    assert service["notes"].split(" - ")[1].startswith("NOT WRITABLE: `./pages")


def test_a_file_beside_the_code_is_mounted_alone(scratch, locked, export):
    scratch.code("open('a.log', 'w')", "import sqlite3; sqlite3.connect('words.db')")
    scratch.contract(writes=["./"])
    service = locked()
    assert [each["target"] for each in service["volumes"]] == ["/app/a.log"]
    assert service["read_only"]
    assert "NOT WRITABLE: `./words.db`" in service["notes"]
    paths = [line for line in export("systemd").splitlines() if line.startswith("ReadWrite")]
    assert paths == ["ReadWritePaths=-/app/a.log"]


def test_set_replaces_a_fallback(scratch, locked):
    scratch.code(
        "import sqlite3, sqlalchemy",
        "sqlite3.connect(os.getenv('STORE', 'dev/a.db'))",
        "sqlalchemy.create_engine(os.getenv('URL') or 'sqlite:///local/b.db')",
        "open(os.getenv('LOG', 'logs/a') if sys.argv else 'cache/a', 'w')",
    )
    assert locked()["volumes"] == ["project-app-dev:/app/dev", "project-app-local:/app/local"]
    values = {"LOG": "/var/log/x/a", "STORE": "/data/a.db", "URL": "sqlite:////more/b.db"}
    service = locked(*(f"--set={name}={value}" for name, value in values.items()))
    assert service["volumes"] == ["project-data:/data", "project-more:/more"]
    assert (service["tmpfs"], service["environment"]) == (
        ["/app/cache", "/tmp", "/var/log/x"],
        values,
    )
    service = locked("--set", "URL=postgresql://ana:hunter2@db/shop")
    assert service["volumes"] == ["project-app-dev:/app/dev"]
    assert "hunter2" not in str(service)


def test_set_replaces_a_fallback_host(scratch, export):
    scratch.code("urllib.request.urlopen(os.getenv('API', 'https://dev.example.org'))")
    scratch.run("init")
    policy = yaml.safe_load(export("cilium", "--set", "API=https://live.example.org"))
    https = [{"ports": [{"port": "443", "protocol": "ANY"}]}]
    live = {"toFQDNs": [{"matchName": "live.example.org"}], "toPorts": https}
    assert policy["spec"]["egress"][1:] == [live]


def test_the_contract_says_what_lasts(scratch, locked):
    scratch.code("import sqlite3; sqlite3.connect('cache/a.db'); open('media/a', 'w')")
    marks = {"./cache/a.db": False, "./media/": True}
    scratch.contract(writes=[{"value": path, "persistent": mark} for path, mark in marks.items()])
    service = locked()
    assert service["tmpfs"] == ["/app/cache", "/tmp"]
    assert service["volumes"] == ["project-app-media:/app/media"]


@pytest.mark.parametrize(
    ("entry", "lasts"),
    [
        *((each, True) for each in ("./uploads/", "./blog/", "./templates/out/", "./catalog/a")),
        *((each, True) for each in ("./cache/a.db", "./audit_log/", "/var/lib/shop/", "./a/*.csv")),
        *((each, False) for each in ("./cache/", "./var/tmp/a/", "./logs/", "./.model_cache/")),
        *((each, False) for each in ("./out/a.log", "./state/a.pid", "/run/a/", "/var/cache/a/")),
    ],
)
def test_a_mount_starts_empty_only_for_what_is_disposable(scratch, locked, entry, lasts):
    scratch.code()
    scratch.contract(writes=[entry])
    service = locked("--workdir", "/srv/cache")
    assert (len(service["volumes"]), len(service["tmpfs"])) == ((1, 1) if lasts else (0, 2))


def test_a_log_does_not_put_the_data_beside_it_on_an_empty_mount(scratch, locked):
    scratch.code()
    scratch.contract(writes=["./var/a.log", "./var/orders.csv"])
    assert (targets(locked()), locked()["tmpfs"]) == (["/app/var"], ["/tmp"])


@pytest.mark.parametrize(
    ("line", "is_made"),
    [
        ("open('state', 'a')", True),
        ("import pathlib; pathlib.Path('state').write_text('')", True),
        ("os.path.exists('state') or open('state', 'w')", False),
        ("open('logs/a', 'w') and open('state', 'x')", False),
        ("KEY = 'state'\nif not os.path.isfile(KEY):\n    open(KEY, 'w')", False),
        ("def key(p):\n    return os.path.exists(p) or open(p, 'w')\nkey('state')", False),
    ],
)
def test_a_file_is_made_empty_only_if_the_code_never_looks_at_it(scratch, export, line, is_made):
    scratch.code(line)
    scratch.contract(writes=[{"value": "./state", "persistent": True}, "./logs/"])
    assert "claimName: project-app-state" in export("kubernetes")
    for target, making in (
        ("compose", "touch"),
        ("kubernetes", "touch"),
        ("systemd", "`/app/state` first"),
    ):
        text = export(target)
        assert (making in text, "NOT CREATED" in text) == (is_made, not is_made)


def test_dev_entries_and_links_are_left_out(scratch, locked, export):
    scratch.code("URL = 'https://docs.example.org'", name="main.py")
    scratch.code("open('seeds/a', 'w'); os.getenv('SEED')", name="scripts/seed.py")
    scratch.contract(hosts=[{"value": "docs.example.org", "link": True}])
    scratch.run("update")
    assert (locked()["tmpfs"], "x-variables" in locked()) == (["/tmp"], False)
    assert "docs.example.org" not in export("cilium")
    service = locked("--dev")
    assert service["volumes"] == ["project-app-seeds:/app/seeds"]
    assert service["x-variables"] == ["SEED"]


def test_the_dockerfile_places_the_paths(scratch, locked):
    scratch.write("Dockerfile", DOCKERFILE + "ENV DATA=/data\n")
    scratch.code(
        "open(os.path.dirname(__file__) + '/beside/a', 'w'); open('here/a', 'w')",
        "open(os.environ['DATA'] + '/a', 'w'); open(os.environ['APPDATA'] + '/a', 'w')",
        name="src/app.py",
    )
    service = locked()
    assert service["read_only"]
    assert targets(service) == ["/data", "/srv/beside", "/srv/here"]


def test_the_service_keeps_its_name_its_image_and_its_volume(scratch, locked, export):
    scratch.write("Dockerfile", DOCKERFILE)
    scratch.code("open('/data/a/b', 'w')", name="src/app.py")
    scratch.write("src/shopio/__init__.py")
    own = {"image": "acme/shop.io", "volumes": ["${DATA:-./data}:/data"]}
    scratch.write("compose.yaml", yaml.safe_dump({"services": {"web": own}}))
    assert (locked()["volumes"], "image" in locked()) == ([], False)
    assert yaml.safe_load(export("compose"))["services"].keys() == {"web"}
    assert "claimName: project-data" in export("kubernetes")


@pytest.mark.parametrize(
    ("start", "mounted"),
    [("gunicorn app", []), ("./manage.py collectstatic; gunicorn app", ["/static"])],
)
def test_static_files_that_the_build_collects_stay_in_view(scratch, locked, start, mounted):
    scratch.write("Dockerfile", f"FROM python\nCOPY . /app\nCMD {start}\n")
    scratch.code('INSTALLED_APPS = ["django.contrib.staticfiles"]', 'STATIC_ROOT = "/static"')
    assert targets(locked()) == mounted


@pytest.mark.parametrize(
    ("name", "text", "is_the_services"),
    [
        ("jobs.cron", "0 * * * * root {}", True),
        ("fly.toml", '[deploy]\nrelease_command = "{}"', True),
        ("Makefile", "release:\n\t{}", True),
        (".ebextensions/django.config", "command: {}", True),
        ("job.yaml", "kind: Job\nspec: {{containers: [{{image: nginx, args: [{}]}}]}}", True),
        ("release.py", "import os\nos.system('{}')", True),
        ("Dockerfile.job", "FROM python\nCOPY <<END /etc/job\n{}\nEND", True),
        ("Dockerfile.job", "FROM python\nRUN echo '@daily cd /app && {}' | crontab -", True),
        ("Dockerfile.job", "FROM python\nRUN cat > /etc/job <<END\n{}\nEND", True),
        ("Dockerfile.job", "FROM python\nRUN echo 'assets' && {} > /dev/null", False),
        ("Dockerfile.job", "FROM python\nRUN true \\\n  && {}", False),
        ("Dockerfile.job", "FROM python\nRUN <<END\n{}\nEND", False),
        ("release.py", "# Filled by {}", False),
        ("README.md", "Run {}", False),
        (".github/workflows/ci.yml", "run: {}", False),
    ],
)
def test_any_file_may_collect_static_files(scratch, locked, name, text, is_the_services):
    scratch.write("Dockerfile", "FROM python\nCOPY . /app\nCMD gunicorn app\n")
    scratch.code('INSTALLED_APPS = ["django.contrib.staticfiles"]', 'STATIC_ROOT = "/static"')
    scratch.write(name, text.format("./manage.py collectstatic") + "\n")
    assert targets(locked()) == ["/static"] * is_the_services


def test_variables_that_no_list_holds_still_arrive(scratch, locked, export):
    scratch.code("os.getenv(sys.argv[1])")
    service = locked()
    assert "whose names are not known (`app.py:2`)" in service["notes"]
    assert service["env_file"] == [{"path": ".env", "required": False}]
    pod = yaml.safe_load(export("kubernetes"))["spec"]["template"]["spec"]
    whole = {"name": "project", "optional": True}
    assert pod["containers"][0]["envFrom"] == [{"configMapRef": whole}, {"secretRef": whole}]


def test_kubernetes_gets_its_variables(service, export):
    pod = yaml.safe_load(export("kubernetes"))["spec"]["template"]["spec"]
    given = {each["name"]: each["valueFrom"] for each in pod["containers"][0]["env"]}
    key = {"name": "project", "key": "PORT", "optional": False}
    assert given["PORT"] == {"configMapKeyRef": key}
    assert given["API_TOKEN"] == {"secretKeyRef": key | {"key": "API_TOKEN", "optional": True}}


def test_an_export_to_a_file_says_on_stderr_that_it_does_not_lock(scratch):
    scratch.code("open('out/a', 'w')")
    scratch.run("init")
    assert scratch.run("export", "compose", "-o", "../locked.yaml").err == ""
    scratch.code("open('/etc/app.conf', 'w')")
    scratch.run("update")
    assert "says NOT READ-ONLY" in scratch.run("export", "compose", "-o", "../locked.yaml").err
