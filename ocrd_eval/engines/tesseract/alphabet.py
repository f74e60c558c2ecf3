"""A Tesseract model's characters, and the codes by which its network spells them."""

from __future__ import annotations

from ocrd_eval.engines.tesseract.traineddata import Cursor

PLACEHOLDERS = {"NULL": " ", "Joined": "", "|Broken|0|1": ""}


def read_unicharset(data: bytes | memoryview) -> list[str]:
    """The text of each id. Id 0 is the space, and the placeholders are empty."""
    count, *entries = bytes(data).decode().split("\n")
    if len(entries) <= int(count):
        raise ValueError("the unicharset ends early")
    names = (entry.split(" ", 1)[0] for entry in entries[: int(count)])
    return [PLACEHOLDERS.get(name, name) for name in names]


def read_recoder(data: bytes | memoryview) -> list[tuple[int, ...]]:
    """The codes of each id."""
    cursor = Cursor(data)
    return [cursor.values(f"{cursor.values('bI')[1]}i") for _ in range(cursor.count())]
