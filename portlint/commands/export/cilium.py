"""An egress policy."""

import ipaddress
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import yaml

from portlint.commands.confine.needs import Needs
from portlint.commands.export.caveats import Export, blind_spots, some, with_header
from portlint.commands.export.destinations import WEB_PORTS, destinations, is_loopback
from portlint.commands.export.manifest import own_manifest
from portlint.commands.export.target import Target
from portlint.model.errors import PortlintError

_IN_CLUSTER = re.compile(r"[^.]+|.*\.svc|.*\.cluster\.local")
_API_SERVER = re.compile(r"kubernetes(?:\.default(?:\.svc(?:\.cluster\.local)?)?)?")
# A StatefulSet's pod is `db-0.db`. `api.shop` may be a service or a name on the internet.
_SERVICE = re.compile(
    r"(?:[\w*-]+-[\d*]+\.)?(?P<name>[a-z*][\w*-]*)"
    r"(?:\.(?!(?:[a-z]{2}|com|net|org|edu|gov|int|info|biz|example|invalid)$)(?P<space>[a-z0-9-]+)"
    r"(?:\.svc(?:\.cluster\.local)?)?)?"
)
_IN_NAMESPACE = re.compile(r".+\.(?P<space>[a-z0-9-]+)\.(?:svc|(?:svc|pod)\.cluster\.local)")
_WEB_PORTS = {*WEB_PORTS.values()}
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
    by_ports: defaultdict[tuple[int, ...], list[str]] = defaultdict(list)
    for host in filter(lambda host: not is_loopback(host), hosts):
        by_ports[_ports(host, hosts)].append(host)
    rules = [
        rule | ({"toPorts": [{"ports": list(map(_port, ports))}]} if ports else {})
        for ports, group in sorted(by_ports.items())
        for rule in _rules(group, doubtful, namespace or "", notes)
    ]
    policy = {
        "apiVersion": "cilium.io/v2",
        "kind": "CiliumNetworkPolicy",
        "metadata": {"name": target.name} | ({"namespace": namespace} if namespace else {}),
        "spec": {"endpointSelector": {"matchLabels": selector}, "egress": [_DNS, *rules]},
    }
    notes.append("Unknown: the hosts that these redirect to.")
    if any_port := by_ports.get(()):
        notes.append(f"Widened: {some(any_port, 10)} to every port, since theirs is not sure.")
    notes += target.assumptions
    labelled = ",".join(f"{key}={value}" for key, value in selector.items())
    purpose = f"Pods labelled {labelled} may reach only DNS and these hosts."
    body = yaml.safe_dump(policy, sort_keys=False)
    return with_header("cilium", purpose, [*notes, *blind_spots(needs, "hosts")], body)


def _ports(host: str, hosts: Mapping[str, set[int]]) -> tuple[int, ...]:
    """Empty for any."""
    ports = hosts[host]
    # Inside the cluster Cilium sees the pod's port, and a web service seldom has its pod's.
    if 0 in ports or (ports & _WEB_PORTS and _is_internal(host)):
        return ()
    return tuple(sorted(ports | _WEB_PORTS if 80 in ports else ports))  # HTTP redirects to HTTPS


def _port(number: int) -> dict[str, str]:
    return {"port": str(number), "protocol": "ANY"}


def _is_internal(host: str) -> bool:
    return bool(_IN_CLUSTER.fullmatch(host) or _SERVICE.fullmatch(host))


def _rules(
    hosts: list[str], doubtful: set[str], own_namespace: str, notes: list[str]
) -> list[dict[str, object]]:
    """One item for each sort of destination: Cilium refuses to mix them."""
    names, networks, internal = [], [], []
    for host in hosts:
        if network := _network(host):
            networks.append(network)
        else:
            names += [] if _IN_CLUSTER.fullmatch(host) else _selectors(host, notes)
            internal += [host] if _is_internal(host) else []
    services, namespaces, api, blocked = set[tuple[str, str]](), dict[str, str](), False, []
    for host in internal:
        match = _SERVICE.fullmatch(host) or _IN_NAMESPACE.fullmatch(host)
        if host in doubtful or not match:  # A stray word must not pass for a service.
            blocked.append(host)
        elif _API_SERVER.fullmatch(host):
            api = True
        elif "*" not in (name := match.groupdict().get("name", "*")):
            services.add((name, match["space"] or own_namespace))
        else:
            namespaces[host] = match["space"] or ""
    if services:
        notes.append(
            "May fail: toServices needs Cilium 1.17, and a port there is the pod's, not the "
            "Service's. Where it has no namespace, add yours."
        )
    if namespaces:
        notes.append(f"Widened: {some(list(namespaces), 10)} to every pod of its namespace.")
    if blocked:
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
        "toServices": [
            {"k8sService": {"serviceName": name} | ({"namespace": space} if space else {})}
            for name, space in sorted(services)
        ],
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
