"""FastAPI's dependencies."""

from portlint.api import Call, Value, result_of


@result_of("fastapi.Depends", "fastapi.Security")
def dependency(call: Call) -> list[Value] | None:
    """The parameter receives what the dependency returns, or yields."""
    provider = call.argument(0, "dependency")
    if provider is None:
        return []
    given = provider.called().options()
    return [each.elements() if each.is_sequence else each for each in given]
