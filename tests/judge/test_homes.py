"""Which home folders belong to a person."""

import pytest


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('open("/home/ana/a")', ["warning fs.machine-path /home/ana/a"]),
        ('open("/Users/web_shop/a")', ["warning fs.machine-path /Users/web_shop/a"]),
        ('open("/home/web-shop/a")', ["note fs.machine-path /home/web-shop/a"]),
        ('SANDBOX = "/home/user"', ["note fs.machine-path /home/user"]),
        ('import forms; forms.Text(attrs={"placeholder": "/Users/ana/a"})', []),
    ],
)
def test_a_path_under_a_home(scratch, line, expected):
    scratch.code(line, name="src/web_shop/app.py")
    scratch.contract()
    assert scratch.check() == (0, expected)
