"""Scoring one page with its lines, regions and confidences."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ocrd_eval.align import decode
from ocrd_eval.document import Outlines, Page
from ocrd_eval.evaluation.alignment import SEPARATOR, Alignment, Text
from ocrd_eval.evaluation.causes import PlacedPage, count_causes, line_matches, link_lines
from ocrd_eval.evaluation.characters import count_characters
from ocrd_eval.evaluation.confidence import count_confidences
from ocrd_eval.evaluation.conventions import count_conventions
from ocrd_eval.evaluation.counts import Moments
from ocrd_eval.evaluation.detection import count_layout, has_layout
from ocrd_eval.evaluation.failures import count_failures
from ocrd_eval.evaluation.order import errors_in_any_order
from ocrd_eval.evaluation.page_counts import PageCounts, PartialCounts
from ocrd_eval.evaluation.placing import PlacedLine, count_within, line_spans, place_lines
from ocrd_eval.evaluation.result import LineMatch, PageView, Score, ScoredPage
from ocrd_eval.evaluation.scoring import Settings, labels_of, plain_score, truth_counts
from ocrd_eval.evaluation.tables import count_tables
from ocrd_eval.evaluation.tallies import Tallies
from ocrd_eval.evaluation.words import count_words
from ocrd_eval.formats import MARKUP_SUFFIXES, TextLine, text_lines
from ocrd_eval.inputs.pairing import PagePair, Source


def score_with_layout(pair: PagePair, settings: Settings) -> ScoredPage:
    profile = settings.profile
    outlines: Outlines = "all" if settings.regions else "lines"
    gt_page = pair.gt.page(settings.gt_level, settings.encoding, outlines=outlines)
    is_partial = settings.partial or gt_page.partial
    all_lines = text_lines(gt_page, settings.gt_level)
    gt_lines = [line for line in all_lines if not settings.regions or line.region.kind in settings.regions]
    gt, of_truth = _text(gt_lines, settings), truth_counts(gt_page)
    scores: list[Score] = []
    truth, view = None, None
    for source in pair.ocr:
        page = _ocr_page(source, settings, "all" if is_partial else outlines)
        lines = whole = text_lines(page, settings.ocr_level)
        if is_partial:
            from ocrd_eval.evaluation.partial import covered_ocr

            lines, frame = covered_ocr(gt_page, gt_lines, page, lines, profile)
            page = replace(page, width=frame.width, height=frame.height)
        elif settings.regions:
            from ocrd_eval.evaluation.regions import ocr_within

            lines = ocr_within(settings.regions, gt_page, all_lines, page, lines)
        aligned, counts = Alignment(gt, _text(lines, settings), profile), of_truth
        if is_partial:
            rest = len(_text(whole, settings).characters) - len(aligned.ocr.characters)
            counts = counts._replace(partial=PartialCounts(len(aligned.gt.characters), max(0, rest)))
        score = plain_score(aligned, not source, profile, counts)
        if settings.details:
            truth = truth or PlacedPage(gt_page, place_lines(gt_lines, aligned.gt.characters, profile))
            read = PlacedPage(page, place_lines(lines, aligned.ocr.characters, profile))
            tallies, moments, matches = _count_details(aligned, truth, read, settings)
            counts = _page_counts(score, aligned, gt_page, page, settings, tallies)
            score = score._replace(details=tallies, lines=moments, counts=counts)
            view = _with_system(view or _view(pair, truth.lines, aligned), aligned, tallies, matches)
        scores.append(score)
    return ScoredPage(pair.id, labels_of(os.path.dirname(pair.id), _language(gt_page, gt_lines)), scores, view)


def _ocr_page(source: Source | None, settings: Settings, outlines: Outlines) -> Page:
    if not source:
        return Page()
    has_words = source.path.lower().endswith(MARKUP_SUFFIXES)  # they bring confidences, which plain text lacks
    return source.page(settings.ocr_level, settings.encoding, has_words, outlines)


def _page_counts(
    score: Score, aligned: Alignment, gt: Page, ocr: Page, settings: Settings, tallies: Tallies
) -> PageCounts:
    counts, levels = score.counts, (settings.gt_level, settings.ocr_level)
    is_untranscribed = not aligned.gt.characters and any(region.points for region in gt.regions)
    if not is_untranscribed and not score.missing:
        counts = counts._replace(failures=count_failures(aligned, score.confusions, settings.profile, tallies))
    if tables := count_tables(gt, ocr, levels, settings.profile):
        counts = counts._replace(tables=tables if tables.true or not counts.partial else None)
    if not counts.partial and has_layout(gt) and (score.missing or has_layout(ocr)):
        lines, regions, order = count_layout(gt, ocr, tallies)
        counts = counts._replace(lines=lines, regions=regions, reading_order=order)
    return counts


def _text(lines: Sequence[TextLine], settings: Settings) -> Text:
    return Text(settings.profile.apply("\n".join([line.text for line in lines])), settings.profile)


def _count_details(
    aligned: Alignment, gt: PlacedPage, ocr: PlacedPage, settings: Settings
) -> tuple[Tallies, Moments, list[LineMatch]]:
    tallies = Tallies()
    line_errors = _errors_by_line(aligned, gt.lines)
    links = link_lines(gt, ocr)
    matches = line_matches(links, gt, ocr)
    count_characters(aligned, tallies)
    count_words(aligned, settings.stop_words, tallies)
    count_causes(aligned, links, ocr.lines, tallies)
    count_confidences(aligned, ocr.lines, settings.profile, tallies)
    count_conventions(aligned, settings.profile, tallies)
    _count_region_types(aligned, gt.lines, line_errors, tallies)
    in_any_order = errors_in_any_order(aligned, gt.lines, ocr.lines, line_errors)
    tallies.any_order.update({"pages_past_limit": 1} if in_any_order is None else {"errors": in_any_order})
    # A line is exact if the report shows no difference in it.
    exact = sum([len(match.truth) for match in matches if len(match.pieces) == 1]) if matches else line_errors.count(0)
    tallies.lines["exact"] = exact
    rates = [errors / len(line.characters) for errors, line in zip(line_errors, gt.lines, strict=True)]
    return tallies, Moments.of(rates), matches


def _errors_by_line(aligned: Alignment, lines: Sequence[PlacedLine]) -> list[int]:
    """An error between two lines counts for the first, so that the lines' errors add up to the page's."""
    positions = [edit[1] for edit in aligned.path.as_list()]
    return [count_within(positions, *span) for span in line_spans(lines, aligned.path.src_len + 1)] if lines else []


def _count_region_types(aligned: Alignment, lines: list[PlacedLine], line_errors: list[int], tallies: Tallies) -> None:
    characters: Counter[str] = Counter()
    errors: Counter[str] = Counter()
    for line, (start, end), count in zip(lines, line_spans(lines, aligned.path.src_len), line_errors, strict=False):
        characters[line.source.region.kind] += end - start
        errors[line.source.region.kind] += count
    tallies.regions.update([(errors[kind], size, kind) for kind, size in characters.items() if kind or len(errors) > 1])


def _language(page: Page, lines: Sequence[TextLine]) -> str:
    """That of most lines."""
    languages = Counter(line.region.language or page.language for line in lines)
    return max(languages, key=languages.__getitem__, default=page.language)


def _view(pair: PagePair, lines: list[PlacedLine], aligned: Alignment) -> PageView:
    characters = aligned.gt.characters
    texts = decode(SEPARATOR.join([characters[start:end] for start, end in line_spans(lines, len(characters))]))
    ids = [line.source.line.id if line.source.line else "" for line in lines] or [""]
    source = pair.gt.path if pair.gt.row is None else ""
    return PageView(list(zip(texts.split(SEPARATOR), ids, strict=True)), [], source, pair.gt.workspace)


def _with_system(view: PageView, aligned: Alignment, tallies: Tallies, matches: list[LineMatch]) -> PageView:
    return view._replace(
        pieces=[*view.pieces, aligned.pieces()],
        causes=[*view.causes, dict(tallies.causes)],
        matches=[*view.matches, matches],
    )
