"""The pages of several OCR results side by side, where ground truth is optional and may cover few of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from ocrd_eval.inputs.pairing import PageSet as PageSet
from ocrd_eval.inputs.pairing import Source
from ocrd_eval.parallel import Failure, spread
from ocrd_eval.progress import Progress

Outcome = TypeVar("Outcome")
Listing = dict[str, Source]  # the pages of one result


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
