"""Checking the tables of a profile file."""

from typing import Any

from ocrd_eval.errors import InputError

_TYPE_NAMES = {str: "a text", bool: "true or false", int: "a whole number", dict: "a table", list: "a list"}


def check_fields(table: dict[str, Any], fields: dict[str, Any]) -> None:
    """`fields` gives each key's type, or a tuple of its values."""
    for key, value in table.items():
        allowed = fields.get(key)
        if allowed is None:
            raise InputError(f"the key {key!r} is not known here; the keys are {', '.join(fields)}")
        if isinstance(allowed, tuple):
            if value not in allowed:
                raise InputError(f"{key} must be one of {', '.join(allowed)}, not {value!r}")
        elif type(value) is not allowed:
            raise InputError(f"{key} must be {_TYPE_NAMES[allowed]}, not {value!r}")
