"""Both gates, on files as people save them and on files that cannot be read."""

import os

import pytest
from commands.triage.samples import ROWS, card, log

SAMPLES = {"envelope": card(), "fixtures": log(*ROWS)}

pytestmark = pytest.mark.parametrize("gate", SAMPLES)


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_saved_forms_read_as_the_clean_one(scratch, gate, encoding, ending):
    scratch.write("file", SAMPLES[gate])
    clean = scratch.run("gate", gate, "file")
    scratch.write("file", f"{SAMPLES[gate]}\n \n".replace("\n", ending).encode(encoding))
    assert scratch.run("gate", gate, "file") == clean
    assert clean.status == 0


def test_every_file_is_checked_and_the_worst_status_wins(scratch, gate):
    scratch.write("good", SAMPLES[gate])
    scratch.write("empty")
    assert scratch.run("gate", gate, "empty", "good").status == 1
    status, out, err = scratch.run("gate", gate, "absent", "empty", "good")
    assert status == 2
    assert "cannot read absent: No such file" in err
    assert "empty: failed" in out
    assert "good: passed" in out


@pytest.mark.parametrize(
    ("content", "said"), [(b"a: b\nc: \xe9\n", "file:2: not UTF-8"), (b"ELF\1\0", "not a text")]
)
def test_bytes_that_are_not_text(scratch, gate, content, said):
    scratch.write("file", content)
    status, _, err = scratch.run("gate", gate, "file")
    assert status == 2
    assert said in err


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs FIFOs")
def test_a_fifo_is_refused_without_waiting(scratch, gate):
    os.mkfifo("pipe")
    status, _, err = scratch.run("gate", gate, "pipe")
    assert status == 2
    assert "not a regular file" in err
