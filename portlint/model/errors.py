"""The one exception that callers catch, and how any other is shown."""


class PortlintError(Exception):
    """The job could not be completed. The message names the cause; the exit status is 2."""


def describe(error: Exception) -> str:
    """An unexpected exception in one line, with where it was raised."""
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({frame.filename}:{frame.lineno}, in {frame.name})"
