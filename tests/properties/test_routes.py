"""Each effect that a program really has is found, or warned of."""

from random import Random

import pytest
from properties.routes import generate, real_effects

UNKNOWN = {"env": "env.dynamic", "hosts": "net.dynamic", "writes": "fs.dynamic"}


@pytest.mark.parametrize("seed", range(60))
def test_an_effect_at_the_end_of_detours(seed, scratch, tmp_path):
    program = generate(Random(seed))
    [(kind, value)] = real_effects(program, tmp_path)
    scratch.write("app.py", program)
    scratch.contract(writes=["<dynamic>"], random="system")
    said = [line.split() for line in scratch.check("--no-cache")[1]]
    is_found = any(level == "error" and shown == value for level, _, shown in said)
    assert is_found or ["warning", UNKNOWN[kind], "*"] in said, program
