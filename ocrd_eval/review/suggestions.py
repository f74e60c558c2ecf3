"""What the book itself offers a proofreader: its signs for the palette, and its words in place of doubtful ones."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import regex
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from ocrd_eval.align import graphemes
from ocrd_eval.document import Page
from ocrd_eval.errors import InputError
from ocrd_eval.files import evenly
from ocrd_eval.formats.levels import best_text
from ocrd_eval.report.scans import doubts_of, is_doubtful
from ocrd_eval.report.wording import character_name
from ocrd_eval.review.shelf import OpenBook

OLD_LATIN = ["ſ", "uͤ", "ꝛ", "aͤ", "oͤ", "⸗"]  # come first, so that their keys are the same in every book
MOST_SIGNS = 48
MOST_WORDS = 4
SAMPLED_PAGES, SAMPLED_WORDS = 40, 10_000  # reading more would hold up the first page
CONFIRMED_WEIGHT = 5  # a confirmed word or sign counts as much as so many that were only recognized
LONG_WORD = 6  # characters; a shorter word with two changes is just another word

_CORE = regex.compile(r"[\p{L}\p{M}\p{Co}]+")


def suggestions(book: OpenBook, page_id: str) -> dict[str, Any]:
    """`signs` with their names, and `words` by the doubtful token that they might replace."""
    page = book.reading(page_id)
    tokens = _sampled_tokens(book) + Counter(_sure_tokens(page))
    for other in {page_id, *book.proofread_pages()[-SAMPLED_PAGES:]}:
        with suppress(InputError, OSError):
            tokens.update(
                [token for line in book.proofs(other).lines for token in line.text.split()] * CONFIRMED_WEIGHT
            )
    words: Counter[str] = Counter()
    for token, times in tokens.items():
        for core in _CORE.findall(token):
            words[core] += times
    common = [word for word, _ in words.most_common()]
    doubts = {doubt["text"] for line in page.lines for doubt in doubts_of(line, " ".join(best_text(line).split()))}
    return {"signs": _signs(tokens), "words": {doubt: _similar(doubt, common) for doubt in doubts}}


def _sure_tokens(page: Page) -> Iterable[str]:
    for line in page.lines:
        doubtful = {best_text(word) for word in line.words if is_doubtful(word)}
        yield from (token for token in best_text(line).split() if token not in doubtful)


@lru_cache(maxsize=4)
def _sampled_tokens(book: OpenBook) -> Counter[str]:
    pages = list(book.contents.texts)
    tokens: Counter[str] = Counter()
    for page in evenly(pages, SAMPLED_PAGES):
        with suppress(InputError, OSError):
            tokens.update(_sure_tokens(book.reading(page)) if tokens.total() < SAMPLED_WORDS else ())
    return tokens


def _signs(tokens: Counter[str]) -> list[tuple[str, str]]:
    signs: Counter[str] = Counter()
    for token, times in tokens.items():
        for sign in () if token.isascii() else graphemes(token):
            signs[sign] += times * (not sign.isascii())
    own = [sign for sign, _ in (+signs).most_common(MOST_SIGNS)]
    other_script = own and unicodedata.category(own[0][0])[0] == "L" and "LATIN" not in unicodedata.name(own[0][0], "")
    shown = dict.fromkeys(own + OLD_LATIN if other_script else OLD_LATIN + own)
    return [(sign, ", ".join(map(character_name, sign))) for sign in shown]


def _similar(token: str, words: list[str]) -> list[str]:
    """The nearest first, and of equally near ones the commonest. Punctuation around the word stays."""
    core = max(_CORE.finditer(token), key=lambda found: len(found[0]), default=None)
    if not core or len(core[0]) < 2:
        return []
    changes = 1 + (len(core[0]) >= LONG_WORD)
    near = process.extract(core[0], words, scorer=Levenshtein.distance, score_cutoff=changes, limit=MOST_WORDS + 1)
    return [token[: core.start()] + word + token[core.end() :] for word, distance, _ in near if distance][:MOST_WORDS]
