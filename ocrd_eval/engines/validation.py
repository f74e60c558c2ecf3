"""What the readers of both engines' models ask of a file."""

import numpy as np

LARGEST_WEIGHT = 10_000  # trained ones stay far below it, and larger ones could overflow
MOST_RESPONSES = 8_000_000  # of one layer to a square of the line; usual models have under 200,000


class Unsupported(Exception):
    """A sound model that cannot be run here. The message says why."""


def check_weights(weights: np.ndarray) -> None:
    if not -LARGEST_WEIGHT <= weights.min(initial=0) <= weights.max(initial=0) <= LARGEST_WEIGHT:  # also false for NaN
        raise ValueError("some of its weights are not numbers, or far too large")


def check_size(name: str, size: object, least: int, most: int) -> int:
    if type(size) is not int or not least <= size <= most:
        raise ValueError(f"its {name} is {size!r}, not a whole number from {least} to {most}")
    return size


def check_memory(height: int, channels: int) -> None:
    """For a layer that runs over every pixel. A small file could otherwise ask for gigabytes for each line."""
    if height**2 * channels > MOST_RESPONSES:
        raise ValueError(f"{channels} channels on lines of {height} pixels would need too much memory")


def check_text(text: object) -> str:
    """JSON can also hold half of a character, which could not be written out."""
    if not isinstance(text, str) or text.encode(errors="ignore").decode() != text:
        raise ValueError(f"{text!r} is not text")
    return text
