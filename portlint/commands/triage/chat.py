"""Gets one answer from a model, with bounded retries, or says why there is none."""

import math
import time
from contextlib import suppress
from typing import NamedTuple

from portlint.commands.gate.documents import BadJson, member, parse_object
from portlint.commands.triage.endpoint import Endpoint, Response
from portlint.commands.triage.prompts import Answer, Request, parse_answer
from portlint.model.secrecy import redact_urls
from portlint.model.spelling import counted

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
            cause = _complaint(response)
            if response.status not in (408, 429) and response.status < 500:
                return Degraded(cause)
            if response.retry_after.isdecimal():
                pause = float(response.retry_after)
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
        return Degraded(f"the response is not a chat completion: {error}")
    ending = choice.get("finish_reason") if choice else None
    if message.get("refusal") or ending == "content_filter":
        return Degraded("the model refused")
    try:
        return parse_answer(member(message, "content", str))
    except BadJson as error:
        fault = "was cut short" if ending == "length" else "is unusable"
        return Degraded(f"the model's answer {fault}: {error}")


def _complaint(response: Response) -> str:
    with suppress(BadJson):
        error = parse_object(response.text).get("error")
        said = error if isinstance(error, str) else member(error, "message", str)
        return f"HTTP {response.status}: {said}"
    return f"HTTP {response.status}"
