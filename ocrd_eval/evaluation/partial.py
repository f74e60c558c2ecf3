"""Truth that covers only some lines or regions of its page: finding what the OCR has in those places."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from rapidfuzz import fuzz

from ocrd_eval.align import distance
from ocrd_eval.document import Line, Page, Region, Word
from ocrd_eval.evaluation.geometry import scaled_points
from ocrd_eval.evaluation.order import match_whole_lines
from ocrd_eval.formats import TextLine
from ocrd_eval.formats.proofread import Proofs, line_pairs
from ocrd_eval.normalization import Profile, load_profile

# Similarities in percent
WITHIN_TEXT = 65  # of a line and the best window of the page; by chance that reaches about 55
BESIDE_NEIGHBOUR = 45  # of a line and the one next to where its neighbour was found
SHORTEST_SOUGHT = 12  # characters; a shorter line would be found within any text, unless it must match exactly
LINE_REST = 0.2  # of a found stretch: if no more of the OCR's line is left beside it, that is part of the reading
WIDEST_SHIFT = 40  # characters by which the ends of a window are moved

_TAKEN = "\0"


def covered_ocr(
    gt_page: Page, gt: Sequence[TextLine], ocr_page: Page, ocr: Sequence[TextLine], profile: Profile
) -> tuple[list[TextLine], Page]:
    """In the truth's order, with the page that their outlines refer to. They are found by place, or else by text."""
    if all((line.line or line.region).points for line in gt) and all(line.line and line.line.points for line in ocr):
        return _by_place(gt_page, gt, [_on_page(line, ocr_page, gt_page) for line in ocr]), gt_page
    return _by_text(gt, ocr, profile), ocr_page


def _on_page(read: TextLine, page: Page, target: Page) -> TextLine:
    assert read.line
    words: list[Word] = [replace(word, points=scaled_points(word.points, page, target)) for word in read.line.words]
    points = scaled_points(read.line.points, page, target)
    return read._replace(line=replace(read.line, text=read.text, points=points, words=words))


def _by_place(gt_page: Page, gt: Sequence[TextLine], ocr: list[TextLine]) -> list[TextLine]:
    """Where a proofreader has said that there is no line, whatever the OCR has counts as inserted."""
    removed = [Line(points=zone.points) for zone in gt_page.zones if zone.kind == "Noise" and gt_page.partial]
    lines = Page([Region(lines=[read.line for read in ocr if read.line])])
    pairs = iter(line_pairs(lines, Proofs([truth.line for truth in gt if truth.line], removed)))
    found: list[TextLine] = []
    done = set()
    for truth in gt:
        if truth.line:
            reading = next(pairs).reading
            found.append(TextLine(reading.text, truth.region, reading))
        elif id(truth.region) not in done:  # a region with text of its own, and no lines
            from ocrd_eval.evaluation.regions import ocr_inside

            done.add(id(truth.region))
            found += ocr_inside([(truth.region, True)], gt_page, gt_page, ocr)
    found += [TextLine(pair.reading.text, Region(), pair.reading) for pair in pairs]
    return [read for read in found if read.text.strip()]


def _by_text(gt: Sequence[TextLine], ocr: Sequence[TextLine], profile: Profile) -> list[TextLine]:
    spelled = load_profile("ocrd-level1")  # so that a line is found whatever its conventions
    truths, reads = ([spelled.apply(profile.apply(line.text)) for line in side] for side in (gt, ocr))
    free = dict(enumerate(reads))
    places = match_whole_lines(truths, free)
    for index in [*range(len(gt)), *reversed(range(len(gt)))]:
        beside = [places[index + step] - step for step in (-1, 1) if index + step in places and index not in places]
        for place in beside:
            if index not in places and place in free and _is_reading(truths[index], free[place]):
                places[index] = place
                del free[place]
    found = {index: [ocr[place]] for index, place in places.items()}
    texts = [" ".join(line.text.split()) for line in ocr]
    page = "\n".join(text if place in free else _TAKEN * len(text) for place, text in enumerate(texts))
    starts = [0, *accumulate(len(text) + 1 for text in texts)]
    whole = {starts[place]: line for place, line in enumerate(ocr)}
    for index in sorted(set(range(len(gt))) - found.keys(), key=lambda index: (-len(truths[index]), index)):
        start, end = _stretch(" ".join(gt[index].text.split()), page)
        for text in page[start:end].replace(_TAKEN, "").split("\n") if end else ():
            line = whole.get(start)
            found.setdefault(index, []).append(line if line and line.text == text else TextLine(text, Region(), None))
            page = page[:start] + _TAKEN * len(text) + page[start + len(text) :]
            start += len(text) + 1
    return [line for index in sorted(found) for line in found[index] if line.text.strip()]


def _is_reading(truth: str, read: str) -> bool:
    return len(read) < 2 * len(truth) and fuzz.ratio(truth, read) >= BESIDE_NEIGHBOUR


def _stretch(truth: str, page: str) -> tuple[int, int]:
    """Where a line stands within running text, or a paragraph among lines. Empty if nothing is like it."""
    flowing = page.replace("\n", " ")
    least = WITHIN_TEXT if len(truth) >= SHORTEST_SOUGHT else 100
    window = fuzz.partial_ratio_alignment(truth, flowing, score_cutoff=least)
    if not window:
        return 0, 0
    start, end, shift = window.dest_start, window.dest_end, min(WIDEST_SHIFT, len(truth) // 4 + 1)

    def cost(start: int, end: int) -> tuple[int, int]:  # of equals the longer, which keeps a misread first letter
        return distance(truth, flowing[start:end]), start - end

    start = min(range(max(0, start - shift), min(end, start + shift + 1)), key=lambda at: cost(at, end), default=start)
    end = min(range(max(start, end - shift), min(len(page), end + shift) + 1), key=lambda at: cost(start, at))
    line_start, line_end = page.rfind("\n", 0, start + 1) + 1, (page + "\n").find("\n", max(start, end - 1))
    fills_lines = max(0, start - line_start) + max(0, line_end - end) <= min(LINE_REST * (end - start), SHORTEST_SOUGHT)
    return (line_start, line_end) if fills_lines else (start, end)
