"""Reading models and results: whatever is wrong with one becomes a message that names its file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict, TypeVar

from ocrd_eval.errors import InputError

Schema = TypeVar("Schema")

_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError, OSError, EOFError)


class _Versioned(TypedDict):
    format: int


@contextmanager
def blaming(verdict: str, advice: str, *others: type[Exception]) -> Iterator[None]:
    """Around the parsing of a file. `verdict` names it, and `others` are its library's own exceptions."""
    damage = _DAMAGE + others
    try:
        yield
    except (InputError, FileNotFoundError, PermissionError):
        raise
    except damage as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{verdict} ({cause}). {advice}") from error


def parse_json(content: str | bytes, schema: type[Schema], newest_format: int, path: Path | str) -> Schema:
    """One of our own files. What does not fit the schema raises ValueError, unless a newer format explains it."""
    import msgspec

    found = msgspec.json.decode(content, type=_Versioned, strict=False)["format"]
    if not 1 <= found <= newest_format:
        raise InputError(f"{path} has format {found}, but this version reads up to {newest_format}. Update ocrd-eval.")
    return msgspec.json.decode(content, type=schema, strict=False)  # some JSON tools write 40 as 40.0
