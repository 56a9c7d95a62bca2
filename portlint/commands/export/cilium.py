"""An egress policy."""

import ipaddress
import re
from collections.abc import Sequence

import yaml

from portlint.commands.confine.needs import Needs
from portlint.commands.export.caveats import blind_spots, header, some
from portlint.commands.export.destinations import destinations, is_loopback
from portlint.commands.export.target import Target
from portlint.model.errors import PortlintError

_IN_CLUSTER = re.compile(r"[^.]+|.*\.svc|.*\.cluster\.local")
# `api.shop` may be a service in the namespace `shop`, or a name on the internet.
_SERVICE_AND_NAMESPACE = re.compile(
    r"[\w-]+\.(?!(?:[a-z]{2}|com|net|org|edu|gov|int|info|biz|example|invalid)$)([a-z0-9-]+)"
)
_ADDRESS_PATTERN = re.compile(r"((?:\d+\.){1,3})[\d*.]+")
_NAMESPACE = "k8s:io.kubernetes.pod.namespace"
# Cilium learns the addresses of a name only by watching this traffic.
_DNS = {
    "toEndpoints": [
        {
            "matchLabels": {
                _NAMESPACE: "kube-system",
                "k8s:k8s-app": "kube-dns",
            }
        }
    ],
    "toPorts": [
        {"ports": [{"port": "53", "protocol": "ANY"}], "rules": {"dns": [{"matchPattern": "*"}]}}
    ],
}


def render(needs: Needs, target: Target) -> str:
    hosts, gaps = destinations(needs, target)
    if gaps and not target.allow_unknown:
        problem = "an egress policy would block destinations that are not known"
        raise PortlintError("\n".join([problem, *gaps, "To go on regardless: --allow-unknown"]))
    notes = [f"BLOCKED unless listed below: {gap}." for gap in gaps]
    policy = {
        "apiVersion": "cilium.io/v2",
        "kind": "CiliumNetworkPolicy",
        "metadata": {"name": target.name},
        "spec": {
            "endpointSelector": {"matchLabels": {"app": target.name}},
            "egress": [_DNS, *_rules([host for host in hosts if not is_loopback(host)], notes)],
        },
    }
    notes.append("Unknown: the hosts that these redirect to. Every port of a listed host is open.")
    purpose = f"Pods labelled app={target.name} may reach only DNS and these hosts."
    opening = header("cilium", purpose, [*notes, *blind_spots(needs, "hosts")])
    return opening + yaml.safe_dump(policy, sort_keys=False)


def _rules(hosts: list[str], notes: list[str]) -> list[dict[str, object]]:
    """One item for each sort of destination: Cilium refuses to mix them."""
    names, networks, internal = [], [], []
    for host in hosts:
        if network := _network(host):
            networks.append(network)
        elif _IN_CLUSTER.fullmatch(host):
            internal.append(host)
        else:
            names += _selectors(host, notes)
    if internal:
        notes.append(
            f"Widened: {some(internal, 10)} to the whole cluster, since names are matched only "
            "outside it. Narrow that with toEndpoints."
        )
    both = {host: match[1] for host in hosts if (match := _SERVICE_AND_NAMESPACE.fullmatch(host))}
    if both:
        notes.append(
            f"Widened: {some(list(both), 10)}, which may be SERVICE.NAMESPACE, to that namespace."
        )
    if private := [each for each in networks if ipaddress.ip_network(each).is_private]:
        notes.append(
            f"May fail: toCIDR selects no pod, service or node. If {some(private, 10)} is one, "
            "declare its name instead."
        )
    rules: dict[str, Sequence[object]] = {
        "toFQDNs": names,
        "toCIDR": networks,
        "toEndpoints": [{"matchLabels": {_NAMESPACE: name}} for name in sorted({*both.values()})],
        "toEntities": ["cluster"] * bool(internal),
    }
    return [{key: items} for key, items in rules.items() if items]


def _network(host: str) -> str | None:
    if "*" in host and (pattern := _ADDRESS_PATTERN.fullmatch(host)):
        fixed = pattern[1].count(".")
        host = f"{pattern[1]}{'.'.join('0' * (4 - fixed))}/{8 * fixed}"
    try:
        return str(ipaddress.ip_network(host))
    except ValueError:
        return None


def _selectors(host: str, notes: list[str]) -> list[dict[str, str]]:
    """The contract's `*` crosses dots, and Cilium's does not."""
    if "*" not in host:
        return [{"matchName": host}]
    patterns = [host]
    if host.startswith("*."):
        patterns.append(f"*{host}")
        notes.append("Before Cilium 1.19, `**.` matches only one label, as `*.` does.")
    if "*" in host.removeprefix("*."):
        notes.append(f"Narrowed: in `{host}`, an inner `*` matches no dot.")
    return [{"matchPattern": pattern} for pattern in patterns]
