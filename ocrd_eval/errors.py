"""The one error that doors show without a traceback."""


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names it and, where there is one, the next step."""


def describe(error: Exception) -> str:
    """An error in one line for the user."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, InputError | OSError) or type(error) is Exception:
        return str(error)
    return f"{type(error).__name__}: {error}"


def name_some(names: list[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
