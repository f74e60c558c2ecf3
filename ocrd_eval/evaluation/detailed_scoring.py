"""Scoring one page with its lines, regions and confidences."""

import os
from collections import Counter
from collections.abc import Sequence

from ocrd_eval.align import decode
from ocrd_eval.document import Outlines, Page
from ocrd_eval.evaluation.alignment import SEPARATOR, Alignment, Text
from ocrd_eval.evaluation.details import PageCase, Side, count_details, errors_by_line, line_moments
from ocrd_eval.evaluation.placing import line_spans, place_lines
from ocrd_eval.evaluation.regions import ocr_within
from ocrd_eval.evaluation.result import PageView, Score, ScoredPage
from ocrd_eval.evaluation.scoring import Settings, labels_of, plain_score
from ocrd_eval.formats import MARKUP_SUFFIXES, TextLine, text_lines
from ocrd_eval.inputs.pairing import PagePair


def score_with_layout(pair: PagePair, settings: Settings) -> ScoredPage:
    profile = settings.profile
    outlines: Outlines = "all" if settings.regions else "lines"
    gt_page = pair.gt.page(settings.gt_level, settings.encoding, outlines=outlines)
    all_lines = text_lines(gt_page, settings.gt_level)
    gt_lines = [line for line in all_lines if not settings.regions or line.region.kind in settings.regions]
    gt = _text(gt_lines, settings)
    scores: list[Score] = []
    cases: list[PageCase] = []
    for source in pair.ocr:
        # Words bring confidences, which plain text lacks.
        has_words = source is not None and source.path.lower().endswith(MARKUP_SUFFIXES)
        page = source.page(settings.ocr_level, settings.encoding, has_words, outlines) if source else Page()
        lines = text_lines(page, settings.ocr_level)
        if settings.regions:
            lines = ocr_within(settings.regions, gt_page, all_lines, page, lines)
        aligned = Alignment(gt, _text(lines, settings), profile)
        scores.append(plain_score(aligned, missing=not source))
        if settings.details:
            truth = cases[0].gt if cases else Side(gt_page, place_lines(gt_lines, aligned.gt.characters, profile))
            read = Side(page, place_lines(lines, aligned.ocr.characters, profile))
            cases.append(
                PageCase(truth, read, aligned, errors_by_line(aligned, truth.lines), profile, settings.stop_words)
            )
            scores[-1] = _with_details(scores[-1], cases[-1])
    labels = labels_of(os.path.dirname(pair.id), _language(gt_page, gt_lines))
    return ScoredPage(pair.id, labels, scores, _view(pair, cases) if cases else None)


def _text(lines: Sequence[TextLine], settings: Settings) -> Text:
    return Text(settings.profile.apply("\n".join([line.text for line in lines])), settings.profile)


def _with_details(score: Score, case: PageCase) -> Score:
    return score._replace(tallies={**score.tallies, **count_details(case)}, lines=line_moments(case))


def _language(page: Page, lines: Sequence[TextLine]) -> str:
    """That of most lines."""
    languages = Counter(line.region.language or page.language for line in lines)
    return max(languages, key=languages.__getitem__, default=page.language)


def _view(pair: PagePair, cases: list[PageCase]) -> PageView:
    lines, characters = cases[0].gt.lines, cases[0].aligned.gt.characters
    texts = decode(SEPARATOR.join([characters[start:end] for start, end in line_spans(lines, len(characters))]))
    ids = [line.source.line.id if line.source.line else "" for line in lines] or [""]
    pieces = [case.aligned.pieces() for case in cases]
    source = pair.gt.path if pair.gt.row is None else ""
    return PageView(list(zip(texts.split(SEPARATOR), ids, strict=True)), pieces, source, pair.gt.workspace)
