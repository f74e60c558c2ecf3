"""From pages with ground truth to a corrector."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ocrd_eval.align import distance, edit_path
from ocrd_eval.correction import language as counting
from ocrd_eval.correction.batches import BATCH, bundles
from ocrd_eval.correction.conventions import Convention
from ocrd_eval.correction.corrector import Corrector
from ocrd_eval.correction.fitting import Shard, fit_stage
from ocrd_eval.correction.language import Lexicon, Tables
from ocrd_eval.correction.text import SEPARATORS, HashedText, tidy
from ocrd_eval.errors import InputError
from ocrd_eval.parallel import Progress, unwatched

STAGES = ("noise", "gaps", "words", "letters", "noise")  # some noise shows only once the rest is clean
_SHARDS = 16  # aimed for, so that leaving one out changes little
_FEWEST_SHARDS = 4  # with fewer documents, pages stand in for them, and then parts of pages
_MOST_STUDIED = 8_000_000  # characters that rankers learn from; the other pages are only counted
_ENOUGH_STUDIED = 2_000_000  # pages without line ends only fill up to this
_MOST_MISTAKES = 400_000  # in the studied pages; each draws a few proposals, and these take the memory
_DETECTOR_SHARDS = 16
_CLEAN_EVERY = 4  # documents, of which one is also shown clean
_SMALLEST_SHARD = 200  # characters
_SMALL_SHARD = 5000  # all pages of a smaller one are also shown clean
_COUNTING_BATCH = 2_000_000


class Pair(NamedTuple):
    truth: str
    ocr: str


Document = Sequence[Pair]


def train_corrector(
    documents: Sequence[Document],
    clean_texts: Sequence[str] = (),
    listed_words: Sequence[str] = (),
    progress: Progress = unwatched,
) -> Corrector:
    steps = len(STAGES) + 2
    progress(0, steps)
    studied, counted = _divide([[Pair(*map(tidy, pair)) for pair in document] for document in documents])
    groups = _shard_groups(studied)
    own = [_count_pairs([pair for document in group for pair in document], characters=True) for group in groups]
    language = Lexicon.total([*own, *_count_rest(counted, clean_texts, listed_words)])
    shards = [
        Shard(*_texts(_with_clean_pages(group, number)), language.without(tables))
        for number, (group, tables) in enumerate(zip(groups, own, strict=True))
    ]
    read = [shard.text for shard in shards]
    stages = []
    for done, plan in enumerate(STAGES, 1):
        progress(done, steps)
        stages.append(fit_stage(plan, shards))
    if not any(stages):
        raise InputError("The OCR shows too few mistakes that recur to learn from. Give more pages.")
    pairs = (pair for document in studied for pair in document)
    convention = Convention.learned(pairs, read, [shard.text for shard in shards])
    progress(steps - 1, steps)
    detector = fit_stage("doubts", shards[:_DETECTOR_SHARDS])
    progress(steps, steps)
    return Corrector(language, [stage for stage in stages if stage], detector, convention)


def _pair_size(pair: Pair) -> int:
    return len(pair.ocr) + 1


def _size(document: Document) -> int:
    return sum(map(_pair_size, document))


def _has_lines(document: Document) -> bool:
    return any("\n" in pair.ocr or "\v" in pair.ocr for pair in document)


def _divide(documents: Sequence[Document]) -> tuple[list[Document], list[Pair]]:
    """The documents to study, and the pages only to count. OCR with line ends comes first: it shows conventions."""
    documents = [[pair for pair in document if pair.truth and pair.ocr] for document in documents]
    parts = [part for document in documents for part in _parts(document, BATCH)]
    if not parts:
        raise InputError("No page has text both in the ground truth and in the OCR.")
    random.Random(0).shuffle(parts)
    parts.sort(key=_has_lines, reverse=True)
    any_has_lines = _has_lines(parts[0])
    studied: list[Document] = []
    counted: list[Pair] = []
    size = mistakes = 0
    for part in parts:
        room = _ENOUGH_STUDIED if any_has_lines and not _has_lines(part) else _MOST_STUDIED
        if size < room and mistakes < _MOST_MISTAKES:
            studied.append(part)
            size += _size(part)
            mistakes += sum(distance(*pair) for pair in part)
        else:
            counted += part
    return studied, counted


def _parts(document: Document, limit: int) -> Iterator[list[Pair]]:
    return bundles((piece for pair in document for piece in _cut(pair, limit)), _pair_size, limit)


def _cut(pair: Pair, limit: int) -> Iterator[Pair]:
    """A long page in pieces, parted at blanks where truth and OCR agree."""
    start = true_start = 0
    for block in edit_path(pair.truth, pair.ocr).as_matching_blocks() if len(pair.ocr) > limit else ():
        for offset in range(block.size):
            if block.b + offset - start > limit * 0.8 and pair.ocr[block.b + offset] in SEPARATORS:
                yield Pair(pair.truth[true_start : block.a + offset], pair.ocr[start : block.b + offset])
                true_start, start = block.a + offset + 1, block.b + offset + 1
    yield Pair(pair.truth[true_start:], pair.ocr[start:])


def _shard_groups(documents: list[Document]) -> list[list[Document]]:
    """Whole documents where there are enough, so that the rankers learn what an unseen book is like."""
    limit = min(BATCH, max(_SMALLEST_SHARD, sum(map(_size, documents)) // _SHARDS))
    if len(documents) < _FEWEST_SHARDS:
        documents = [part for document in documents for part in bundles(document, _pair_size, limit)]
    if len(documents) < _FEWEST_SHARDS:
        documents = [part for document in documents for part in _parts(document, limit)]
    return list(bundles(documents, _size, limit))


def _with_clean_pages(group: list[Document], number: int) -> list[Document]:
    """Some pages again with the truth as their OCR, which teaches the rankers to leave right text alone."""
    every = _CLEAN_EVERY if sum(map(_size, group)) > _SMALL_SHARD else 1
    again = group[-number % every :: every]
    return [*group, *([Pair(pair.truth, pair.truth) for pair in document] for document in again)]


def _texts(documents: Sequence[Document]) -> tuple[HashedText, HashedText]:
    numbers = np.repeat(np.arange(len(documents)), [len(document) for document in documents])
    truths, readings = zip(*(pair for document in documents for pair in document), strict=True)
    return HashedText(truths, numbers), HashedText(readings, numbers)


def _count_pairs(pairs: list[Pair], characters: bool) -> Tables:
    truth, ocr = _texts([pairs])
    tables = counting.count_words(truth) | counting.count_misreadings(truth, ocr)
    return tables | counting.count_characters(truth) if characters else tables


def _count_rest(pairs: list[Pair], clean_texts: Sequence[str], listed_words: Sequence[str]) -> Iterator[Tables]:
    for batch in _parts(pairs, _COUNTING_BATCH):
        yield _count_pairs(batch, characters=False)
    lines = (line for text in clean_texts for line in text.splitlines())
    for number, batch_lines in enumerate(bundles(lines, len, _COUNTING_BATCH)):
        text = HashedText([tidy("\n".join(batch_lines))])
        yield counting.count_words(text)
        if number * _COUNTING_BATCH < _MOST_STUDIED:
            yield counting.count_characters(text)
    for words in bundles(listed_words, len, _COUNTING_BATCH):
        yield counting.count_list(HashedText([tidy(" ".join(words))]))
