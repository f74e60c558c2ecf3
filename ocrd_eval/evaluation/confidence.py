"""How well an engine's confidences point to its errors."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from ocrd_eval.document import Segment
from ocrd_eval.evaluation.alignment import Alignment
from ocrd_eval.evaluation.counts import share
from ocrd_eval.evaluation.placing import CHARACTERS, TOKENS, PlacedLine, Span, count_within, locate
from ocrd_eval.evaluation.result import Tallies
from ocrd_eval.normalization import Profile

LEVELS = ("glyph", "word", "line")
STEPS = 1000  # confidences are counted to three decimals
CURVE_POINTS = 200  # at most
EFFORTS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)


def count_confidences(aligned: Alignment, lines: Sequence[PlacedLine], profile: Profile) -> Tallies:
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
    tallies: dict[str, Any] = {"confidence_errors": dict.fromkeys(placed, len(positions))}
    for level, (segments, spans) in placed.items():
        reach = level != "glyph"  # a word or line also answers for the blank after it
        tallies[f"{level}_confidences"] = [
            # Nobody who checks a word sees that whole lines are missing next to it, so its errors are capped.
            f"{round(min(max(segment.confidence, 0), 1) * STEPS)} "
            f"{min(count_within(positions, start, end + reach), end - start + 1)}"
            for segment, (start, end) in zip(segments, spans, strict=True)
            if segment.confidence is not None and end > start
        ]
    return tallies


class _Step(NamedTuple):
    confidence: float
    segments: int
    wrong: int
    errors: int

    @property
    def correct(self) -> int:
        return self.segments - self.wrong

    def followed_by(self, step: "_Step") -> "_Step":
        return _Step(step.confidence, self.segments + step.segments, self.wrong + step.wrong, self.errors + step.errors)


def confidence_measures(tally: Mapping[str, int], all_errors: int) -> dict[str, Any]:
    """Curves for flagging the segments up to each confidence. A wrong segment is the positive case."""
    steps = _steps(tally)
    flagged = list(accumulate(steps, _Step.followed_by, initial=_Step(0.0, 0, 0, 0)))
    _, segments, wrong, _ = flagged[-1]
    pairs = list(pairwise(flagged))
    area = sum((b.correct - a.correct) * (a.wrong + b.wrong) / 2 for a, b in pairs)
    bins = _calibration(steps)
    return {
        "segments": segments,
        "wrong": wrong,
        "roc_area": share(area, wrong * (segments - wrong)),
        "average_precision": share(sum((b.wrong - a.wrong) * b.wrong / b.segments for a, b in pairs), wrong),
        "calibration_error": sum(each["segments"] * abs(each["confidence"] - each["correct"]) for each in bins)
        / segments,
        "calibration": bins,
        "proofreading": [_caught(pairs, effort, all_errors) for effort in EFFORTS],
        "curve": [
            {
                "threshold": step.confidence,
                "flagged": step.segments / segments,
                "errors_caught": share(step.errors, all_errors),
                "recall": share(step.wrong, wrong),
                "precision": step.wrong / step.segments,
                "false_positive_rate": share(step.correct, segments - wrong),
            }
            for before, step in pairs
            if before.segments * CURVE_POINTS // segments < step.segments * CURVE_POINTS // segments
        ],
    }


def _steps(tally: Mapping[str, int]) -> list[_Step]:
    steps: dict[int, _Step] = {}
    for key, times in tally.items():
        thousandths, errors = map(int, key.split())
        step = _Step(thousandths / STEPS, times, times * (errors > 0), times * errors)
        steps[thousandths] = steps[thousandths].followed_by(step) if thousandths in steps else step
    return sorted(steps.values())


def _calibration(steps: list[_Step]) -> list[dict[str, float]]:
    tenths: dict[int, list[_Step]] = {}
    for step in steps:
        tenths.setdefault(min(9, int(step.confidence * 10)), []).append(step)
    return [
        {
            "confidence": sum(step.confidence * step.segments for step in members) / segments,
            "correct": 1 - sum(step.wrong for step in members) / segments,
            "segments": segments,
        }
        for members in tenths.values()
        for segments in [sum(step.segments for step in members)]
    ]


def _caught(pairs: list[tuple[_Step, _Step]], effort: float, all_errors: int) -> dict[str, float | None]:
    """Segments of equal confidence are read in no special order, so the errors among them come evenly."""
    read = effort * pairs[-1][1].segments
    before, step = next(pair for pair in pairs if pair[1].segments >= read)
    partly = (step.errors - before.errors) * (read - before.segments) / (step.segments - before.segments)
    caught = before.errors + partly
    return {
        "proofread": effort,
        "threshold": step.confidence,
        "errors_caught": share(caught, all_errors),
    }
