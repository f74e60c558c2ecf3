"""The typed result of a comparison. It grows page by page, and the JSON has the same shape."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from heapq import nsmallest
from itertools import compress, cycle
from typing import Any, NamedTuple

from ocrd_eval.evaluation.alignment import SEPARATOR
from ocrd_eval.evaluation.counts import Counts
from ocrd_eval.evaluation.moments import Moments

Labels = Mapping[str, str]  # the groups of a page: its folder, book, language ...
Tallies = Mapping[str, Iterable[str] | Mapping[str, int]]  # named counters, or the keys to count

CONTEXT = 12  # code points on either side of an example
EXAMPLES = 3
CONFUSIONS_WITH_EARLY_EXAMPLES = 2000  # later ones get examples once they recur, which keeps memory flat


class Total(NamedTuple):
    characters: Counts
    words: Counts


class PageResult(NamedTuple):
    id: str
    characters: Counts
    words: Counts
    labels: Labels


class Example(NamedTuple):
    page: str
    before: str
    after: str


class Confusion(NamedTuple):
    gt: str
    ocr: str
    times: int
    examples: list[Example]


class Comparison(NamedTuple):
    """Is b better than a? It is if the difference, b's character error rate less a's, is below zero."""

    a: str
    b: str
    difference: float | None
    interval: tuple[float, float] | None
    p: float  # corrected for the number of pairs
    uncorrected_p: float


class Score(NamedTuple):
    """What one system made of one page."""

    characters: Counts
    words: Counts
    tallies: Tallies
    missing: bool = False
    lines: Moments = Moments()


class PageView(NamedTuple):
    """What a report needs to show a page."""

    lines: list[tuple[str, str]]  # each line's true text with its line end, and the id under which it has an image
    pieces: list[list[str]]  # of each system's alignment
    source: str = ""  # the file that has those ids, or names the image
    image_folder: str = ""


class ScoredPage(NamedTuple):
    id: str
    labels: Labels
    scores: list[Score]
    view: PageView | None = None


@dataclass
class SystemResult:
    name: str
    pages: list[PageResult] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # pages without OCR, counted as wholly deleted
    unpaired: list[str] = field(default_factory=list)  # pages without ground truth, not scored
    tallies: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter), repr=False)
    lines: Moments = Moments()  # of the lines' character error rates
    examples: dict[str, list[Example]] = field(default_factory=dict, repr=False)
    measures: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def total(self) -> Total:
        return Total(Counts.sum(page.characters for page in self.pages), Counts.sum(page.words for page in self.pages))

    def confusions(self, limit: int = 100) -> list[Confusion]:
        """The most frequent ones first."""
        return [
            Confusion(gt, ocr, times, self.examples.get(key, []))
            for key, times in most_frequent(self.tallies["confusions"], limit)
            for gt, _, ocr in [key.partition(SEPARATOR)]
        ]

    def count(self, tallies: Tallies, lines: Moments) -> None:
        for name, tally in tallies.items():
            self.tallies[name].update(tally)
        self.lines = self.lines.merged(lines)

    def forget_details(self) -> None:
        """For when only some of the pages have them."""
        self.tallies = defaultdict(Counter, confusions=self.tallies["confusions"])
        self.lines = Moments()

    def note_examples(self, page_id: str, pieces: list[str]) -> None:
        confusions = self.tallies["confusions"]
        truth = "".join(compress(pieces, cycle((True, True, False))))
        end = 0
        for match, gt, ocr in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
            start = end + len(match)
            end = start + len(gt)
            key = f"{gt}{SEPARATOR}{ocr}"
            examples = self.examples.get(key)
            if examples is None:
                if confusions[key] < (1 if len(self.examples) < CONFUSIONS_WITH_EARLY_EXAMPLES else EXAMPLES):
                    continue
                examples = self.examples[key] = []
            if len(examples) < EXAMPLES:
                examples.append(Example(page_id, truth[max(0, start - CONTEXT) : start], truth[end : end + CONTEXT]))


@dataclass
class Result:
    """All systems have the same pages in the same order."""

    signature: str
    systems: list[SystemResult]
    details: str = ""  # the settings of the costly measures; empty if these were not taken
    failed: dict[str, str] = field(default_factory=dict)  # why a page is in no total
    about: dict[str, str] = field(default_factory=dict)  # how the OCR was made
    comparisons: list[Comparison] = field(default_factory=list)
    answers: dict[str, Any] = field(default_factory=dict, repr=False)  # leaderboard, groups, thirds

    @property
    def pages(self) -> list[PageResult]:
        """As the first system has them."""
        return self.systems[0].pages if self.systems else []

    @property
    def unit(self) -> str:
        return "codepoint" if "|unit:codepoint" in self.signature else "grapheme"

    def add(self, page: ScoredPage) -> None:
        for system, score in zip(self.systems, page.scores, strict=True):
            system.pages.append(PageResult(page.id, score.characters, score.words, page.labels))
            system.count(score.tallies, score.lines)
            if score.missing:
                system.missing.append(page.id)
        if page.view:
            for system, pieces in zip(self.systems, page.view.pieces, strict=True):
                system.note_examples(page.id, pieces)


def most_frequent(tally: Mapping[str, int], limit: int) -> list[tuple[str, int]]:
    """Ties go by key, so that the order in which pages were counted does not show."""
    fewest = min(sorted(tally.values())[-limit:], default=0)
    frequent = [(key, times) for key, times in tally.items() if times >= fewest]
    return nsmallest(limit, frequent, key=lambda item: (-item[1], item[0]))
