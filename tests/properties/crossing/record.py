"""Runs the program in each numbered folder here, and prints the effects that each would have had.

The effectful calls are replaced, so nothing is connected to or written.
"""

import builtins
import json
import os
import runpy
import socket
import sys
import traceback
from pathlib import Path
from types import SimpleNamespace

ROOT = Path.cwd()
effects = []


def recorder(kind, real=None):
    def record(target, *rest, **options):
        frames = [
            (Path(f.f_code.co_filename), line) for f, line in traceback.walk_stack(sys._getframe(1))
        ]
        if real and frames[0][0].parent != folder:
            return real(target, *rest, **options)
        stack = [(file.name, line) for file, line in frames if file.parent == folder]
        effects.append([int(folder.name), kind, target[0] if kind == "hosts" else target, stack])
        return None

    return record


os.getenv = recorder("env", os.getenv)
socket.create_connection = recorder("hosts")
builtins.open = recorder("writes", open)
# A third party's package, whose source the analysis never sees.
sys.modules["vendor"] = SimpleNamespace(
    state=SimpleNamespace(), same=lambda value: value, call=lambda action, value: action(value)
)

for folder in list(ROOT.iterdir()):
    sys.path[0] = str(folder)
    runpy.run_path(str(folder / "app.py"))
    for file in folder.iterdir():
        sys.modules.pop(file.stem, None)
print(json.dumps(effects))
