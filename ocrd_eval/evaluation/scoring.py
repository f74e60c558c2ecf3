"""Reading and scoring pages: the ground truth against every system."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from ocrd_eval.align.clusters import unicode_version
from ocrd_eval.document import Level, Page, Region
from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.alignment import Alignment, Text
from ocrd_eval.evaluation.counts import Counts
from ocrd_eval.evaluation.page_counts import NO_COUNTS, PageCounts, TruthCounts
from ocrd_eval.evaluation.reflow import count_reflowed
from ocrd_eval.evaluation.result import Labels, PageView, Result, Score, ScoredPage, SystemResult
from ocrd_eval.files import digest
from ocrd_eval.formats import MARKUP_SUFFIXES, is_flowing, page_text
from ocrd_eval.inputs.pairing import PagePair, Pairing
from ocrd_eval.normalization import Profile
from ocrd_eval.parallel import Failure, Progress, process

COUNTING_RULES = 1  # raise it with any change that moves a figure
FAILURES_NAMED = 10
PAGES_PROBED = 100  # for the format of each system
TELLING_LINE = 8  # characters; a shorter line may stand in its region's text by chance


@dataclass(frozen=True)
class Settings:
    profile: Profile
    gt_level: Level = "auto"
    ocr_level: Level = "auto"
    encoding: str | None = None
    regions: tuple[str, ...] = ()  # the types of region that are scored; all if empty
    details: bool = False
    stop_word_file: str | Path | None = None
    languages: bool = False  # label pages by language even without details
    partial: bool = False  # the truth covers only some lines or regions of each page

    @cached_property
    def signature(self) -> str:
        fields = {
            "rules": COUNTING_RULES,
            "unicode": unicode_version(),
            "level": self.gt_level if self.gt_level == self.ocr_level else f"{self.gt_level}/{self.ocr_level}",
            "profile": f"{self.profile.name}@{self.profile.hash}",
            "unit": self.profile.unit,
            "words": self.profile.words,
            "regions": ",".join(sorted(set(self.regions))),
            "truth": "partial" if self.partial else "",
        }
        return "|".join(f"{name}:{value}" for name, value in fields.items() if value)

    @cached_property
    def stop_words(self) -> frozenset[str]:
        from ocrd_eval.evaluation.words import load_stop_words

        return load_stop_words(self.stop_word_file, self.profile)

    @cached_property
    def details_signature(self) -> str:
        return f"stop-words:{digest(*sorted(self.stop_words))}" if self.details else ""

    def empty_result(self, systems: list[str]) -> Result:
        empty = [SystemResult(name) for name in systems]
        return Result(self.signature, empty, self.details_signature, unit=self.profile.unit)


def needs_details(pairing: Pairing, settings: Settings) -> bool:
    """The CER alone says little of a vision-language model, and nothing where the truth has only a layout."""
    for sources in zip(*(pair.ocr for pair in pairing.pairs[:PAGES_PROBED]), strict=True):
        if (source := next(filter(None, sources), None)) and (source.flowing or is_flowing(source.path)):
            return True
    truths = [pair.gt for pair in pairing.pairs]
    with suppress(InputError):  # which fails the page in its turn
        if not all(gt.path.lower().endswith(".xml") and not gt.text("auto", settings.encoding) for gt in truths):
            return False
        return any(gt.page(encoding=settings.encoding, outlines="lines").regions for gt in truths)
    return False


def score_pages(
    pairing: Pairing, settings: Settings, show: Callable[[str, PageView | None], None], jobs: int, progress: Progress
) -> Result:
    """Pages that cannot be read are in the result's `failed`. If none can be, InputError is raised."""
    result = settings.empty_result(pairing.systems)

    def fail(pair: PagePair, failure: Failure) -> None:
        result.failed[pair.id] = failure.message

    for _, page in process(lambda pair: score_page(pair, settings), pairing.pairs, fail, jobs, progress):
        result.add(page)
        show(page.id, page.view)
    _refuse_if_empty(result, pairing, settings)
    for system, unpaired in zip(result.systems, pairing.unpaired, strict=True):
        system.unpaired = unpaired
    return result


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


def score_page(pair: PagePair, settings: Settings) -> ScoredPage:
    """Raises InputError if any of the page's files cannot be used."""
    needs_lines = settings.details or settings.regions or settings.languages or settings.partial
    is_page = not needs_lines and (pair.gt.held or pair.gt.path.lower().endswith(MARKUP_SUFFIXES))
    page = pair.gt.page(settings.gt_level, settings.encoding, outlines="none") if is_page else None
    if needs_lines or (page and page.partial):
        from ocrd_eval.evaluation.details import score_with_layout

        return score_with_layout(pair, settings)
    profile, counts = settings.profile, truth_counts(page) if page else NO_COUNTS
    text = page_text(page, settings.gt_level) if page else pair.gt.text(settings.gt_level, settings.encoding)
    gt = Text(profile.apply(text), profile)
    scores = []
    for source in pair.ocr:
        read = profile.apply(source.text(settings.ocr_level, settings.encoding)) if source else ""
        aligned = Alignment(gt, gt if read == gt.normalized else Text(read, profile), profile)
        scores.append(plain_score(aligned, not source, profile, counts))
    return ScoredPage(pair.id, labels_of(os.path.dirname(pair.id)), scores)


def plain_score(aligned: Alignment, missing: bool, profile: Profile, counts: PageCounts) -> Score:
    confusions = aligned.confusions() if aligned.differences and not missing else []
    if confusions and (reflowed := count_reflowed(aligned, profile)):
        counts = counts._replace(reflowed=reflowed)
    return Score(Counts.along(aligned.path), Counts.along(aligned.word_path), confusions, missing, counts=counts)


def truth_counts(page: Page) -> PageCounts:
    misordered = sum(map(_is_misordered, page.regions))
    return PageCounts(truth=TruthCounts(misordered)) if misordered else NO_COUNTS


def _is_misordered(region: Region) -> bool:
    """Whether its own text has its lines in another order, as when an editor has stored a late line last."""
    own, joined = region.text, "\n".join([line.text for line in region.lines])
    if not own or own == joined:
        return False
    lines = [line for line in map(str.strip, joined.split("\n")) if line]
    if sorted(lines) == sorted(own_lines := [line for line in map(str.strip, own.split("\n")) if line]):
        return lines != own_lines
    places = [
        own.find(line) for line in lines if len(line) >= TELLING_LINE and own.count(line) == joined.count(line) == 1
    ]
    return places != sorted(places)


@lru_cache
def labels_of(folder: str, language: str = "") -> Labels:
    """Pages share their labels, as there may be very many."""
    return {name: value for name, value in (("folder", folder), ("language", language)) if value}
