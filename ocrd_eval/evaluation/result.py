"""The typed result of a comparison. It grows page by page, and the JSON has the same shape."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from heapq import nsmallest
from itertools import compress, cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ocrd_eval.evaluation.alignment import SEPARATOR
from ocrd_eval.evaluation.counts import Counts, Moments
from ocrd_eval.evaluation.page_counts import NO_COUNTS, PageCounts
from ocrd_eval.evaluation.tallies import Tallies

if TYPE_CHECKING:
    from ocrd_eval.evaluation.measures import Measures
    from ocrd_eval.evaluation.standings import Group, Grouping, Rank, Resampled

Labels = Mapping[str, str]  # the groups of a page: its folder, book, language ...
Interval = tuple[float, float]
Row = dict[str, str | int | float | None]  # by column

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
    counts: PageCounts = NO_COUNTS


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
    interval: Interval | None
    p: float  # corrected for the number of pairs
    uncorrected_p: float


class Gate(NamedTuple):
    """How one system fares against a condition."""

    name: str  # max-cer or baseline
    system: str
    passed: bool
    message: str
    pages: list[str]  # those above the limit, or those that were lost or got worse; the worst first


class Score(NamedTuple):
    """What one system made of one page."""

    characters: Counts
    words: Counts
    confusions: list[str]
    missing: bool = False
    details: Tallies | None = None
    lines: Moments = Moments()
    counts: PageCounts = NO_COUNTS


class LineMatch(NamedTuple):
    """True lines with the OCR's lines that lie on them."""

    kind: str  # matched, moved, merged, split, missed or spurious
    truth: list[int]  # indexes of the view's lines
    outlines: list[str]  # of the OCR's lines, on the truth's page
    pieces: list[str]  # of the alignment of these lines alone


class PageView(NamedTuple):
    """What a report needs to show a page."""

    lines: list[tuple[str, str]]  # each line's true text with its line end, and the id under which it has an image
    pieces: list[list[str]]  # of each system's alignment
    source: str = ""  # the file that has those ids, or names the image
    image_folder: str = ""
    causes: Sequence[dict[str, int]] = ()  # of each system's errors
    matches: Sequence[list[LineMatch]] = ()  # of each system, in the truth's order; none without coordinates


class ScoredPage(NamedTuple):
    id: str
    labels: Labels
    scores: list[Score]
    view: PageView | None = None


@dataclass
class SystemResult:
    name: str
    pages: list[PageResult] = field(default_factory=list, repr=False)
    missing: list[str] = field(default_factory=list)  # pages without OCR, counted as wholly deleted
    unpaired: list[str] = field(default_factory=list)  # pages without ground truth, not scored
    tallies: Tallies = field(default_factory=Tallies, repr=False)
    lines: Moments = field(default=Moments(), repr=False)  # of the lines' character error rates
    examples: dict[str, list[Example]] = field(default_factory=dict, repr=False)
    measures: Measures | None = field(default=None, repr=False)  # only with details

    @property
    def total(self) -> Total:
        return Total(Counts.sum(page.characters for page in self.pages), Counts.sum(page.words for page in self.pages))

    @property
    def counts(self) -> PageCounts:
        """The sums over the pages."""
        return PageCounts.sum(page.counts for page in self.pages)

    def confusions(self, limit: int = 100) -> list[Confusion]:
        """The most frequent ones first."""
        return [
            Confusion(gt, ocr, times, self.examples.get(key, []))
            for key, times in most_frequent(self.tallies.confusions, limit)
            for gt, _, ocr in [key.partition(SEPARATOR)]
        ]

    def count(self, tallies: Tallies, lines: Moments) -> None:
        self.tallies.add(tallies)
        self.lines = self.lines.merged(lines)

    def forget_details(self) -> None:
        """For when only some of the pages have them."""
        self.tallies = Tallies(confusions=self.tallies.confusions)
        self.lines = Moments()
        self.pages = [
            page._replace(counts=page.counts.without_details()) if any(page.counts) else page for page in self.pages
        ]

    def note_examples(self, page_id: str, pieces: list[str]) -> None:
        confusions = self.tallies.confusions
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
    unit: str = "grapheme"  # what counts as a character
    comparisons: list[Comparison] = field(default_factory=list)
    # These four need several systems, details or groups.
    leaderboard: list[Rank] = field(default_factory=list)
    resampled: Resampled | None = None
    groups: dict[str, Grouping] = field(default_factory=dict, repr=False)  # by label
    thirds: list[Group] = field(default_factory=list, repr=False)
    attachments: dict[str, Any] = field(default_factory=dict, repr=False)  # saved with it, such as run's estimate
    gates: list[Gate] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        """Whether it meets `max_cer` and `baseline`, if they were given."""
        return all(gate.passed for gate in self.gates)

    @property
    def pages(self) -> list[PageResult]:
        """As the first system has them."""
        return self.systems[0].pages if self.systems else []

    def add(self, page: ScoredPage) -> None:
        for system, score in zip(self.systems, page.scores, strict=True):
            system.pages.append(PageResult(page.id, score.characters, score.words, page.labels, score.counts))
            if score.confusions:
                system.tallies.confusions.update(score.confusions)
            if score.details:
                system.count(score.details, score.lines)
            if score.missing:
                system.missing.append(page.id)
        if page.view:
            for system, pieces in zip(self.systems, page.view.pieces, strict=True):
                system.note_examples(page.id, pieces)

    def save(self, path: str | Path) -> None:
        """Write the JSON of `compare --json`. A file that is there already is replaced only if it is a result."""
        from ocrd_eval.evaluation.saving import save_result

        save_result(self, Path(path))

    @staticmethod
    def load(path: str | Path) -> Result:
        """A result that `save`, a command or a processor wrote."""
        from ocrd_eval.evaluation.loading import load_result

        return load_result(Path(path))

    def rows(self) -> list[Row]:
        """A dict for each system and page, with the columns of `compare --csv`, as pandas takes them."""
        from ocrd_eval.evaluation.rows import rows_of

        return list(rows_of(self))

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        from ocrd_eval.evaluation.rows import notebook_view

        return notebook_view(self)


def most_frequent(tally: Mapping[str, int], limit: int) -> list[tuple[str, int]]:
    """Ties go by key, so that the order in which pages were counted does not show."""
    fewest = min(sorted(tally.values())[-limit:], default=0)
    frequent = [(key, times) for key, times in tally.items() if times >= fewest]
    return nsmallest(limit, frequent, key=lambda item: (-item[1], item[0]))
