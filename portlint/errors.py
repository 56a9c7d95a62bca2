"""The one exception that callers catch."""


class PortlintError(Exception):
    """The job could not be completed. The message names the cause; the exit status is 2."""
