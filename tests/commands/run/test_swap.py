"""`swap`, with a harness that asks a loopback model and keeps scratch files."""

import sys
import venv

import pytest

from portlint.commands.swap.shapes import Comparison, parse_pointer

KEY = "north-secret-value"


@pytest.fixture
def swap(scratch, serve):
    scratch.contract(env=["ROUTE", "API_KEY", "WORKERS"], writes=["./tmp/", "~/seen", "<tmp>/seen"])
    scratch.write("a.env", f"ROUTE={serve({'text': 'hi'})}\nAPI_KEY={KEY}\nWORKERS=2\n")
    scratch.write(
        "b.env", f"ROUTE={serve({'text': 'hi', 'usage': 1})}\nAPI_KEY=other-key\nWORKERS=8"
    )

    def run(*lines, options=()):
        scratch.code(
            "import json",
            "route, workers = os.environ['ROUTE'], int(os.environ['WORKERS'])",
            "answer = json.load(urllib.request.urlopen(route))",
            "result = {'text': answer['text'], 'via': f'{route}/v1', 'workers': workers}",
            *lines,
            "json.dump(result, open('result.json', 'w'))",
        )
        arguments = ["a.env", "b.env", "--result", "result.json", *options]
        return scratch.run("swap", *arguments, "--", sys.executable, str(scratch.folder / "app.py"))

    return run


def test_a_sound_harness_passes_and_leaves_the_tree_alone(scratch, swap):
    outcome = swap(
        "for folder in ('tmp', os.environ['HOME'], os.environ['TMPDIR']):",
        "    os.makedirs('tmp', exist_ok=True); open(folder + '/seen', 'x')",
    )
    assert outcome.status == 0, outcome.out
    assert "  `workers`: a swapped value\n-   2\n+   8\n" in outcome.out
    assert {path.suffix for path in scratch.folder.iterdir()} == {".env", ".py", ".json"}
    assert not (scratch.folder / "result.json").exists()


@pytest.mark.parametrize(
    ("fault", "culprit"),
    [
        ("result.update(answer)", "ROUTE"),
        ("result['text'] = None if workers > 4 else 'hi'", "WORKERS"),
        ("assert workers > 4", "WORKERS"),
    ],
)
def test_the_variable_that_bends_the_result_is_named(swap, fault, culprit):
    outcome = swap(fault)
    assert outcome.status == 1
    assert outcome.out.endswith(f"Failed: `{culprit}` bends the result.\n")


def test_a_value_that_varies_by_itself_blames_no_variable(swap):
    assert "two runs of one profile differ too" in swap("result['ids'] = [os.getpid()]").out
    assert swap("result['ids'] = [os.getpid()]", options=["--may-differ", "ids[*]"]).status == 0


@pytest.mark.parametrize(
    ("leak", "message"),
    [
        ("'Key ' + os.environ['API_KEY']", "the value of `API_KEY`"),
        ("dict(os.environ)", "a dump of the environment"),
        ("repr(os.environ)", "a dump of the environment"),
        ("'sk-' + str(workers) * 30", "a token"),
    ],
)
def test_a_leak_fails_and_is_not_shown(swap, leak, message):
    outcome = swap(f"result['debug'] = {leak}")
    assert outcome.status == 1
    assert f"`debug` holds {message}" in outcome.out
    assert not any(secret in outcome.out + outcome.err for secret in (KEY, "sk-2"))


def test_an_old_result_is_not_taken_for_a_new_one(scratch, swap):
    scratch.write("result.json", "{}")
    outcome = swap("sys.exit()")
    assert (outcome.status, "did not write `result.json`" in outcome.out) == (1, True)


def test_an_undeclared_effect_fails(swap):
    outcome = swap("open('stray', 'w')")
    assert (outcome.status, "error[fs.write]: app.py:6" in outcome.out) == (1, True)


def test_a_variable_that_would_be_withheld_is_refused(scratch, swap):
    scratch.write("b.env", "ROUTES=x\n")
    outcome = swap()
    assert (outcome.status, "b.env sets `ROUTES`" in outcome.err) == (2, True)


@pytest.mark.parametrize(
    ("first", "second", "causes"),
    [
        ({"n": "1 of 1"}, {"n": "2 of 1"}, ["swapped"]),
        ({"n": 100}, {"n": 200}, ["value"]),
        ({"n": 1}, {"n": True}, ["type"]),
        ({"n": 1}, {"n": 1.0}, []),
        ({"n": []}, {"n": [1]}, ["length"]),
        ({"free": [5]}, {"free": [6, 7]}, ["may differ", "may differ"]),
        ({"free": {"a": 1}}, {"free": {}}, ["key"]),
    ],
)
def test_differences(first, second, causes):
    comparison = Comparison({"N": "1"}, {"N": "2"}, [parse_pointer("$.free")])
    assert [each.cause for each in comparison.differences(first, second)] == causes


def test_an_editable_install_is_led_to_the_copy(scratch, swap):
    venv.create(scratch.folder / ".venv", symlinks=True)
    (packages,) = scratch.folder.glob(".venv/lib/*/site-packages")
    (packages / "editable.pth").write_text(str(scratch.folder / "src"))
    scratch.code("open(os.path.dirname(__file__) + '/r.json', 'w').write('1')", name="src/job.py")
    command = ".venv/bin/python", "-m", "job"
    outcome = scratch.run("swap", "a.env", "b.env", "--result", "src/r.json", "--", *command)
    assert (outcome.status, (scratch.folder / "src/r.json").exists()) == (0, False)
