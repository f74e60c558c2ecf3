"""The pages of one ground truth or OCR result: in a file group, a folder, a file or memory."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ocrd_eval.document import Level, Outlines, Page
from ocrd_eval.errors import InputError
from ocrd_eval.formats import marked_up, page_count, page_text, parse_flowing, plain, read_page, read_text
from ocrd_eval.formats.tsv import is_table, read_rows
from ocrd_eval.inputs.folders import Folder, mets_file, without_suffixes
from ocrd_eval.inputs.matching import Aliases, no_aliases

if TYPE_CHECKING:
    from ocrd_eval.workspace.mets import MetsIndex

Held = Page | Mapping[str, str | Page | Path] | Iterable[str | Page | Path]  # pages in memory


class Source(NamedTuple):
    """Where one page's text is: in a file, in a row of a .tsv file, or in memory."""

    path: str
    row: str | None = None  # the text itself
    workspace: str = ""  # the folder of the METS file that lists it
    held: Page | None = None
    number: int | None = None  # of the page in a file of several, from 1
    fault: str = ""  # why it cannot be used, which fails this page alone
    flowing: bool = False  # the row is Markdown or HTML

    def text(self, level: Level = "auto", encoding: str | None = None) -> str:
        """Not yet normalized."""
        if self.held or self.fault or self.flowing:
            return page_text(self.page(), level)
        return read_text(self.path, level, encoding, number=self.number) if self.row is None else self.row

    def page(
        self, level: Level = "auto", encoding: str | None = None, words: bool = False, outlines: Outlines = "all"
    ) -> Page:
        if self.fault:
            raise InputError(self.fault)
        if self.row is None:
            return self.held or read_page(self.path, level, encoding, words, outlines, number=self.number)
        words = words or level in ("word", "glyph")
        return parse_flowing(self.row, "The text", words) if self.flowing else plain.to_document(self.row, words)


class Listing(NamedTuple):
    name: str
    pages: dict[str, Source]
    aliases: Aliases = no_aliases
    by_place: bool = False  # only their order tells its pages apart, as in a table or a list
    beside: Callable[[], Iterable[str]] = tuple  # further files that belong to it, such as its scans


def group_listing(index: MetsIndex, group: str) -> Listing:
    files = index.files(group)
    if files and all(file.is_image for file in files.values()):
        raise InputError(f"{group} holds images. Name file groups with text.")
    if remote := [file.url for file in files.values() if file.url and not file.path.exists()]:
        raise InputError(f"{remote[0]} is not on this machine. Run: ocrd workspace find -G {group} --download")
    pages = {page: Source(str(file.path), workspace=str(index.folder)) for page, file in files.items()}
    scans = cache(lambda: _scan_names(index))

    def aliases(page: str) -> list[str]:
        return [*scans().get(page, ()), without_suffixes(files[page].path.name)]

    return Listing(group, pages, aliases, beside=lambda: _page_files(index))


def _scan_names(index: MetsIndex) -> dict[str, list[str]]:
    from ocrd_eval.imaging.names import bare_name

    images = index.images().items()
    return {page: [Path(bare_name(image.filename or image.url)).stem for image in own] for page, own in images}


def _page_files(index: MetsIndex) -> Iterator[str]:
    yield str(index.path)
    yield from (str(file.path) for file in index.by_id.values() if file.page_id)


def folder_listing(
    name: str, folder: Folder, files: Mapping[str, str], encoding: str | None, rows: Mapping[str, int] = {}
) -> Listing:
    """`files` are paths by their stems. `rows` says how many rows the ground truth's tables have."""
    pages: dict[str, Source] = {}
    for stem, path in files.items():
        page = folder.without_prefix(stem)
        if rival := pages.get(page) or (is_table(path) and pages.get(f"{page}:1")):
            raise InputError(f"{rival.path} and {path} both claim page {page}. Rename or move one.")
        if is_table(path):
            pages |= {f"{page}:{row}": text for row, text in file_listing(path, encoding, rows.get(page)).pages.items()}
        else:
            pages[page] = Source(path)
    stems = cache(lambda: {path: stem for stem, path in files.items()})
    listed = cache(lambda: _names_in_workspace(folder))

    def aliases(page: str) -> list[str]:
        source = pages.get(page)
        return (
            []
            if not source or source.row is not None
            else [stems()[source.path], *listed().get(os.path.abspath(source.path), ())]
        )

    return Listing(name, pages, aliases, beside=folder.scans)


def _names_in_workspace(folder: Folder) -> dict[str, list[str]]:
    """A file group that is given as a folder, such as out/OCR, has the names of its pages in the METS above it."""
    from ocrd_eval.workspace.mets import read_groups

    try:
        index = read_groups(mets_file(Path(os.path.abspath(folder.root)).parent))
    except InputError:  # mostly there is none
        return {}
    scans, files = _scan_names(index), (file for file in index.by_id.values() if file.page_id)
    return {os.path.abspath(file.path): [file.page_id, *scans.get(file.page_id, ())] for file in files}


def file_listing(path: str, encoding: str | None, rows: int | None = None) -> Listing:
    """`rows` is how many the ground truth has, which tells a last empty row from a final line end."""
    if is_table(path):
        return _numbered(path, [Source(path, row) for row in read_rows(path, encoding, rows)])
    return Listing(path, {without_suffixes(os.path.basename(path)): Source(path)}, by_place=True)


def with_files_split(listings: list[Listing], encoding: str | None) -> list[Listing]:
    """A file of several pages is several pages, unless another side has all of it as one."""
    counts: list[dict[str, int]] = []
    single: set[str] = set()  # these stay whole on every side, so no further file need be opened
    for listing in listings:
        unknown = ((page, source) for page, source in listing.pages.items() if listing.by_place or page not in single)
        counts.append({page: count for page, source in unknown if (count := _pages_in(source, encoding)) > 1})
        single |= listing.pages.keys() - counts[-1]

    def is_one_elsewhere(page: str, by_place: bool) -> bool:
        return any(
            not own and len(other.pages) == 1 if by_place else page in other.pages and page not in own
            for other, own in zip(listings, counts, strict=True)
        )

    def split(listing: Listing, own: dict[str, int]) -> Listing:
        pages = {}
        for page, source in listing.pages.items():
            if page not in own or is_one_elsewhere(page, listing.by_place):
                pages[page] = source
                continue
            parts = [source._replace(number=number + 1) for number in range(own[page])]
            if listing.by_place:
                return _numbered(listing.name, parts)
            pages |= {f"{page}:{part.number}": part for part in parts}
        return listing._replace(pages=pages)

    return [split(listing, own) if own else listing for listing, own in zip(listings, counts, strict=True)]


def _pages_in(source: Source, encoding: str | None) -> int:
    """A METS has said which page its file is."""
    return page_count(source.path, encoding) if source.path and source.row is None and not source.workspace else 1


def by_index(held: Any) -> Any:
    """A Series of pandas has its pages' names in its index, unless that only counts them."""
    is_series = not isinstance(held, Mapping) and hasattr(held, "keys")
    if not is_series or (names := list(held.keys())) == list(range(len(held))):
        return held
    if len(set(names)) < len(names):
        raise InputError("A Series has the same index twice, so its pages cannot be told apart.")
    return dict(held.items())


def held_listing(name: str, held: Held) -> Listing:
    held = by_index(held)
    pages = [held] if isinstance(held, Page) else list(held.values() if isinstance(held, Mapping) else held)
    texts = [page for page in pages if isinstance(page, str)]
    if texts and all(os.path.splitext(text)[1] and os.path.isfile(text) for text in texts):
        raise InputError(f"{name} holds names of files, such as {texts[0]}. Give each as a pathlib.Path to read it.")
    flowing = marked_up(texts)

    def source(page_id: object, page: object) -> Source:
        if isinstance(page, Path):
            return Source(str(page))
        if not isinstance(page, str | Page):
            raise InputError(f'{name} holds {page!r} as page {page_id}. Give a text or a Page, and "" for none.')
        return Source("", page, flowing=flowing) if isinstance(page, str) else Source("", held=page)

    if isinstance(held, Mapping):
        return Listing(name, dict(zip(map(str, held), map(source, held, pages), strict=True)))
    return _numbered(name, list(map(source, range(1, len(pages) + 1), pages)))


def _numbered(name: str, sources: list[Source]) -> Listing:
    pages = {str(number): source for number, source in enumerate(sources, 1)}
    return Listing(name, pages, lambda page: [f"page_{int(page):04}"], by_place=True)
