"""The advice on moving to an injected clock, and the list to work through."""

import json

import pytest

WRAPPER = "def now(): return int(time.time())"


def advice(scratch, **contract):
    scratch.code("started = time.time()", name="app/api.py")
    scratch.contract(**contract)
    report = json.loads(scratch.run("check", "--format", "json").out)
    (help,) = {each["help"] for each in (*report["errors"], *report["warnings"])}
    return help


@pytest.mark.parametrize(
    ("name", "source", "named"),
    [
        ("app/utils.py", WRAPPER, 'call `now` in `app/utils.py` and set "clock": '),
        ("app/utils.py", WRAPPER, '"providers": ["app/utils.py"]'),
        ("app/time_utils.py", "EPOCH = time.time()", '"providers": ["app/time_utils.py"]'),
        ("app/jobs.py", "def deadline(): return time.time()", '"providers": [FILE]'),
    ],
)
def test_the_help_names_only_a_real_candidate(scratch, name, source, named):
    scratch.code(source, name=name)
    assert named in advice(scratch, clock="injected")


def test_a_call_outside_the_providers_is_sent_to_them(scratch):
    scratch.code(WRAPPER, name="app/utils.py")
    help = advice(scratch, clock={"mode": "injected", "providers": ["app/utils.py"]})
    assert help.endswith("or call `now` in `app/utils.py`")


def test_a_function_that_makes_another_call_is_not_suggested(scratch):
    scratch.code("def now(): return time.time_ns()", name="app/utils.py")
    help = advice(scratch, clock={"mode": "injected", "providers": ["app/utils.py"]})
    assert help.endswith("or call `app/utils.py`")


def test_why_groups_the_calls_by_file_with_the_busiest_first(scratch):
    scratch.code(WRAPPER, "def run(now=time.time): ...", name="a.py")
    scratch.code("time.time()", "time.time_ns()", name="b.py")
    assert scratch.run("why", "clock").out == (
        "clock b.py: 2 direct calls\n  b.py:2:1 time.time\n  b.py:3:1 time.time_ns\n\n"
        "clock a.py: 1 direct call\n  a.py:2:23 time.time, returned by `now`\n\n"
        "clock already injected: 1 site\n  a.py:3:13 time.time (injected)\n\n"
        "4 sites in 2 files.\n"
    )
