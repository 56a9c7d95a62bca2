"""`scan` says which imported packages it knows nothing about."""

import json


def remarks(scratch):
    return json.loads(scratch.run("scan", "--format", "json").out)["projects"][0]["remarks"]


def test_only_packages_with_no_row_and_unknown_effects_are_named(scratch):
    scratch.write("shop/__init__.py")
    scratch.code(
        "import acme.ledger, boto3, yaml, shop, flask_caching",
        "from django.utils import text",
        "from azure.storage import blob",
        "from azure.quantum import Workspace",
        "from . import sibling",
        "def later(): import zenith",
    )
    [remark] = remarks(scratch)
    assert remark.partition(": ")[2] == "`acme`, `azure.quantum`, `zenith`"
    assert remarks(scratch) == [remark], "from the cache"


def test_a_row_makes_a_package_known(scratch):
    scratch.code("import acme")
    scratch.write("portlint.toml", '[[call]]\nname = "acme.now"\nclock = true')
    assert remarks(scratch) == []
