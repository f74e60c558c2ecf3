"""How long work tells a door where it stands."""

from collections.abc import Callable

Progress = Callable[[int, int], None]  # done, total


def unwatched(done: int, total: int) -> None:
    """The progress of work that nobody watches."""
