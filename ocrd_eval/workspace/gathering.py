"""The pages of several OCR results side by side, where ground truth is optional and may cover few of them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from ocrd_eval.errors import InputError
from ocrd_eval.files import natural_key
from ocrd_eval.progress import Progress
from ocrd_eval.workspace.pairing import Source, pages_of, pair_pages, system_names
from ocrd_eval.workspace.workers import Failure, attempt, run_all

Outcome = TypeVar("Outcome")


class PageSet(NamedTuple):
    id: str
    ocr: Sequence[Source | None]  # for each system; None where it lacks the page
    gt: Source | None = None


class Gathering(NamedTuple):
    systems: list[str]
    pages: list[PageSet]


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
    systems = [(location, suffix) for location in ocr for suffix in ocr_suffix or [""]]
    listings = [pages_of(location, mets, suffix or None, encoding) for location, suffix in systems]
    names = system_names(list(ocr), mets)
    while all("/" in name for name in names) and len({os.path.basename(name) for name in names}) == 1:
        names = [os.path.dirname(name) for name in names]  # so that weights learned on frk/book1 serve frk/book2
    if len(ocr_suffix) > 1:
        names = [suffix if len(ocr) == 1 else name + suffix for name in names for suffix in ocr_suffix]
    if not mets and not all(map(os.path.isdir, ocr)):
        listings = _by_position(ocr, listings)
    for name, listing in zip(names, listings, strict=True):
        if not listing:
            raise InputError(f"{name} has no pages.")
        if len(listings) > 1 and all(listing.keys().isdisjoint(other) for other in listings if other is not listing):
            raise InputError(
                f"No page of {name} (such as {next(iter(listing))}) is in another result. "
                "If the file names end in more than .txt or .xml, give the endings with --ocr-suffix."
            )
    truths: dict[Source | None, Source] = {}
    for pair in pair_pages(gt, ocr, mets, gt_suffix, ocr_suffix, encoding).pairs if gt else ():
        truths |= {source: pair.gt for source in pair.ocr if source}
    pages = []
    for page in _in_order(listings, mets):
        sources = [listing.get(page) for listing in listings]
        pages.append(PageSet(page, sources, next(filter(None, map(truths.get, sources)), None)))
    return Gathering(names, pages)


def _by_position(paths: Sequence[str], listings: list[dict[str, Source]]) -> list[dict[str, Source]]:
    """Files pair whatever their names, and tables row by row."""
    if any(map(os.path.isdir, paths)):
        raise InputError(f"Of {', '.join(paths)} only some are folders. Give all files or all folders.")
    for path, listing in zip(paths, listings, strict=False):
        if len(listing) != len(listings[0]):
            raise InputError(f"{paths[0]} has {len(listings[0])} rows or pages, but {path} has {len(listing)}.")
    return [dict(zip(listings[0], listing.values(), strict=True)) for listing in listings]


def _in_order(listings: list[dict[str, Source]], mets: Path | None) -> list[str]:
    pages = {page for listing in listings for page in listing}
    if len(pages) == len(listings[0]):
        return list(listings[0])
    if mets:
        from ocrd_eval.workspace.mets import read_groups

        return [page for page in read_groups(mets).page_ids if page in pages]
    return sorted(sorted(pages), key=natural_key)


def outcomes(
    work: Callable[[PageSet], Outcome],
    pages: Sequence[PageSet],
    jobs: int,
    progress: Progress,
    failed: dict[str, str],
) -> Iterator[Outcome]:
    """Of the pages that did not fail, in order."""
    results = run_all(work, pages, jobs) if jobs > 1 else ((page, attempt(work, page)) for page in pages)
    for done, (page, outcome) in enumerate(results, 1):
        if isinstance(outcome, Failure):
            failed[page.id] = outcome.message
        else:
            yield outcome
        progress(done, len(pages))
