"""Each guess by which the analysis can drop a value, as its comment and docs/limits.md admit.

Every program has an effect that is missed. When a change finds it, delete the admission too.
"""

import pytest

from portlint.testing import find

BOX = "class Box:\n    def __init__(self): self.name = 'OLD'\n"
MISSED = {
    "a library assigns an attribute of the project's object": (
        BOX + "box = Box()\nvendor.assign(box, name='NEW')\nos.getenv(box.name)"
    ),
    "a library in the catalogue changes a container": (
        "import requests\nnames = ['OLD']\nrequests.fill(names, 'NEW')\nos.getenv(names[-1])"
    ),
    "a common attribute is assigned on an object that came back from a library": (
        BOX + "box = Box()\nvendor.keep(box)\nvendor.kept().name = 'NEW'\nos.getenv(box.name)"
    ),
    "an attribute of an unknown object goes to a library": (
        "class Box:\n    def __init__(self): self.names = ['OLD']\n"
        "    def read(self): os.getenv(self.names[-1])\n"
        "def fill(): vendor.add(vendor.current().names, 'NEW')"
    ),
    "a common method is called on an unknown object": (
        "class Vault:\n    def get(self, name): return os.getenv(name)\n"
        "Vault().get('OLD')\nvendor.current().get('NEW')"
    ),
    "a receiver may be the project's own or unknown": (
        "class Page:\n    def write_text(self, text): pass\n"
        "open('OLD', 'w')\n(Page() if input() else vendor.NEW['a'][input()]).write_text('')"
    ),
    "a decorator replaces a function's result": (
        "def swap(f): return lambda: 'NEW'\n@swap\ndef name(): return 'OLD'\nos.getenv(name())"
    ),
    "globals() replaces a function": (
        "def name(): return 'OLD'\nglobals()[input()] = lambda: 'NEW'\nos.getenv(name())"
    ),
    "an unknown part of a path is absolute": "open(os.path.join('OLD', input()), 'w')",
}


@pytest.mark.parametrize("source", MISSED.values(), ids=MISSED)
def test_only_the_old_value_is_found(source):
    findings = find({"app.py": f"import os, vendor\n{source}\n"}).findings
    values = {each.value for each in findings if each.rule != "env.library"}
    assert values and all("OLD" in each for each in values), values
