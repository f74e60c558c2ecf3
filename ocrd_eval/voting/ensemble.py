"""Several models reading the same lines, and voting."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import cv2
import numpy as np

from ocrd_eval.align import decode
from ocrd_eval.document import Line, Page
from ocrd_eval.engines.base import Engine, Symbol
from ocrd_eval.engines.calamari.language import LanguageModel, built_in_table, folded
from ocrd_eval.engines.page import transcribe
from ocrd_eval.engines.words import fill_line
from ocrd_eval.imaging.lines import Cut, LineView, cut_page
from ocrd_eval.imaging.view import MAX_SIDE, View
from ocrd_eval.voting.ballot import Ballot, Entry
from ocrd_eval.voting.context import Language
from ocrd_eval.voting.conventions import LINE_END
from ocrd_eval.voting.election import Election
from ocrd_eval.voting.table import VoteTable
from ocrd_eval.voting.weights import Weights, default_weights

# Where `print` reads with little doubt, it makes half the errors of other models, which would outvote it too often.
PRINT_WEIGHT, LITTLE_DOUBT = 0.8, 0.04  # a logarithm; the mean chance that a character is wrong


class Variant(NamedTuple):
    """A change to a line image that is too small to alter the text, and large enough to alter the errors."""

    stretch: float = 1
    slant: float = 0  # positive values set italics upright
    margin: float = 0  # added above and below, as a share of the height
    weight: float = 1  # above 1, strokes get bolder

    def of(self, image: np.ndarray) -> np.ndarray:
        height, width = image.shape
        if self == PLAIN or width * self.stretch + height >= MAX_SIDE:
            return image
        levels = np.rint(255 * np.linspace(0, 1, 256) ** self.weight).astype(np.uint8)
        transform = np.array(
            [[self.stretch, self.slant, max(0, -self.slant * height)], [0, 1, self.margin * height]], float
        )
        size = round(width * self.stretch + abs(self.slant) * height), round(height * (1 + 2 * self.margin))
        return cv2.warpAffine(cv2.LUT(image, levels), transform, size, borderMode=cv2.BORDER_REPLICATE)

    def unwarped(self, x: float, height: int) -> float:
        return (x - abs(self.slant) * height / 2) / self.stretch


PLAIN = Variant()
VARIANTS = (
    PLAIN,
    Variant(stretch=1.12, slant=0.15),
    Variant(stretch=1.1, margin=0.1, weight=2),
    Variant(stretch=0.95, slant=0.05, margin=-0.08),
    Variant(stretch=1.25, slant=-0.08, margin=-0.04),
)
# `print` and the models made from it size each line for themselves. Larger changes cost them more than a vote gains.
MILD_VARIANTS = (
    PLAIN,
    Variant(stretch=1.08),
    Variant(stretch=1.03, slant=0.08, margin=-0.03),
    Variant(stretch=1.05, slant=-0.06, margin=0.03),
    Variant(stretch=1.13, weight=1.5),
)


def variants_for(engine: Engine) -> Sequence[Variant]:
    return MILD_VARIANTS if _is_like_print(engine) else VARIANTS


def language_for(engines: Sequence[Engine]) -> Language | None:
    """The language model of `print` judges between the voters, if `print` is among them and may use it."""
    if not any(_is_like_print(engine) and engine.provenance.get("dictionaries") != "false" for engine in engines):
        return None
    model = LanguageModel(built_in_table())
    return lambda before, text: model.gain(folded(before), folded(text))


def _is_like_print(engine: Engine) -> bool:
    return engine.provenance["engine"] == "calamari" and engine.cut is Cut.CLEAN


@dataclass(frozen=True)
class Voter:
    """One model's reading of one variant of every line."""

    variant: Variant
    views: list[LineView]
    symbols: list[list[Symbol]]

    def ballot(self, name: str) -> Ballot:
        """Each line has its number for an outline, so all voters' lines pair whatever their real outlines are."""
        entries = [
            Entry("".join([symbol.text for symbol in symbols]), symbols, Line(points=f"{number},0"))
            for number, symbols in enumerate(self.symbols)
        ]
        return Ballot(entries, name)


@dataclass(frozen=True)
class Ensemble:
    engines: Sequence[Engine]
    accurate: bool = False  # each engine also reads variants of each line

    @property
    def provenance(self) -> dict[str, str]:
        values: dict[str, list[str]] = {}
        for key, value in (item for engine in self.engines for item in engine.provenance.items()):
            values.setdefault(key, []).append(value)
        joined = {key: " & ".join(dict.fromkeys(own)) for key, own in values.items()}
        return joined | {"voters": str(len(self.engines) * (len(VARIANTS) if self.accurate else 1))}

    def recognize(self, page: Page, view: View, level: str) -> Page:
        return transcribe(page, view, lambda segmented: self._fill(segmented, view, level), level)

    def read(self, page: Page, view: View) -> Iterator[Voter]:
        cuts = {cut: [line for _, line in cut_page(page, view, cut)] for cut in {each.cut for each in self.engines}}
        for engine in self.engines:
            views = cuts[engine.cut]
            suited = engine.suited_to([line.image for line in views])
            for variant in variants_for(engine) if self.accurate else [PLAIN]:
                yield Voter(variant, views, [suited.read(variant.of(v.image)) if v.image.size else [] for v in views])

    def _weights(self, ballots: list[Ballot]) -> Weights:
        like_print = np.repeat([*map(_is_like_print, self.engines)], len(ballots) // len(self.engines))
        strong = [] if like_print.all() else compress(ballots, like_print)
        voters = {ballot.name: PRINT_WEIGHT for ballot in strong if (ballot.doubt or 1) < LITTLE_DOUBT}
        return replace(default_weights(), voters=voters)

    def _fill(self, page: Page, view: View, level: str) -> None:
        """Give every line of the page the text that wins."""
        readers = list(self.read(page, view))
        ballots = [reader.ballot(str(number)) for number, reader in enumerate(readers)]
        election = Election(VoteTable(ballots), self._weights(ballots), language_for(self.engines))
        readers = [readers[int(name)] for name in election.names]
        ends = (np.flatnonzero(election.verdict.codes == LINE_END) + 1).tolist()
        spans = iter(zip([0, *ends], ends, strict=False))
        for number, (line, row) in enumerate(zip(page.lines, election.table.rows, strict=True)):
            voter = min(row.spans, key=lambda voter: readers[voter].variant != PLAIN, default=0)
            start, end = next(spans) if row.spans else (0, 1)
            line_view = readers[voter].views[number]
            symbols = _symbols(election, voter, readers[voter].variant, len(line_view.image), slice(start, end - 1))
            fill_line(line, symbols, line_view, level)


def _symbols(election: Election, voter: int, variant: Variant, height: int, span: slice) -> list[Symbol]:
    """The winners of a line, where this voter saw them, or else between their neighbours."""
    table, verdict = election.table, election.verdict
    columns, ballot = verdict.columns[span], table.ballots[voter]
    if not len(columns):
        return []
    row = table.columns_of(table.row_of[columns[0]])
    positions = table.positions[voter, row]
    seen = np.flatnonzero((positions >= 0) & (ballot.token_at[positions] >= 0))
    symbols = [ballot.tokens[index] for index in ballot.token_at[positions[seen]].tolist()]
    middles = [variant.unwarped((each.left + each.right) / 2, height) for each in symbols if isinstance(each, Symbol)]
    places = np.interp(columns, seen + row.start, middles) if middles else np.zeros(len(columns))
    return [
        Symbol(decode(sign), x, x, confidence)
        for sign, x, confidence in zip(
            verdict.encoded[span], places.tolist(), election.confidences[span].tolist(), strict=True
        )
    ]
