"""SQLAlchemy's URL objects, which its engines take in place of text."""

from portlint.api import Call, Text, result_of


@result_of(*(f"sqlalchemy{module}.URL.create" for module in ("", ".engine", ".engine.url")))
def created_url(call: Call) -> list[Text] | None:
    """A SQLite URL names no host. Its file is reported by the row for this call."""
    driver = call.argument(0, "drivername")
    names = driver.literals() if driver and driver.is_known else []
    is_a_file = names and all(name.startswith("sqlite") for name in names)
    return [Text.of("sqlite://")] if is_a_file else None
