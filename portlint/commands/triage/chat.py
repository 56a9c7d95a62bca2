"""Gets one answer from a model, with bounded retries, or says why there is none."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from portlint.commands.gate.documents import BadJson, member, parse_object
from portlint.commands.triage.endpoint import Endpoint
from portlint.commands.triage.prompts import Answer, Request, parse_answer
from portlint.model.secrecy import redact_urls
from portlint.model.spelling import counted

_LIMIT = "max_completion_tokens"
_COMPLAINT_KEYS = ("error", "message", "detail", "msg")
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 30
_WIDEST_CAUSE = 200
_SHORTEST_KEY = 8  # anything shorter is a stand-in such as `none`, and may be an ordinary word


class Patience(NamedTuple):
    timeout: float
    """Seconds for one attempt."""
    retries: int
    deadline: float = math.inf
    """By `time.monotonic`. Nothing is sent or awaited after it."""


class Degraded(NamedTuple):
    """Why there is no answer."""

    cause: str


def ask(endpoint: Endpoint, request: Request, patience: Patience) -> Answer | Degraded:
    outcome = _ask(endpoint, request, patience)
    # Servers quote a key that they refuse, and recordings get committed.
    key = endpoint.key
    texts = [text.replace(key, "***") if len(key) >= _SHORTEST_KEY else text for text in outcome]
    if isinstance(outcome, Answer):
        return Answer(*texts)
    return Degraded(redact_urls(texts[0])[:_WIDEST_CAUSE])


def _ask(endpoint: Endpoint, request: Request, patience: Patience) -> Answer | Degraded:
    attempts = 0
    while (left := patience.deadline - time.monotonic()) > 0:
        pause = _FIRST_PAUSE * 2**attempts
        attempts += 1
        try:
            response = endpoint.post(request, min(patience.timeout, left))
        except OSError as error:
            cause = f"no response: {error}"
        else:
            if response.status == 200:
                return _answer(response.text)
            cause = ": ".join(filter(None, (f"HTTP {response.status}", _complaint(response.text))))
            if response.status in (400, 422) and _LIMIT in request and _LIMIT in response.text:
                # Some servers know only the older name, which OpenAI's reasoning models refuse.
                request = {"max_tokens" if k == _LIMIT else k: v for k, v in request.items()}
                attempts -= 1
                continue
            if response.status not in (408, 429) and response.status < 500:
                return Degraded(cause)
            if response.retry_after is not None:
                pause = response.retry_after
        left = patience.deadline - time.monotonic()
        if left > 0 and attempts > patience.retries:
            return Degraded(f"after {counted(attempts, 'attempt')}, {cause}")
        time.sleep(max(0, min(pause, _LONGEST_PAUSE, left)))
    return Degraded("the run card's time ran out")


def _answer(text: str) -> Answer | Degraded:
    try:
        choice = next(iter(member(parse_object(text), "choices", list)), None)
        message = member(choice, "message", dict)
    except BadJson as error:
        said = _complaint(text)
        return Degraded(
            f"the server says: {said}"
            if said
            else f"the response is not a chat completion: {error}"
        )
    ending = choice.get("finish_reason") if choice else None
    if message.get("refusal") or ending == "content_filter":
        return Degraded("the model refused")
    try:
        return parse_answer(_content(message))
    except BadJson as error:
        fault = "was cut short" if ending == "length" else "is unusable"
        return Degraded(f"the model's answer {fault}: {error}")


def _content(message: Mapping[str, object]) -> str:
    """A reasoning model's may be a list of parts, of which only the `text` ones are its answer."""
    parts = message.get("content")
    if not isinstance(parts, list):
        return member(message, "content", str)
    texts = (part for part in parts if isinstance(part, dict) and part.get("type") == "text")
    return "".join(member(part, "text", str) for part in texts)


def _complaint(text: str) -> str:
    """The server's own words, from wherever its kind of server puts them."""
    with suppress(BadJson):
        said: object = parse_object(text)
        while isinstance(said, dict) and (key := next(filter(said.get, _COMPLAINT_KEYS), None)):
            said = said[key]
            said = said[0] if isinstance(said, list) else said
        return said if isinstance(said, str) else ""
    return ""
