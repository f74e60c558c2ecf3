"""Reading the clues of pages from files."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ocrd_eval.document import Page
from ocrd_eval.errors import InputError
from ocrd_eval.estimation.clues import find_clues
from ocrd_eval.estimation.estimates import Observation
from ocrd_eval.evaluation.rates import count_errors
from ocrd_eval.evaluation.scoring import Settings
from ocrd_eval.formats import page_text
from ocrd_eval.inputs.pairing import PageSet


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

    def __call__(self, page: PageSet) -> Observation:
        """The first result is the one in question, and the others are witnesses."""
        encoding = self.scoring.encoding
        subject, *others = (source.page(encoding=encoding, words=True) if source else Page() for source in page.ocr)
        truth = None
        if page.gt:
            truth = count_errors(page.gt.text(encoding=encoding), page_text(subject), self.scoring.profile)
        return Observation(page.id, find_clues(subject, others, self.implausibility), truth)


def refuse_without_evidence(observations: Sequence[Observation], name: str) -> None:
    if not any(page.clues.evidence for page in observations) and any(page.clues.characters for page in observations):
        raise InputError(
            f"{name} offers no evidence of its quality: it has no confidences. "
            "Add a second OCR result of the same pages, or a corrector as the model."
        )
