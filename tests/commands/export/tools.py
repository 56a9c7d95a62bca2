"""Runs the tools that read an export. A test skips where its tool is not on the PATH."""

import os
import shutil
import subprocess

import pytest


def needs(tool):
    return pytest.mark.skipif(shutil.which(tool) is None, reason=f"{tool} is not installed")


def run(*command, **variables):
    environment = os.environ | {"DENO_NO_UPDATE_CHECK": "1"} | variables
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stdout + done.stderr
    return done
