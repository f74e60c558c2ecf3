"""The one error that doors show without a traceback."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names it and, where there is one, the next step."""


def printable(message: str) -> str:
    """Names and texts from files must not steer a terminal."""
    return _CONTROL.sub(lambda found: f"<U+{ord(found[0]):04X}>", message)


def describe(error: Exception) -> str:
    """An error in one line for the user."""
    if isinstance(error, OSError) and error.filename:
        return printable(f"{error.filename}: {error.strerror}")
    is_plain = isinstance(error, InputError | OSError) or type(error) is Exception
    return printable(str(error) if is_plain else f"{type(error).__name__}: {error}")


def name_some(names: list[str], most: int = 10) -> str:
    return printable(", ".join(names[:most])) + (f" and {len(names) - most:,} more" if len(names) > most else "")
