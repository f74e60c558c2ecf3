"""From a system's summed counts to its measures."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ocrd_eval.evaluation.characters import CharacterMeasures, character_measures
from ocrd_eval.evaluation.confidence import LEVELS, ConfidenceMeasures, confidence_measures
from ocrd_eval.evaluation.conventions import ConventionMeasures, convention_measures
from ocrd_eval.evaluation.counts import Moments, Record, error_rate, share
from ocrd_eval.evaluation.detection import LayoutMeasures, layout_measures
from ocrd_eval.evaluation.failures import FailureMeasures, failure_measures
from ocrd_eval.evaluation.result import SystemResult
from ocrd_eval.evaluation.tables import TableMeasures, table_measures
from ocrd_eval.evaluation.words import WordMeasures, word_measures

DIGITS = 10  # of a mean; later ones depend on the order of merging


@dataclass(eq=False)
class RateSpread(Record):
    count: int
    mean: float | None
    standard_deviation: float | None


@dataclass(eq=False)
class LineMeasures(RateSpread):
    exact: int
    exact_share: float | None


@dataclass(eq=False)
class AnyOrder(Record):
    """Errors and rates are None if a page had too many lines to rearrange."""

    errors: int | None
    reference: int
    rate: float | None
    accuracy: float | None


@dataclass(eq=False)
class Causes(Record):
    recognition: int
    segmentation: int
    reading_order: int
    unknown: int


@dataclass(eq=False)
class LineMatches(Record):
    matched: int
    split: int
    merged: int
    missed: int
    spurious: int


@dataclass(eq=False)
class Measures(Record):
    pages: RateSpread
    lines: LineMeasures
    any_order: AnyOrder
    characters: CharacterMeasures
    words: WordMeasures
    conventions: ConventionMeasures
    causes: Causes
    line_matches: LineMatches
    confidence: dict[str, ConfidenceMeasures]  # by level
    # These are None where no page has them.
    failures: FailureMeasures | None = None
    tables: TableMeasures | None = None
    layout: LayoutMeasures | None = None


def measures_of(
    system: SystemResult, unit: str, classes: Mapping[str, str], alphabets: Mapping[str, Collection[str]]
) -> Measures:
    characters, tallies = system.total.characters, system.tallies
    exact, counts = tallies.lines["exact"], system.counts
    page_rates = [
        page.characters.errors / page.characters.reference for page in system.pages if page.characters.reference
    ]
    return Measures(
        pages=RateSpread(*_spread(Moments.of(page_rates))),
        lines=LineMeasures(*_spread(system.lines), exact, share(exact, system.lines.size)),
        any_order=_any_order(tallies.any_order, characters.reference),
        characters=character_measures(tallies, classes, alphabets),
        words=word_measures(system),
        conventions=convention_measures(tallies, characters.errors, unit),
        causes=Causes(*(tallies.causes[name] for name in Causes.__match_args__)),
        line_matches=LineMatches(*(tallies.line_matches[name] for name in LineMatches.__match_args__)),
        confidence={
            level: confidence_measures(tally, tallies.confidence_errors[level])
            for level in LEVELS
            if (tally := tallies[f"{level}_confidences"])
        },
        failures=failure_measures(system, counts.failures),
        tables=table_measures(counts.tables) if counts.tables else None,
        layout=layout_measures(counts, tallies),
    )


def _spread(moments: Moments) -> tuple[int, float | None, float | None]:
    deviation = moments.standard_deviation
    return moments.size, round(moments.mean, DIGITS) if moments.size else None, deviation and round(deviation, DIGITS)


def _any_order(counts: Mapping[str, int], reference: int) -> AnyOrder:
    if counts["pages_past_limit"]:
        return AnyOrder(None, reference, None, None)
    rate = error_rate(counts["errors"], reference)
    return AnyOrder(counts["errors"], reference, rate, None if rate is None else 1 - rate)
