"""The failures of vision-language models: text that is invented, repeated or left out, and modernized spelling."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from unicodedata import normalize

from rapidfuzz import fuzz

from ocrd_eval.align import differences, distance, graphemes
from ocrd_eval.evaluation.alignment import SEPARATOR, Alignment, character_encoder
from ocrd_eval.evaluation.counts import Record
from ocrd_eval.evaluation.page_counts import FailureCounts
from ocrd_eval.evaluation.result import SystemResult, most_frequent
from ocrd_eval.evaluation.tallies import Tallies
from ocrd_eval.normalization import Profile, load_profile

SHORTEST_BLOCK = 24  # characters; less is a word or two, which any engine loses or makes up
ANCHOR = 12  # matching characters; unrelated texts match in shorter runs by chance
PIECE = 40  # characters that are looked for at a time
# Similarities in percent
MISREAD = 50  # of two stretches at the same place; unrelated ones reach about 40
MOVED = 67  # of a piece and the best window elsewhere; by chance that reaches about 60
REPEATED = 80
MAX_SEARCH = 2_000_000_000  # the unmatched lengths of both sides multiplied, which bounds the time for a page
LOOP_REACH = 5000  # characters before and after a piece in which a copy of it is looked for
LONGEST_WORD = 40
LISTED = 100

_VOWEL = "aeiouäöüéèy"
# Old spellings of German, Latin, French and English, each with a form that it shares with today's spelling.
_SPELLINGS = [
    (re.compile(old), new)
    for old, new in {
        f"v(?![{_VOWEL}]|r[{_VOWEL}])": "u",  # vnd
        f"(?:^|(?<=[{_VOWEL}lr]))u(?=[{_VOWEL}])": "v",  # haue
        f"j(?![{_VOWEL}])": "i",  # jhr
        f"^i(?=[{_VOWEL}])": "j",  # ia
        "(?<=[aeiou])y": "i",  # bey
        "(?<=[ae])w(?![aiou])": "u",  # fraw
        "[ãā]": "an",
        "[ẽē]": "en",
        "[õō]": "on",
        "[ũū]": "un",
        "nn(?=[dt])": "n",  # vnnd
        "(?<=[lnrp])ff|(?<=[ae][iu])ff|ff(?=t)": "f",  # auff
        "(?<=[lnr])ck": "k",  # werck
        "(?<=[lnr])tz": "z",  # gantz
        "th(?=[aäuüor]|ei|ier|$)": "t",  # theil
        "ß|ss$": "s",  # auß
        "oi(?=(?:s|t|ent)$)": "ai",  # avoit
        "æ": "ae",
        "œ": "oe",
    }.items()
]
_ANY_SPELLING = re.compile("|".join(old.pattern for old, _ in _SPELLINGS))


@dataclass(eq=False)
class Substitution(Record):
    """Of one word or one type of region by another."""

    gt: str
    ocr: str
    count: int


@dataclass(eq=False)
class FailureMeasures(Record):
    """In characters. The first three are None if a page had too much unmatched text to search."""

    pages: int  # on which they were counted
    invented: int | None
    repeated: int | None
    left_out: int | None
    modernized: int
    most_modernized: list[Substitution]


def count_failures(
    aligned: Alignment, confusions: list[str], profile: Profile, tallies: Tallies
) -> FailureCounts | None:
    blocks = _blocks(aligned)
    if blocks is None:
        tallies.past_limit["failures"] += 1
        return None
    return FailureCounts(*blocks, _modernized(aligned, confusions, profile.unit, tallies))


def failure_measures(system: SystemResult, total: FailureCounts | None) -> FailureMeasures | None:
    past_limit = system.tallies.past_limit["failures"]
    if not total and not past_limit:
        return None
    invented, repeated, left_out = total[:3] if total and not past_limit else (None, None, None)
    return FailureMeasures(
        sum(page.counts.failures is not None for page in system.pages),
        invented,
        repeated,
        left_out,
        modernized=total.modernized if total else 0,
        most_modernized=[
            Substitution(gt, ocr, times)
            for key, times in most_frequent(system.tallies.modernized, LISTED)
            for gt, _, ocr in [key.partition(SEPARATOR)]
        ],
    )


def _blocks(aligned: Alignment) -> tuple[int, int, int] | None:
    """The invented, repeated and left-out characters. Text that is only misread or out of order is none of these."""
    gt, ocr = _folded(aligned.gt.characters), _folded(aligned.ocr.characters)
    gaps = [gap for gap in _gaps(aligned) if not _is_misreading(gt[gap[0] : gap[1]], ocr[gap[2] : gap[3]])]
    true_rest = " ".join([gt[start:end] for start, end, _, _ in gaps])
    read_rest = " ".join([ocr[first:last] for _, _, first, last in gaps])
    if len(true_rest) * len(read_rest) > MAX_SEARCH:
        return None
    invented = repeated = left_out = 0
    for start, end, first, last in gaps:
        lost = sum(b - a for a, b in _pieces(start, end) if not _occurs(gt[a:b], read_rest, MOVED))
        kinds: Counter[str] = Counter()
        for a, b in _pieces(first, last):
            kinds[_origin(a, b, ocr, gt, true_rest)] += b - a
        # The alignment strews a few of the next words over a block. They are on both sides, and not part of it.
        true_fringe, read_fringe = (size if size < SHORTEST_BLOCK else 0 for size in (end - start, last - first))
        left_out += min(lost, end - start - read_fringe) if lost else 0
        surplus = kinds["invented"] + kinds["repeated"]
        if surplus := surplus and min(surplus, last - first - true_fringe):
            repeated += (again := min(kinds["repeated"], surplus))
            invented += surplus - again
    return invented, repeated, left_out


def _folded(characters: str) -> str:
    """As long as before."""
    return characters.replace("İ", "i").lower().replace("\n", " ").replace("ſ", "s")


def _gaps(aligned: Alignment) -> Iterator[tuple[int, int, int, int]]:
    """The long stretches between runs of matching text, in the truth and in the OCR."""
    start = first = 0
    for match in aligned.path.as_matching_blocks():
        if not match.size or match.size >= ANCHOR or not match.a + match.b:  # the last match is empty
            if max(match.a - start, match.b - first) >= SHORTEST_BLOCK:
                yield start, match.a, first, match.b
            start, first = match.a + match.size, match.b + match.size


def _is_misreading(gt: str, ocr: str) -> bool:
    alike = min(len(gt), len(ocr)) < SHORTEST_BLOCK or fuzz.ratio(gt, ocr) >= MISREAD
    return alike and abs(len(gt) - len(ocr)) < SHORTEST_BLOCK


def _pieces(start: int, end: int) -> Iterator[tuple[int, int]]:
    count = max(1, round((end - start) / PIECE)) if end - start >= SHORTEST_BLOCK else 0
    return pairwise(start + (end - start) * step // (count or 1) for step in range(count + 1))


def _occurs(piece: str, text: str, similarity: int) -> bool:
    """Of a shorter text, rapidfuzz would look for that in the piece."""
    scorer = fuzz.partial_ratio if len(text) > len(piece) else fuzz.ratio
    return piece in text or bool(scorer(piece, text, score_cutoff=similarity))


def _origin(start: int, end: int, ocr: str, gt: str, true_rest: str) -> str:
    piece = ocr[start:end]
    before, after = ocr[max(0, start - LOOP_REACH) : start], ocr[end : end + LOOP_REACH]
    if (piece in before or piece in after) and gt.count(piece) < 1 + before.count(piece) + after.count(piece):
        return "repeated"
    if _occurs(piece, true_rest, MOVED):
        return "true"
    return "repeated" if _occurs(piece, f"{before} {after}", REPEATED) else "invented"


def _modernized(aligned: Alignment, confusions: list[str], unit: str, tallies: Tallies) -> int:
    """Letter forms count wherever they are. Other spellings count only in words that are otherwise read right."""
    errors = 0
    for confusion in confusions:
        if not confusion.isascii() and (forms := _letter_forms(confusion, unit)):
            tallies.modernized.update(forms)
            errors += len(forms)
    for start, end, first, last in differences(aligned.word_path):
        for gt, ocr in zip(aligned.gt.words[start:end], aligned.ocr.words[first:last], strict=False):
            if gt.translate(_OUTLINE) == ocr.translate(_OUTLINE) and (gain := _spelling(gt, ocr, unit)):
                tallies.modernized[f"{gt.translate(_LETTERS)}{SEPARATOR}{ocr}"] += 1
                errors += gain
    return min(errors, len(aligned.path))


class _Translation(dict[int, str]):
    """For `str.translate`, which is many times as fast as a profile. It is filled as characters come."""

    def __init__(self, change: Callable[[str], str]) -> None:
        self.change = change

    def __missing__(self, code: int) -> str:
        self[code] = chr(code) if chr(code).isspace() else self.change(chr(code))
        return self[code]


_LETTERS = _Translation(lambda sign: load_profile("ocrd-level2").apply(sign))  # without ligatures and private use
_TODAY = _Translation(lambda sign: load_profile("ocrd-level1").apply(sign).lower())
# The letters that no rule touches. Most misread words differ in them, and need no closer look.
_OUTLINE = _Translation(
    lambda sign: re.sub(
        "[^abdegklmopqrxz0-9]", "", normalize("NFD", _respelled(_TODAY[ord(sign)])[0]).replace("o", "a")
    )
)


@lru_cache(maxsize=1 << 14)
def _letter_forms(confusion: str, unit: str) -> list[str]:
    """A form for each error that goes if the truth has today's letters. Resolving a ligature is only a convention."""
    gt, ocr = confusion.split(SEPARATOR)
    old = graphemes(gt.translate(_LETTERS)) if len(gt) <= LONGEST_WORD else []
    new = list(map(_today, old))
    if new == old:
        return []
    before, after, read = map(character_encoder(unit), ("".join(old), "".join(new), ocr))
    forms = [f"{was}{SEPARATOR}{now}" for was, now in zip(old, new, strict=True) if was != now and now in ocr]
    return forms[: max(0, distance(before, read) - distance(after, read))]


@lru_cache(maxsize=1 << 12)
def _today(letter: str) -> str:
    return letter if letter.isspace() else load_profile("ocrd-level1").apply(letter)


def _spelling(gt: str, ocr: str, unit: str) -> int:
    old, read = gt.translate(_TODAY), ocr.translate(_TODAY)
    if old == read or len(old) > LONGEST_WORD or not _ANY_SPELLING.search(old):
        return 0
    old, read = ("".join(map(_today, graphemes(word))) for word in (old, read))
    (shared, in_truth), (other, in_ocr) = _respelled(old), _respelled(read)
    encode = character_encoder(unit)
    return distance(encode(old), encode(read)) if shared == other and in_ocr < in_truth else 0


def _respelled(word: str) -> tuple[str, int]:
    """With a number that is the higher, the more of it was old. An ß is older than the ss that replaced it."""
    age = word.count("ß")
    for old, new in _SPELLINGS:
        word, changes = old.subn(new, word)
        age += changes
    return word, age
