"""Comparing OCR with ground truth, from paths to a result."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ocrd_eval.document import Level
from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.breakdown import Breakdown, conclude
from ocrd_eval.evaluation.rates import as_profile
from ocrd_eval.evaluation.result import Result, ScoredPage
from ocrd_eval.evaluation.scoring import Settings, score_page
from ocrd_eval.files import Location
from ocrd_eval.inputs.pairing import Pairing, pair_pages
from ocrd_eval.normalization import Profile
from ocrd_eval.parallel import Failure, spread
from ocrd_eval.progress import Progress, unwatched
from ocrd_eval.report.reporting import html_report

FAILURES_NAMED = 10


def compare(
    gt: Location,
    *ocr: Location | Sequence[Location],
    mets: Location | None = None,
    profile: Location | Profile = "default",
    level: Level = "auto",
    gt_level: Level | None = None,
    ocr_level: Level | None = None,
    encoding: str | None = None,
    gt_suffix: str | None = None,
    ocr_suffix: str | Sequence[str] = (),
    regions: str | Sequence[str] = (),
    details: bool = False,
    stop_words: Location | None = None,
    classes: Location | None = None,
    coverage_by: Sequence[str] = (),
    page_table: Location | None = None,
    group_by: str | None = None,
    html: Location | None = None,
    images: int | None = None,
    jobs: int = 1,
    progress: Progress = unwatched,
) -> Result:
    """Compare files, folders or, with `mets`, file groups. The arguments are the options of `ocrd-eval compare`.

    Pages that cannot be read are in the result's `failed`. If none can be, InputError is raised.
    """
    folding = as_profile(profile)
    breakdown = Breakdown.read(group_by, page_table, classes, coverage_by, folding)
    details = bool(details or html or stop_words or breakdown.need_details)
    kinds = tuple(
        kind.strip() for kind in (regions.split(",") if isinstance(regions, str) else regions) if kind.strip()
    )
    settings = Settings(
        folding, gt_level or level, ocr_level or level, encoding, kinds, details, stop_words, group_by == "language"
    )
    systems = [each for given in ocr for each in ([given] if isinstance(given, str | Path) else given)]
    suffixes = [ocr_suffix] if isinstance(ocr_suffix, str) else ocr_suffix
    pairing = pair_pages(gt, systems, mets, gt_suffix, suffixes, encoding)
    result = settings.empty_result(pairing.systems)
    with html_report(Path(html) if html else None, images, jobs) as report:
        for page in _scored_pages(pairing, settings, jobs, progress, result.failed):
            result.add(page)
            report.add(page.id, page.view)
        _refuse_if_empty(result, pairing, settings)
        for system, unpaired in zip(result.systems, pairing.unpaired, strict=True):
            system.unpaired = unpaired
        del pairing  # it takes as much memory as the result
        conclude(result, breakdown)
        report.finish(result, title=os.path.basename(os.path.abspath(Path(mets).parent if mets else gt)))
    return result


def _scored_pages(
    pairing: Pairing, settings: Settings, jobs: int, progress: Progress, failed: dict[str, str]
) -> Iterator[ScoredPage]:
    pairs = pairing.pairs
    outcomes = spread(lambda pair: score_page(pair, settings), pairs, jobs)
    for done, (pair, outcome) in enumerate(zip(pairs, outcomes, strict=True), 1):
        if isinstance(outcome, Failure):
            failed[pair.id] = outcome.message
        else:
            yield outcome
        progress(done, len(pairs))


def _refuse_if_empty(result: Result, pairing: Pairing, settings: Settings) -> None:
    pages = result.pages
    if not pages:
        named = [f"page {page}: {message}" for page, message in list(result.failed.items())[:FAILURES_NAMED]]
        raise InputError(named[0] if len(named) == 1 else "\n".join(["No page could be scored.", *named]))
    if settings.regions and not any(page.characters.reference for page in pages):
        readable = (pair.gt.page(encoding=settings.encoding) for pair in pairing.pairs if pair.id not in result.failed)
        present = sorted({region.kind for page in readable for region in page.regions if region.kind})
        raise InputError(
            f"The ground truth has no text in regions of type {', '.join(settings.regions)}. "
            f"Its types are: {', '.join(present) or 'none'}."
        )
