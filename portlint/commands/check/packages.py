"""Names the imported packages whose effects portlint cannot see."""

from collections.abc import Iterable, Iterator

from portlint.model.records import Inventory
from portlint.model.spelling import counted


def unknown_packages(inventory: Inventory) -> Iterator[str]:
    if names := _unlisted(inventory.unwatched):
        packages = counted(len(names), "imported Python package")
        listing = ", ".join(f"`{name}`" for name in names)
        yield f"no row or model for {packages}, whose own effects are unseen: {listing}"


def _unlisted(names: Iterable[str]) -> list[str]:
    from importlib.resources import files

    import tomli

    text = files("portlint.rules.catalogue").joinpath("packages.toml").read_text("utf-8")
    lists = tomli.loads(text)["packages"]
    known, namespaces = {*lists["no-effects"], *lists["no-named-calls"]}, {"", *lists["namespaces"]}
    return [name for name in names if name not in known and name.rpartition(".")[0] in namespaces]
