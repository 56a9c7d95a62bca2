"""One question, put to a loopback server that answers well or badly."""

import os
import socket
import time

import pytest
from commands.triage.server import KEY, answer, completion, hang, hang_up, respond, trickle

from portlint.commands.triage.chat import Degraded, Patience, ask
from portlint.commands.triage.endpoint import endpoint_from
from portlint.commands.triage.prompts import Answer
from portlint.model.errors import PortlintError


def outcome(server, *script, timeout=600, retries=2, **deadline):
    server.script = list(script)
    return ask(endpoint_from(os.environ), {}, Patience(timeout, retries, **deadline))


def test_an_answer(server):
    assert outcome(server, answer("Why.", "What.")) == Answer("Why.", "What.")
    assert server.requests == [("/v1/chat/completions", f"Bearer {KEY}", b"{}")]


def test_an_answer_among_thoughts_and_fences(server):
    content = '<think>{a}</think>Here:\n```json\n{"explanation": "Why.", "directive": null}\n```'
    assert outcome(server, completion(content)) == Answer("Why.", "")


def test_an_answer_in_parts(server):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "{a}"}]}
    parts = [{"type": "text", "text": text} for text in ('{"explanation": ', '"Why."}')]
    assert outcome(server, completion([thought, *parts])) == Answer("Why.", "")


@pytest.mark.parametrize(("last", "kind"), [(answer(), Answer), (None, Degraded)])
def test_the_older_name_of_the_limit_is_tried_once(server, last, kind):
    fault = {"loc": ["body", "max_completion_tokens"], "msg": "Extra inputs are not permitted"}
    refusal = respond(422, {"message": {"detail": [fault]}})
    server.script = [refusal, last or refusal]
    result = ask(endpoint_from(os.environ), {"max_completion_tokens": 9}, Patience(600, 0))
    assert isinstance(result, kind)
    bodies = [body for *_, body in server.requests]
    assert bodies == [b'{"max_completion_tokens": 9}', b'{"max_tokens": 9}']


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry_After": "3"}, 3),
        ({"Retry_After": "2.5"}, 2.5),
        ({"Retry_After": "9", "retry_after_ms": "4000"}, 4),
        ({"Retry_After": "nan"}, None),
        ({"Retry_After": "Fri, 01 Jan 99999 00:00:00 GMT"}, None),
    ],
)
def test_the_pause_that_a_server_asks_for(server, headers, seconds):
    server.script = [respond(429, **headers)]
    assert endpoint_from(os.environ).post({}, 600).retry_after == seconds


def test_a_date_to_wait_for_is_by_the_servers_clock(server):
    def step(handler):
        handler.date_time_string = lambda: "Fri, 01 Jan 2021 00:00:00 GMT"
        respond(429, Retry_After="Fri, 01 Jan 2021 00:00:05 GMT")(handler)

    server.script = [step]
    assert endpoint_from(os.environ).post({}, 600).retry_after == 5


def test_busy_servers_are_tried_again(server):
    assert outcome(server, respond(429), respond(503), answer("Why.")) == Answer("Why.", "")


@pytest.mark.parametrize("status", [429, 500])
def test_retries_are_bounded(server, status):
    assert outcome(server, respond(status)) == Degraded(f"after 3 attempts, HTTP {status}")
    assert len(server.requests) == 3


@pytest.mark.parametrize(("step", "retries"), [(hang, 1), (trickle, 0)])
def test_a_server_that_never_finishes(server, step, retries):
    (cause,) = outcome(server, step, timeout=0.1, retries=retries)
    assert cause.startswith(f"after {retries + 1} attempt")
    assert cause.endswith("timed out")


def test_a_server_that_hangs_up(server):
    assert "closed connection" in outcome(server, hang_up, retries=0).cause


def test_a_refused_connection():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        endpoint = endpoint_from({"MODEL_BASE_URL": url, "MODEL_API_KEY": KEY})
        assert "refused" in ask(endpoint, {}, Patience(5, 0)).cause


@pytest.mark.parametrize(
    ("step", "said"),
    [
        (respond(401, {"error": {"message": f"bad key {KEY}"}}), "HTTP 401: bad key ***"),
        (respond(404, {"error": "no such model"}), "HTTP 404: no such model"),
        (respond(422, {"object": "error", "message": "no schema"}), "HTTP 422: no schema"),
        (respond(422, {"message": {"detail": [{"msg": "not allowed"}]}}), "HTTP 422: not allowed"),
        (respond(200, {"error": {"message": "out of credit"}}), "the server says: out of credit"),
        (respond(302, Location="/elsewhere"), "HTTP 302"),
        (completion(None, refusal="No."), "the model refused"),
        (completion("", "content_filter"), "the model refused"),
        (completion("I cannot help with that."), "is unusable: not a JSON object"),
        (completion('{"explanation": "Th', "length"), "was cut short"),
        (completion('{"explanation": 1}'), "`explanation` is not text"),
        (answer(" "), "`explanation` is blank"),
        (respond(200, '{"choices": ['), "not a chat completion: not valid JSON"),
        (respond(200, {"choices": []}), "`message` is missing"),
    ],
)
def test_what_would_not_change_is_not_tried_again(server, step, said):
    assert said in outcome(server, step).cause
    assert len(server.requests) == 1


@pytest.mark.parametrize("step", [hang, respond(429, Retry_After="9" * 5000)])
def test_the_deadline_cuts_a_wait_short(server, step):
    result = outcome(server, step, retries=10, deadline=time.monotonic() + 0.1)
    assert result == Degraded("the run card's time ran out")


def test_nothing_is_sent_after_the_deadline(server):
    assert isinstance(outcome(server, answer(), deadline=time.monotonic()), Degraded)
    assert server.requests == []


def test_loopback_goes_through_no_proxy(server, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    outcome(server, answer())
    assert server.requests[0][0] == "/v1/chat/completions"  # a proxy is sent the whole URL


@pytest.mark.parametrize("path", ["/v1", "/v1/", "/v1/chat/completions"])
def test_base_urls_as_people_type_them(path):
    typed = {"MODEL_BASE_URL": f" https://model.invalid{path}?v=2\r", "MODEL_API_KEY": f"{KEY}\n"}
    endpoint = endpoint_from(typed)
    assert (endpoint.url, endpoint.key) == ("https://model.invalid/v1/chat/completions?v=2", KEY)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("MODEL_BASE_URL", "model.invalid:80/hunter2"),
        ("MODEL_BASE_URL", "file:///hunter2"),
        ("MODEL_BASE_URL", "https://me:hunter2@model.invalid"),
        ("MODEL_BASE_URL", "https://model.invalid:hunter2"),
        ("MODEL_BASE_URL", "https://[hunter2"),
        ("MODEL_API_KEY", "hunter2\nmore"),
    ],
)
def test_a_bad_variable_is_named_but_not_shown(name, value):
    good = {"MODEL_BASE_URL": "https://model.invalid", "MODEL_API_KEY": KEY}
    with pytest.raises(PortlintError, match=name) as raised:
        endpoint_from(good | {name: value})
    assert "hunter2" not in str(raised.value)
