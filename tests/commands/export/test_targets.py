"""What each export says, and what it admits."""

import io

import pytest
import yaml
from dotenv import dotenv_values

from portlint.commands.export import TARGETS

FROM_VARIABLE = 'urllib.request.urlopen(os.environ["API_URL"])'
SHOP = {"k8s:io.kubernetes.pod.namespace": "shop"}


def comments(text):
    return " ".join(line.lstrip("# ") for line in text.splitlines() if line.startswith("#"))


def container(text):
    found = yaml.safe_load(text)["spec"]["template"]["spec"]["containers"][0]
    mounts = [mount["mountPath"] for mount in found["volumeMounts"]]
    return found["securityContext"]["readOnlyRootFilesystem"], mounts


def egress(text):
    return yaml.safe_load(text)["spec"]["egress"][1:]


@pytest.mark.parametrize("target", TARGETS)
def test_every_export_names_what_was_not_analysed_and_no_secret(service, export, target):
    service.write("start", "#!/bin/sh\n")
    service.write("deploy/nginx.conf")
    service.write("tests/run.sh")
    text = export(target)
    assert "`deploy/nginx.conf`" in text
    assert "`start`" in text
    assert "run.sh" not in text
    assert "hunter2" not in text


def test_a_failing_contract_is_not_exported(scratch):
    scratch.code('os.getenv("MODE")')
    scratch.contract()
    status, out, err = scratch.run("export", "dotenv")
    assert (status, out) == (1, "")
    assert "app.py:2: reads `MODE`" in err


def test_dotenv_sets_only_what_is_required(service, export):
    text = export("dotenv")
    assert dotenv_values(stream=io.StringIO(text)) == {"PORT": ""}
    assert "# GREETING='hello there'\n" in text
    assert "# APP_MODE=fast\n" in text
    assert "# API_TOKEN=\n" in text
    assert "Reason: where | to" in text


@pytest.mark.parametrize("target", ["dotenv", "markdown"])
def test_the_contract_can_make_any_default_secret(scratch, export, target):
    scratch.code('os.getenv("SEED", "hunter2")', 'os.getenv("DB", "redis://a:hunter2@localhost")')
    scratch.contract(env=[{"value": "SEED", "secret": True}, "DB"], hosts=["localhost"])
    text = export(target)
    assert "SEED" in text
    assert "hunter2" not in text


def test_markdown_keeps_a_reason_in_its_cell(service, export):
    assert r"| `PORT` |  |  | yes | where \| to\\nlisten |" in export("markdown")


def test_a_database_gets_its_folder(service, export):
    text = export("kubernetes", "--workdir", "/srv")
    assert container(text) == (True, ["/srv/data", "/srv/my logs", "/srv/out", "/tmp"])
    assert "Widened: `./data/app.db` to `/srv/data`" in comments(text)
    assert "PersistentVolumeClaim for `project-srv-data`" in comments(text)


@pytest.mark.parametrize("path", ["/etc/a.conf", "/etc/ssl/a.pem", "/usr/share/a/b"])
def test_a_mount_never_hides_the_image(scratch, export, path):
    scratch.code(f'open("{path}", "w")')
    scratch.contract(writes=[path])
    text = export("kubernetes")
    assert container(text) == (False, ["/tmp"])
    assert "hide the image" in comments(text)


def test_a_path_from_a_variable_needs_its_value(scratch, export):
    scratch.code('open(os.environ["DATA"] + "/a", "w")')
    scratch.contract(env=["DATA"], writes=["${DATA}/"])
    text = export("kubernetes")
    assert container(text) == (False, ["/tmp"])
    assert "--set DATA=PATH" in comments(text)
    assert container(export("kubernetes", "--set", "DATA=/data")) == (True, ["/data", "/tmp"])


def test_writes_that_pass_without_an_entry_are_not_forgotten(scratch, export):
    scratch.code('open("x/a", "w")  # portlint: allow fs.write -- old', 'open(sys.argv[1], "w")')
    scratch.contract(writes=["<dynamic>"])
    text = export("kubernetes")
    assert container(text) == (True, ["/app/x", "/tmp"])
    assert "a path is written that is not known (`app.py:3`)" in comments(text)


def test_compose(service, export):
    text = export("compose", "--name", "shop")
    document = yaml.safe_load(text)
    variables = document["services"]["shop"].pop("x-variables")
    assert variables[:5] == ["API_TOKEN", "APP_*", "APP_MODE", "GREETING", "PORT"]
    assert document["volumes"] == {"shop-app-data": {}, "shop-app-out": {}}
    assert document["services"]["shop"] == {
        "image": "shop",
        "read_only": True,
        "tmpfs": [f"{path}:mode=1777" for path in ("/app/my logs", "/tmp")],
        "volumes": ["shop-app-data:/app/data", "shop-app-out:/app/out"],
        "env_file": [{"path": ".env", "required": False}],
    }


def test_systemd_quotes_its_paths(service, export):
    lines = export("systemd", "--workdir", "/srv/50%").splitlines()
    assert "ProtectSystem=strict" in lines
    assert "ReadWritePaths=-/srv/50%%/data" in lines
    assert 'ReadWritePaths="-/srv/50%%/my logs"' in lines


def test_cilium_keeps_each_sort_of_destination_apart(service, export):
    patterns = [{"matchPattern": "*.cdn.invalid"}, {"matchPattern": "**.cdn.invalid"}]
    assert egress(export("cilium")) == [
        {"toFQDNs": patterns},
        {"toCIDR": ["10.1.2.3/32"]},
        {"toFQDNs": [{"matchName": "api.shop.invalid"}], **on_ports(443)},
    ]


def on_ports(*numbers):
    return {"toPorts": [{"ports": [{"port": str(n), "protocol": "ANY"} for n in numbers]}]}


def to_service(name, *namespace):
    return {
        "toServices": [
            {
                "k8sService": dict(
                    zip(("serviceName", "namespace"), (name, *namespace), strict=False)
                )
            }
        ]
    }


@pytest.mark.parametrize(
    ("urls", "ports"),
    [
        (["'https://a.invalid:8443/'", "'https://a.invalid/'"], [443, 8443]),
        (["'http://a.invalid/'"], [80, 443]),
        (["'https://a.invalid/'", "f'https://a.invalid:{sys.argv[1]}/'"], []),
        (["'https://a.invalid' + sys.argv[1]"], []),
        (["'https://a.invalid:' + ('1' if sys.argv else '2')"], []),
    ],
)
def test_cilium_keeps_the_ports_that_are_sure(scratch, export, urls, ports):
    scratch.code(*(f"urllib.request.urlopen({each})" for each in urls))
    scratch.contract(hosts=["a.invalid"])
    limit = on_ports(*ports) if ports else {}
    assert egress(export("cilium")) == [{"toFQDNs": [{"matchName": "a.invalid"}], **limit}]


@pytest.mark.parametrize(
    ("value", "rule"),
    [
        ("postgres://db:5432/shop", to_service("db") | on_ports(5432)),
        (
            "mongodb+srv://c0.ab.mongodb.net",
            {"toFQDNs": [{"matchPattern": f"{s}.ab.mongodb.net"} for s in ("*", "**")]},
        ),
    ],
)
def test_cilium_reaches_the_peer_that_a_variable_names(scratch, export, value, rule):
    scratch.code(FROM_VARIABLE)
    scratch.contract(env=["API_URL"])
    assert egress(export("cilium", "--set", f"API_URL={value}")) == [rule]


@pytest.mark.parametrize(
    ("host", "rule"),
    [
        ("redis", to_service("redis")),
        ("api.shop", to_service("api", "shop")),
        ("db-0.db.shop.svc.cluster.local", to_service("db", "shop")),
        ("mongo-0.mongo", to_service("mongo")),
        ("redis-0.redis.cache", to_service("redis", "cache")),
        ("10-1-2-3.shop.pod.cluster.local", {"toEndpoints": [{"matchLabels": SHOP}]}),
        ("kubernetes.default.svc", {"toEntities": ["kube-apiserver"]}),
    ],
)
def test_cilium_reaches_a_service_in_the_cluster(scratch, export, host, rule):
    scratch.code(f'urllib.request.urlopen("http://{host}/")')
    scratch.contract(hosts=[host, "10.1.2.3"])
    text = export("cilium")
    assert egress(text)[-1] == rule
    assert "toCIDR selects no pod" in comments(text)


def test_cilium_opens_nothing_in_the_cluster_for_a_stray_word(scratch, export):
    scratch.code('urllib.request.urlopen("http://shop/")  # portlint: allow net.literal -- a word')
    scratch.contract(hosts=["robot", {"value": "1", "reason": "a mistake"}])
    text = export("cilium")
    assert egress(text) == []
    assert "BLOCKED inside the cluster: `1`, `robot`, `shop`" in comments(text)


@pytest.mark.parametrize("line", [FROM_VARIABLE, "urllib.request.urlopen(sys.argv[1])"])
def test_cilium_refuses_while_a_destination_is_unknown(scratch, export, line):
    scratch.code(line)
    scratch.contract(env=["API_URL"])
    status, out, err = scratch.run("export", "cilium")
    assert (status, out) == (2, "")
    assert "`app.py:2`" in err
    assert "BLOCKED" in export("cilium", "--allow-unknown")


def test_a_variable_s_value_gives_only_its_hosts(scratch, export):
    scratch.code(FROM_VARIABLE)
    scratch.contract(env=["API_URL"])
    text = export("cilium", "--set", "API_URL=db://ana:hunter2@a.invalid:1,b.invalid:2/x?y=1,2")
    assert egress(text) == [
        {"toFQDNs": [{"matchName": "a.invalid"}], **on_ports(1)},
        {"toFQDNs": [{"matchName": "b.invalid"}], **on_ports(2)},
    ]
    assert "hunter2" not in text


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--set", "PROT=1"], "does not read `PROT`; did you mean `PORT`?"),
        (["--set", "GREETING=a.invalid"], "no known host or path comes from `GREETING`"),
        (["--set", "PORT"], "expected NAME=VALUE"),
        (["--workdir", "app"], "expected an absolute path"),
        (["--name", "My App"], "lower-case letters"),
    ],
)
def test_bad_arguments(service, args, cause):
    status, out, err = service.run("export", "compose", *args)
    assert (status, out) == (2, "")
    assert cause in err
