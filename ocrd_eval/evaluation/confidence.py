"""How well an engine's confidences point to its errors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from ocrd_eval.document import Segment
from ocrd_eval.evaluation.alignment import Alignment
from ocrd_eval.evaluation.counts import Record, share
from ocrd_eval.evaluation.placing import CHARACTERS, TOKENS, PlacedLine, Span, count_within, locate
from ocrd_eval.evaluation.tallies import Tallies
from ocrd_eval.normalization import Profile

LEVELS = ("glyph", "word", "line")
STEPS = 1000  # confidences are counted to three decimals
CURVE_POINTS = 200  # at most
CALIBRATION_BINS = 10
EFFORTS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)


@dataclass(eq=False)
class CalibrationBin(Record):
    confidence: float
    correct: float
    segments: int


@dataclass(eq=False)
class ProofreadingYield(Record):
    proofread: float  # the share of the segments, least confident first
    threshold: float
    errors_caught: float | None


@dataclass(eq=False)
class FlaggingPoint(Record):
    """What flagging all segments up to a confidence does. A wrong segment is the positive case."""

    threshold: float
    flagged: float
    errors_caught: float | None
    recall: float | None
    precision: float
    false_positive_rate: float | None


@dataclass(eq=False)
class ConfidenceMeasures(Record):
    segments: int
    wrong: int
    roc_area: float | None
    average_precision: float | None
    calibration_error: float
    calibration: list[CalibrationBin]
    proofreading: list[ProofreadingYield]
    curve: list[FlaggingPoint]


def count_confidences(aligned: Alignment, lines: Sequence[PlacedLine], profile: Profile, tallies: Tallies) -> None:
    """For each level that has confidences, how many segments have each confidence and number of errors."""
    sources = [(placed, placed.source.line) for placed in lines if placed.source.line]
    words = [word for _, line in sources for word in line.words if word.text.strip()]
    glyphs = [glyph for word in words for glyph in word.glyphs if glyph.text.strip()]
    placed: dict[str, tuple[Sequence[Segment], list[Span]]] = {}
    if any(line.confidence is not None for _, line in sources):
        placed["line"] = [line for _, line in sources], [(each.start, each.end) for each, _ in sources]
    for level, parts, shape in (("word", words, TOKENS), ("glyph", glyphs, CHARACTERS)):
        if any(part.confidence is not None for part in parts):
            placed[level] = parts, locate([part.text for part in parts], aligned.ocr.characters, shape, profile)
    positions = [edit[2] for edit in aligned.path.as_list()] if placed else []
    for level, (segments, spans) in placed.items():
        reach = level != "glyph"  # a word or line also answers for the blank after it
        tallies.confidence_errors[level] += len(positions)
        tallies[f"{level}_confidences"].update(
            [
                # Nobody who checks a word sees that whole lines are missing next to it, so its errors are capped.
                (
                    round(min(max(segment.confidence, 0), 1) * STEPS),
                    min(count_within(positions, start, end + reach), end - start + 1),
                )
                for segment, (start, end) in zip(segments, spans, strict=True)
                if segment.confidence is not None and end > start
            ]
        )


class _Flagged(NamedTuple):
    confidence: float
    segments: int
    wrong: int
    errors: int

    @property
    def correct(self) -> int:
        return self.segments - self.wrong

    def followed_by(self, step: "_Flagged") -> "_Flagged":
        return _Flagged(
            step.confidence, self.segments + step.segments, self.wrong + step.wrong, self.errors + step.errors
        )


def confidence_measures(tally: Mapping[tuple[int, int], int], all_errors: int) -> ConfidenceMeasures:
    steps = _steps(tally)
    flagged = list(accumulate(steps, _Flagged.followed_by, initial=_Flagged(0.0, 0, 0, 0)))
    _, segments, wrong, _ = flagged[-1]
    pairs = list(pairwise(flagged))
    area = sum((b.correct - a.correct) * (a.wrong + b.wrong) / 2 for a, b in pairs)
    bins = _calibration(steps)
    return ConfidenceMeasures(
        segments=segments,
        wrong=wrong,
        roc_area=share(area, wrong * (segments - wrong)),
        average_precision=share(sum((b.wrong - a.wrong) * b.wrong / b.segments for a, b in pairs), wrong),
        calibration_error=sum(each.segments * abs(each.confidence - each.correct) for each in bins) / segments,
        calibration=bins,
        proofreading=[_caught(pairs, effort, all_errors) for effort in EFFORTS],
        curve=[
            FlaggingPoint(
                threshold=step.confidence,
                flagged=step.segments / segments,
                errors_caught=share(step.errors, all_errors),
                recall=share(step.wrong, wrong),
                precision=step.wrong / step.segments,
                false_positive_rate=share(step.correct, segments - wrong),
            )
            for before, step in pairs
            if before.segments * CURVE_POINTS // segments < step.segments * CURVE_POINTS // segments
        ],
    )


def _steps(tally: Mapping[tuple[int, int], int]) -> list[_Flagged]:
    steps: dict[int, _Flagged] = {}
    for (thousandths, errors), times in tally.items():
        step = _Flagged(thousandths / STEPS, times, times * (errors > 0), times * errors)
        steps[thousandths] = steps[thousandths].followed_by(step) if thousandths in steps else step
    return sorted(steps.values())


def _calibration(steps: list[_Flagged]) -> list[CalibrationBin]:
    bins: dict[int, list[_Flagged]] = {}
    for step in steps:
        bins.setdefault(min(CALIBRATION_BINS - 1, int(step.confidence * CALIBRATION_BINS)), []).append(step)
    return [
        CalibrationBin(
            confidence=sum(step.confidence * step.segments for step in members) / segments,
            correct=1 - sum(step.wrong for step in members) / segments,
            segments=segments,
        )
        for members in bins.values()
        for segments in [sum(step.segments for step in members)]
    ]


def _caught(pairs: list[tuple[_Flagged, _Flagged]], effort: float, all_errors: int) -> ProofreadingYield:
    """Segments of equal confidence are read in no special order, so the errors among them come evenly."""
    read = effort * pairs[-1][1].segments
    before, step = next(pair for pair in pairs if pair[1].segments >= read)
    partly = (step.errors - before.errors) * (read - before.segments) / (step.segments - before.segments)
    return ProofreadingYield(effort, step.confidence, share(before.errors + partly, all_errors))
