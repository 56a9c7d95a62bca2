"""The words by which people turn a switch on and off."""

_ON = ("true", "yes", "on", "y", "t", "enabled")
_OFF = ("false", "no", "off", "n", "f", "disabled")


def is_off_word(text: str) -> bool:
    return text.strip().lower() in ("false", "no", "off", "0")


def may_mean_false(text: str) -> bool:
    """Whether some library would make the boolean false of it."""
    return text.strip().lower() in (*_OFF, "0")


def is_switch_word(text: str, *, digits: bool = True) -> bool:
    """Without `digits`, `0` and `1` do not count, since they may be numbers."""
    return text.strip().lower() in (*_ON, *_OFF, *(("0", "1") if digits else ()))
