"""Documents in portions: large enough for arrays to pay, and small enough to bound memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")

BATCH = 150_000  # characters that are worked on at once; also the most that counts as one document or page


class PagePart(NamedTuple):
    """A page, or a part of a very long one."""

    page: int
    offset: int
    text: str


def batches(documents: Sequence[Sequence[str]]) -> Iterator[list[list[PagePart]]]:
    """Whole documents where they fit, each as its pieces. Pages are numbered through."""
    return bundles(_parts(documents), lambda part: sum(map(_size, part)), BATCH)


def _size(piece: PagePart) -> int:
    return len(piece.text) + 1


def _parts(documents: Sequence[Sequence[str]]) -> Iterator[list[PagePart]]:
    page = 0
    for document in documents:
        pieces = (piece for number, text in enumerate(document, page) for piece in _pieces(number, text))
        yield from bundles(pieces, _size, BATCH)
        page += len(document)


def _pieces(page: int, text: str) -> Iterator[PagePart]:
    start = 0
    while len(text) - start > BATCH:
        ends = (text.rfind(separator, start + BATCH // 2, start + BATCH) for separator in ("\f", "\n\n", "\n", " "))
        end = next((end for end in ends if end > 0), start + BATCH)
        yield PagePart(page, start, text[start:end])
        start = end
    yield PagePart(page, start, text[start:])


def bundles(items: Iterable[Item], size: Callable[[Item], int], limit: int) -> Iterator[list[Item]]:
    """Consecutive items, as many at a time as stay within a limit, and at least one."""
    bundle: list[Item] = []
    total = 0
    for item in items:
        if bundle and total + size(item) > limit:
            yield bundle
            bundle, total = [], 0
        bundle.append(item)
        total += size(item)
    if bundle:
        yield bundle
