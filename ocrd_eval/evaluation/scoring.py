"""Reading and scoring pages: the ground truth against every system."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from ocrd_eval.align.clusters import unicode_version
from ocrd_eval.document import Level
from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.alignment import Alignment, Text
from ocrd_eval.evaluation.counts import Counts
from ocrd_eval.evaluation.result import Labels, PageView, Result, Score, ScoredPage, SystemResult
from ocrd_eval.files import digest
from ocrd_eval.inputs.pairing import PagePair, Pairing
from ocrd_eval.normalization import Profile
from ocrd_eval.parallel import Failure, process
from ocrd_eval.progress import Progress

COUNTING_RULES = 1  # raise it with any change that moves a figure
FAILURES_NAMED = 10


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
    if settings.details or settings.regions or settings.languages:
        from ocrd_eval.evaluation.details import score_with_layout

        return score_with_layout(pair, settings)
    profile = settings.profile
    gt = Text(profile.apply(pair.gt.text(settings.gt_level, settings.encoding)), profile)
    scores = []
    for source in pair.ocr:
        read = profile.apply(source.text(settings.ocr_level, settings.encoding)) if source else ""
        scores.append(
            plain_score(Alignment(gt, gt if read == gt.normalized else Text(read, profile), profile), not source)
        )
    return ScoredPage(pair.id, labels_of(os.path.dirname(pair.id)), scores)


def plain_score(aligned: Alignment, missing: bool) -> Score:
    confusions = aligned.confusions() if aligned.differences and not missing else []
    return Score(Counts.along(aligned.path), Counts.along(aligned.word_path), confusions, missing)


@lru_cache
def labels_of(folder: str, language: str = "") -> Labels:
    """Pages share their labels, as there may be very many."""
    return {name: value for name, value in (("folder", folder), ("language", language)) if value}
