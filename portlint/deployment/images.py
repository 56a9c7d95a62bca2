"""What an image's name says about it."""

import re
from functools import cache
from pathlib import Path


@cache
def _known() -> dict[str, list[str]]:
    import tomli

    return tomli.loads(Path(__file__).with_name("images.toml").read_text("utf-8"))


def short_name(image: str) -> str:
    """`ghcr.io/acme/Shop_API:1` is `shop-api`."""
    name = re.split("[:@]", image.rpartition("/")[2])[0]
    return re.sub(r"[_.]", "-", name.lower())


def is_server(image: str) -> bool:
    """It runs none of a project's code, whatever it is given."""
    return short_name(image) in _known()["servers"]


def is_public(image: str) -> bool:
    return is_server(image) or short_name(image) in _known()["bases"]
