"""Asks an OpenAI-compatible model for a note's title and tags."""

import json
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from typing import Literal, NamedTuple
from urllib.error import HTTPError
from urllib.request import Request, urlopen

Reason = Literal["unreachable", "timeout", "refused", "bad_answer"]

PROMPT = 'Describe the note. Answer with JSON only: {"title": "...", "tags": ["..."]}'


class Description(NamedTuple):
    title: str
    tags: list[str]


class ModelError(Exception):
    """The model gave no usable answer."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


class Model:
    def __init__(self, base_url: str, api_key: str, timeout: float = 10) -> None:
        self.base_url = base_url.rstrip("/")
        self.api_key = api_key
        self.timeout = timeout

    def describe(self, note: str) -> Description:
        """Return within the timeout, or raise ModelError."""
        # A socket's timeout starts again with every byte, so the deadline needs a thread.
        worker = ThreadPoolExecutor(1)
        try:
            return _parse(worker.submit(self._ask, note).result(self.timeout))
        except TimeoutError as error:
            raise ModelError("timeout") from error
        except HTTPError as error:
            error.close()
            raise ModelError("refused") from error
        except (OSError, HTTPException, ValueError) as error:
            raise ModelError("unreachable") from error
        finally:
            worker.shutdown(wait=False)

    def _ask(self, note: str) -> bytes:
        messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": note}]
        request = Request(
            f"{self.base_url}/chat/completions",
            data=json.dumps({"messages": messages}).encode(),
            headers={"Content-Type": "application/json"},
        )
        request.add_unredirected_header("Authorization", f"Bearer {self.api_key}")
        with urlopen(request, timeout=self.timeout) as response:
            return bytes(response.read())


def _parse(body: bytes) -> Description:
    try:
        answer = json.loads(json.loads(body)["choices"][0]["message"]["content"])
    except (ValueError, LookupError, TypeError) as error:
        raise ModelError("bad_answer") from error
    match answer:
        case {"title": str(title), "tags": list(tags)}:
            return Description(title, [str(tag) for tag in tags])
    raise ModelError("bad_answer")
