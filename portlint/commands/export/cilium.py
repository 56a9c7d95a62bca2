"""An egress policy."""

import ipaddress
import re
from collections.abc import Sequence

import yaml

from portlint.commands.confine.needs import Needs
from portlint.commands.export.caveats import Export, blind_spots, some, with_header
from portlint.commands.export.destinations import destinations, is_loopback
from portlint.commands.export.manifest import own_manifest
from portlint.commands.export.target import Target
from portlint.model.errors import PortlintError

_IN_CLUSTER = re.compile(r"[^.]+|.*\.svc|.*\.cluster\.local")
_SERVICE = re.compile(r"[a-z*][\w*-]*|.+\.([a-z0-9-]+)\.(?:svc|(?:svc|pod)\.cluster\.local)")
_API_SERVER = re.compile(r"kubernetes(?:\.default(?:\.svc(?:\.cluster\.local)?)?)?")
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


def render(needs: Needs, target: Target) -> Export:
    hosts, gaps = destinations(needs, target)
    if gaps and not target.allow_unknown:
        problem = "an egress policy would block destinations that are not known"
        raise PortlintError("\n".join([problem, *gaps, "To go on regardless: --allow-unknown"]))
    notes = [f"BLOCKED unless listed below: {gap}." for gap in gaps]
    own = own_manifest(target.own, needs) if target.own else None
    selector = (own and own.labels) or {"app": target.name}
    namespace = own and (own.whole.get("metadata") or {}).get("namespace")
    doubtful = {each.name for each in needs.hosts if not each.is_confirmed}
    rules = _rules([host for host in hosts if not is_loopback(host)], doubtful, notes)
    policy = {
        "apiVersion": "cilium.io/v2",
        "kind": "CiliumNetworkPolicy",
        "metadata": {"name": target.name} | ({"namespace": namespace} if namespace else {}),
        "spec": {"endpointSelector": {"matchLabels": selector}, "egress": [_DNS, *rules]},
    }
    notes.append("Unknown: the hosts that these redirect to. Every port of a listed host is open.")
    labelled = ",".join(f"{key}={value}" for key, value in selector.items())
    purpose = f"Pods labelled {labelled} may reach only DNS and these hosts."
    body = yaml.safe_dump(policy, sort_keys=False)
    return with_header("cilium", purpose, [*notes, *blind_spots(needs, "hosts")], body)


def _rules(hosts: list[str], doubtful: set[str], notes: list[str]) -> list[dict[str, object]]:
    """One item for each sort of destination: Cilium refuses to mix them."""
    names, networks, internal = [], [], []
    for host in hosts:
        if network := _network(host):
            networks.append(network)
        elif _IN_CLUSTER.fullmatch(host):
            internal.append(host)
        else:
            names += _selectors(host, notes)
            internal += [host] if _SERVICE_AND_NAMESPACE.fullmatch(host) else []
    # A name inside the cluster opens more than itself, so a stray word must not pass for one.
    confirmed = [host for host in internal if host not in doubtful]
    api = list(filter(_API_SERVER.fullmatch, confirmed))
    found = {h: _SERVICE.fullmatch(h) or _SERVICE_AND_NAMESPACE.fullmatch(h) for h in confirmed}
    namespaces = {
        host: match[1] or "" for host, match in found.items() if match and host not in api
    }
    if namespaces:
        notes.append(
            f"Widened: {some(list(namespaces), 10)} to every pod of its namespace, since names are "
            "matched only outside the cluster. Narrow that in toEndpoints."
        )
    if blocked := [host for host in internal if host not in (*api, *namespaces)]:
        notes.append(
            f"BLOCKED inside the cluster: {some(blocked, 10)}. To reach a service there, give it "
            "an entry that the code uses, or one that is marked `external`."
        )
    if private := [each for each in networks if ipaddress.ip_network(each).is_private]:
        notes.append(
            f"May fail: toCIDR selects no pod, service or node. If {some(private, 10)} is one, "
            "declare its name instead."
        )
    rules: dict[str, Sequence[object]] = {
        "toFQDNs": names,
        "toCIDR": networks,
        # An empty selector means the policy's own namespace.
        "toEndpoints": [
            {"matchLabels": {_NAMESPACE: name} if name else {}}
            for name in sorted({*namespaces.values()})
        ],
        "toEntities": ["kube-apiserver"] if api else [],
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
