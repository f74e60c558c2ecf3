"""Reading the clues of pages from files."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ocrd_eval.document import Page, Region
from ocrd_eval.errors import InputError
from ocrd_eval.estimation.clues import Clues, find_clues
from ocrd_eval.estimation.estimates import Observation
from ocrd_eval.evaluation.rates import count_errors
from ocrd_eval.evaluation.scoring import Settings
from ocrd_eval.formats import page_text
from ocrd_eval.formats.proofread import LinePair, Proofs, is_proofread, line_pairs, read_proofs
from ocrd_eval.inputs.images import locate_images
from ocrd_eval.inputs.listings import Source
from ocrd_eval.inputs.pairing import PageSet

if TYPE_CHECKING:
    from ocrd_eval.imaging.view import View

CHARACTERS_PER_MARK = 1.2  # letters that touch are one mark, and blanks are none


@dataclass(frozen=True)
class Observer:
    scoring: Settings
    implausibility: Callable[[str], float] | None = None

    @classmethod
    def of(cls, scoring: Settings, corrector: Path | None) -> Observer:
        if not corrector:
            return cls(scoring)
        from ocrd_eval.correction import load_corrector

        return cls(scoring, load_corrector(corrector).implausibility)

    def __call__(self, page: PageSet, scan: View | None = None) -> Observation:
        """The first result is the one in question, and the others are witnesses. `scan` saves opening its image."""
        encoding = self.scoring.encoding
        subject, *others = (source.page(encoding=encoding, words=True) if source else Page() for source in page.ocr)
        profile, clues = self.scoring.profile, find_clues(subject, others, self.implausibility)
        if (source := page.ocr[0]) and (subject.image_filename or any(region.points for region in subject.regions)):
            clues = _with_losses(clues, subject, source, scan)
        if not page.gt:
            return Observation(page.id, clues)
        if not is_proofread(page.gt.path):
            return Observation(
                page.id, clues, count_errors(page.gt.text(encoding=encoding), page_text(subject), profile)
            )
        if _may_have_learned(clues.model):
            return Observation(page.id, clues)
        proofs = read_proofs(page.gt.path)
        pairs = _read_pairs(subject, proofs)
        own, witnesses = _readings(subject, pairs), [_readings(each, _read_pairs(each, proofs)) for each in others]
        counts = count_errors([pair.truth.text for pair in pairs], [pair.reading.text for pair in pairs], profile)
        return Observation(page.id, clues, None, (find_clues(own, witnesses, self.implausibility), *counts))


def _may_have_learned(model: str) -> bool:
    """Users train their models on the proofread lines, which then say nothing about the other lines."""
    from ocrd_eval.engines.calamari.lookup import BUILT_IN
    from ocrd_eval.engines.tesseract.lookup import published_models

    return not {"", BUILT_IN, *published_models()}.issuperset(re.split(r" & |\+", model))


def _read_pairs(page: Page, proofs: Proofs) -> list[LinePair]:
    """A missed line has no clues."""
    return [pair for pair in line_pairs(page, proofs) if pair.reading.text]


def _readings(page: Page, pairs: Sequence[LinePair]) -> Page:
    return replace(page, regions=[Region(lines=[pair.reading for pair in pairs])])


def _with_losses(clues: Clues, page: Page, source: Source, scan: View | None) -> Clues:
    """Without its image, only the order of a page is judged."""
    from ocrd_eval.estimation.losses import misplaced_share, unread_letters
    from ocrd_eval.imaging.load import image_size
    from ocrd_eval.imaging.view import page_view

    clues = clues._replace(misplaced=misplaced_share(page))
    if page.partial or (clues.characters and not any(segment.points for segment in page.walk())):
        return clues
    bare = replace(page, regions=[], images=())  # the page may be shared, and is not to be changed
    try:
        locate_images(bare, Path(source.path), Path(source.workspace) if source.workspace else None)
        if page.unit != "pixel":
            (page := deepcopy(page)).rescale(*image_size(Path(bare.image_filename)))
            bare = replace(page, regions=[], image_filename=bare.image_filename)
        unread, read = unread_letters(page, scan or page_view(bare, Path()))
    except InputError:
        return clues
    return clues._replace(
        unread=round(unread * (clues.characters / read if read > unread / 10 else CHARACTERS_PER_MARK))
    )


def refuse_without_evidence(observations: Sequence[Observation], name: str) -> None:
    if not any(page.clues.evidence for page in observations) and any(page.clues.characters for page in observations):
        raise InputError(
            f"{name} offers no evidence of its quality: it has no confidences. "
            "Add a second OCR result of the same pages, or a corrector as the model."
        )
