"""The chat endpoint that the user named, and one exchange with it."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from email.utils import mktime_tz, parsedate_tz
from http.client import HTTPException
from queue import Empty, SimpleQueue
from threading import Thread
from typing import NamedTuple
from urllib import request as http
from urllib.parse import urlsplit

from portlint.commands.triage.prompts import Request
from portlint.model.errors import PortlintError

_VISIBLE_ASCII = re.compile(r"[!-~]+")
_LOOPBACK = re.compile(r"localhost|127(?:\.\d+){3}|::1")
_NUMBER = re.compile(r"\d+(?:\.\d*)?", re.ASCII)
_MOST_BYTES = 1 << 20


class Response(NamedTuple):
    status: int
    retry_after: float | None
    """The seconds that the server asks to be left alone for."""
    text: str


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(repr=False)

    def post(self, request: Request, seconds: float) -> Response:
        """Raises OSError if there is no whole response in time."""
        # A socket's timeout bounds each read, so alone it would not stop a server that trickles.
        outcomes: SimpleQueue[Response | OSError] = SimpleQueue()
        Thread(target=lambda: outcomes.put(self._exchange(request, seconds)), daemon=True).start()
        try:
            outcome = outcomes.get(timeout=seconds)
        except Empty:
            raise TimeoutError("timed out") from None
        if isinstance(outcome, OSError):
            raise outcome
        return outcome

    def _exchange(self, request: Request, seconds: float) -> Response | OSError:
        # With no redirect handler, source and key go to the named host and nowhere else.
        opener = http.OpenerDirector()
        opener.add_handler(http.HTTPHandler())
        opener.add_handler(http.HTTPSHandler())
        opener.add_handler(http.UnknownHandler())
        if not _LOOPBACK.fullmatch(urlsplit(self.url).hostname or ""):
            opener.add_handler(http.ProxyHandler())
        headers = {
            "Authorization": f"Bearer {self.key}",
            "Content-Type": "application/json",
            "User-Agent": "portlint",
        }
        message = http.Request(self.url, json.dumps(request).encode(), headers)
        try:
            with opener.open(message, timeout=seconds) as response:
                text = response.read(_MOST_BYTES).decode("utf-8", "replace")
                return Response(response.status, _pause_asked(response.headers), text)
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            return OSError(getattr(cause, "strerror", None) or str(cause))


def _pause_asked(headers: Message) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if _NUMBER.fullmatch(said := headers.get(name, "").strip()):
            return float(said) * unit
    with suppress(ValueError, OverflowError):
        # A date is by the server's clock, which its `Date` header gives.
        until, now = (parsedate_tz(headers.get(name, "")) for name in ("retry-after", "date"))
        if until and now:
            return mktime_tz(until) - mktime_tz(now)
    return None


def endpoint_from(environment: Mapping[str, str]) -> Endpoint:
    """No message here quotes either variable: both may hold a credential."""
    base = environment.get("MODEL_BASE_URL", "").strip()
    key = environment.get("MODEL_API_KEY", "").strip()
    if not (base and key):
        unset = [
            name
            for name, is_set in (("MODEL_BASE_URL", base), ("MODEL_API_KEY", key))
            if not is_set
        ]
        advice = "any word will do for a server with no key" if base else "there is no default"
        raise PortlintError(f"set {' and '.join(unset)}; {advice}")
    if not _VISIBLE_ASCII.fullmatch(key):
        raise PortlintError("MODEL_API_KEY holds a space, or a character that is not ASCII")
    if not _is_web_address(base):
        raise PortlintError("MODEL_BASE_URL must be an http:// or https:// URL with no login in it")
    parts = urlsplit(base)
    path = parts.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    return Endpoint(parts._replace(path=path, fragment="").geturl(), key)


def _is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        has_host = bool(parts.hostname) and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https") and bool(_VISIBLE_ASCII.fullmatch(text))
