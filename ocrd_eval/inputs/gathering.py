"""The pages of several OCR results side by side, where ground truth is optional and may cover few of them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from ocrd_eval.errors import InputError
from ocrd_eval.files import natural_key
from ocrd_eval.inputs.folders import Folder
from ocrd_eval.inputs.pairing import Source, pages_of, pair_pages, system_names
from ocrd_eval.parallel import Failure, spread
from ocrd_eval.progress import Progress

Outcome = TypeVar("Outcome")
Listing = dict[str, Source]  # the pages of one result


class PageSet(NamedTuple):
    id: str
    ocr: Sequence[Source | None]  # for each system; None where it lacks the page
    gt: Source | None = None


class Gathering(NamedTuple):
    systems: list[str]
    pages: list[PageSet]

    def paths(self) -> Iterator[str]:
        return (source.path for page in self.pages for source in (*page.ocr, page.gt) if source)

    def each_page(
        self, work: Callable[[PageSet], Outcome], jobs: int, progress: Progress
    ) -> tuple[list[Outcome], dict[str, str]]:
        """The outcomes in order, and the message of each page that failed."""
        outcomes, failed = [], {}
        for page, outcome in zip(self.pages, spread(work, self.pages, jobs), strict=True):
            if isinstance(outcome, Failure):
                failed[page.id] = outcome.message
            else:
                outcomes.append(outcome)
            progress(len(outcomes) + len(failed), len(self.pages))
        return outcomes, failed


def gather_pages(
    ocr: Sequence[str],
    *,
    gt: str | None = None,
    mets: Path | None = None,
    gt_suffix: str | None = None,
    ocr_suffix: Sequence[str] = (),
    encoding: str | None = None,
) -> Gathering:
    """Every page that any of the results has, in page order."""
    suffixes = [suffix or None for suffix in ocr_suffix] or [None]
    listings = [pages_of(location, mets, suffix, encoding) for location in ocr for suffix in suffixes]
    if not mets:
        listings = (_by_name if all(map(os.path.isdir, ocr)) else _by_position)(ocr, listings)
    names = _names(ocr, mets, ocr_suffix)
    _refuse_strangers(names, listings)
    truths: dict[Source | None, Source] = {}
    for pair in pair_pages(gt, ocr, mets, gt_suffix, ocr_suffix, encoding).pairs if gt else ():
        truths |= {source: pair.gt for source in pair.ocr if source}
    pages = []
    for page in _in_order(listings, mets):
        sources = [listing.get(page) for listing in listings]
        pages.append(PageSet(page, sources, next(filter(None, map(truths.get, sources)), None)))
    return Gathering(names, pages)


def _names(locations: Sequence[str], mets: Path | None, suffixes: Sequence[str]) -> list[str]:
    names = system_names(list(locations), mets)
    while all("/" in name for name in names) and len({os.path.basename(name) for name in names}) == 1:
        names = [os.path.dirname(name) for name in names]  # so that weights learned on frk/book1 serve frk/book2
    if len(suffixes) > 1:
        return [suffix if len(names) == 1 else name + suffix for name in names for suffix in suffixes]
    return names


def _refuse_strangers(names: list[str], listings: list[Listing]) -> None:
    for name, listing in zip(names, listings, strict=True):
        if not listing:
            raise InputError(f"{name} has no pages.")
        if len(listings) > 1 and all(listing.keys().isdisjoint(other) for other in listings if other is not listing):
            raise InputError(
                f"No page of {name} (such as {next(iter(listing))}) is in another result. "
                "If the file names end in more than .txt or .xml, give the endings with --ocr-suffix."
            )


def _by_name(paths: Sequence[str], listings: list[Listing]) -> list[Listing]:
    """A folder that was made from another keeps that one's prefix: B/A_0001 is page 0001, as A/A_0001 is."""
    if all(listing.keys() == listings[0].keys() for listing in listings):
        return listings
    for folder in map(Folder, paths):
        renamed = [{folder.without_prefix(page): source for page, source in own.items()} for own in listings]
        listings = [new if len(new) == len(old) else old for new, old in zip(renamed, listings, strict=True)]
    return listings


def _by_position(paths: Sequence[str], listings: list[Listing]) -> list[Listing]:
    """Files pair whatever their names, and tables row by row."""
    if any(map(os.path.isdir, paths)):
        raise InputError(f"Of {', '.join(paths)} only some are folders. Give all files or all folders.")
    for path, listing in zip(paths, listings, strict=False):
        if len(listing) != len(listings[0]):
            raise InputError(f"{paths[0]} has {len(listings[0])} rows or pages, but {path} has {len(listing)}.")
    return [dict(zip(listings[0], listing.values(), strict=True)) for listing in listings]


def _in_order(listings: list[Listing], mets: Path | None) -> list[str]:
    pages = {page for listing in listings for page in listing}
    if len(pages) == len(listings[0]):
        return list(listings[0])
    if mets:
        from ocrd_eval.workspace.mets import read_groups

        return [page for page in read_groups(mets).page_ids if page in pages]
    return sorted(sorted(pages), key=natural_key)
