"""Which names mean the same page. Every command pairs by this, whether the pages are scans or texts."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence

from ocrd_eval.errors import InputError

Aliases = Callable[[str], Sequence[str]]  # what else a page goes by, such as its id in a METS and its scan's name

_IMAGE_MARKER = re.compile(r"\.(?:raw|nrm|bin|tiff?|jpe?g|jp2|png)$", re.I)  # x.bin.png, x.tif.jpg, x.png.txt
_ID_PREFIX = re.compile(r"(?<![^/])page_(?=[\W\d_])")  # `run` puts it before a name that cannot start an XML id
_COUNTED = re.compile(r"(?:.*/)?page_(\d{4,})")  # as `run` names the pages of a PDF
_VERSION = re.compile(r"[ _.-]v\d+|\(\d+\)", re.I)  # as in page-3_v2 and page-3 (1)


def no_aliases(page: str) -> Sequence[str]:
    return ()


def match_pages(
    pages: Collection[str], others: Collection[str], aliases: Aliases = no_aliases, other_aliases: Aliases = no_aliases
) -> dict[str, str]:
    """For each of `others` that stands for one of `pages`, that page. Names lack their suffix, and may have folders.

    Equal names pair first, then aliases. A page that is known only by its place in a book, page_0003, pairs with a
    name that ends in 3. Only if nothing else pairs, IMG_0001 goes with 0001.
    """
    found = {name: name for name in others if name in pages}
    if len(found) in (len(pages), len(others)):
        return found
    ours = {name: [name, *aliases(name)] for name in pages if name not in found}
    theirs = {name: [name, *other_aliases(name)] for name in others if name not in found}
    rounds = [(_spellings, _spellings), (_place, _numbers), (_numbers, _place), (_tails, _spellings)]
    for own_keys, other_keys in [*rounds, (_spellings, _tails)]:
        if found and _tails in (own_keys, other_keys):
            break
        claims = _claims(_index(ours, own_keys), theirs, other_keys)
        for page, other in claims.items():
            found[other] = page
            del ours[page], theirs[other]
    return found


_Keys = Callable[[list[str]], Iterable[str]]


def _index(pages: dict[str, list[str]], keys: _Keys) -> dict[str, str]:
    """A key that two pages share tells nothing."""
    index: dict[str, str] = {}
    for page, names in pages.items():
        for key in keys(names):
            index[key] = page if index.get(key, page) == page else ""
    return index


def _claims(index: dict[str, str], others: dict[str, list[str]], keys: _Keys) -> dict[str, str]:
    claims: dict[str, str] = {}
    for other, names in others.items() if index else ():
        page = next(filter(None, map(index.get, keys(names))), None)
        if page and claims.setdefault(page, other) != other:
            raise InputError(f"{claims[page]} and {other} both claim page {page}. Rename or move one.")
    return claims


def _spellings(names: list[str]) -> list[str]:
    return [_ID_PREFIX.sub("", _IMAGE_MARKER.sub("", name).replace(" ", "_")) for name in names]


def _tails(names: list[str]) -> list[str]:
    return [_folder(name) + name.rpartition("/")[2].rpartition("_")[2] for name in _spellings(names)]


def _place(names: list[str]) -> list[str]:
    """A scan named 0003 is page_0003 too, but need not be the third page."""
    counted = next(filter(None, map(_COUNTED.fullmatch, names)), None)
    return [f"{_folder(names[0])}{int(counted[1])}"] if counted and counted[1] not in names else []


def _numbers(names: list[str]) -> list[str]:
    name = names[0].rpartition("/")[2]
    numbers = re.findall(r"\d+", _VERSION.sub("", name)) or re.findall(r"\d+", name)
    return [f"{_folder(names[0])}{int(numbers[-1])}"] if numbers else []


def _folder(name: str) -> str:
    return name[: name.rfind("/") + 1]
