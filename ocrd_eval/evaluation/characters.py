"""Accuracy for each character and class of characters, and how much of the truth an alphabet covers."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache

import regex

from ocrd_eval.align import decode
from ocrd_eval.evaluation.alignment import SEPARATOR, Alignment
from ocrd_eval.evaluation.counts import Record, share
from ocrd_eval.evaluation.resampling import rank_correlation
from ocrd_eval.evaluation.result import most_frequent
from ocrd_eval.evaluation.tallies import Tallies

LONGEST_SPELLING = 16  # code points; a pile of marks would take exponential time to spell

_CATEGORIES = {
    "Ll": "lowercase letters",
    "Lu": "uppercase letters",
    "Nd": "digits",
    "Co": "private use",
    "Cf": "invisible",
    "L": "other letters",
    "M": "marks",
    "N": "other numbers",
    "P": "punctuation",
    "S": "symbols",
}
_SCRIPTS = """Latin Common Greek Cyrillic Hebrew Arabic Syriac Thaana Armenian Georgian Coptic Gothic Glagolitic Runic
Devanagari Bengali Gurmukhi Gujarati Oriya Tamil Telugu Kannada Malayalam Sinhala Thai Lao Tibetan Myanmar Khmer
Ethiopic Cherokee Canadian_Aboriginal Mongolian Tifinagh Nko Javanese Balinese Han Hiragana Katakana Hangul Inherited"""


@dataclass(eq=False)
class CharacterAccuracy(Record):
    character: str
    count: int
    missed: int
    accuracy: float
    in_ocr: int


@dataclass(eq=False)
class ClassAccuracy(Record):
    name: str
    count: int
    missed: int
    accuracy: float


@dataclass(eq=False)
class RankCorrelation(Record):
    spearman: float
    p: float


@dataclass(eq=False)
class AlphabetCoverage(Record):
    types: float | None
    tokens: float | None
    lacking: dict[str, int]


@dataclass(eq=False)
class CharacterMeasures(Record):
    by_character: list[CharacterAccuracy]
    by_class: dict[str, list[ClassAccuracy]]  # by category, by script, and the user's own
    frequency_and_accuracy: RankCorrelation | None
    coverage: AlphabetCoverage
    coverage_by_model: dict[str, AlphabetCoverage]


def count_characters(aligned: Alignment, tallies: Tallies) -> None:
    gt = aligned.gt.characters
    tallies.gt_characters.update(_decoded_counts(gt))
    tallies.missed_characters.update(_decoded_counts("".join([gt[at:end] for at, end, _, _ in aligned.differences])))
    tallies.ocr_characters.update(_decoded_counts(aligned.ocr.characters))


def _decoded_counts(characters: str) -> dict[str, int]:
    tally = Counter(characters)
    return dict(zip(decode(SEPARATOR.join(tally)).split(SEPARATOR), tally.values(), strict=True)) if tally else {}


def category(character: str) -> str:
    code = unicodedata.category(character[0])
    return "blanks" if character.isspace() else _CATEGORIES.get(code) or _CATEGORIES.get(code[0], "other")


@cache
def _script_pattern() -> regex.Pattern[str]:
    return regex.compile("|".join(rf"(?P<{name}>\p{{Script={name}}})" for name in _SCRIPTS.split()))


def script(character: str) -> str:
    if found := _script_pattern().match(character):
        return str(found.lastgroup)
    return "private use" if category(character) == "private use" else "other"


def character_measures(
    tallies: Tallies, classes: Mapping[str, str], alphabets: Mapping[str, Collection[str]]
) -> CharacterMeasures:
    """`classes` gives the characters of each of the user's classes; `alphabets` what each model can write."""
    truth, missed, read = tallies.gt_characters, tallies.missed_characters, tallies.ocr_characters
    entries = [
        CharacterAccuracy(character, times, missed[character], 1 - missed[character] / times, read[character])
        for character, times in most_frequent(truth, len(truth))
    ]

    def by_class(names_of: Callable[[str], Iterable[str]]) -> list[ClassAccuracy]:
        members: dict[str, list[str]] = {}
        for character in sorted(truth):
            for name in names_of(character):
                members.setdefault(name, []).append(character)
        sums = [(name, sum(truth[c] for c in each), sum(missed[c] for c in each)) for name, each in members.items()]
        found = [ClassAccuracy(name, times, wrong, 1 - wrong / times) for name, times, wrong in sums]
        return sorted(found, key=lambda each: -each.count)

    own = {name: frozenset(regex.findall(r"\X", characters)) for name, characters in classes.items()}
    correlation = rank_correlation([entry.count for entry in entries], [entry.accuracy for entry in entries])
    return CharacterMeasures(
        by_character=entries,
        by_class={
            "category": by_class(lambda character: [category(character)]),
            "script": by_class(lambda character: [script(character)]),
            "own": by_class(lambda character: [name for name, members in own.items() if character in members]),
        },
        frequency_and_accuracy=RankCorrelation(*correlation) if correlation else None,
        coverage=_coverage(truth, read.__contains__),
        coverage_by_model={name: _coverage(truth, _can_write(alphabet)) for name, alphabet in alphabets.items()},
    )


def _can_write(alphabet: Collection[str]) -> Callable[[str], bool]:
    """A model may put a character together from several of its symbols. Blanks are not the alphabet's business."""
    symbols = {unicodedata.normalize("NFD", symbol) for symbol in alphabet}

    def spells(rest: str) -> bool:
        return not rest or any(rest[:end] in symbols and spells(rest[end:]) for end in range(1, len(rest) + 1))

    return lambda character: character.isspace() or spells(unicodedata.normalize("NFD", character)[:LONGEST_SPELLING])


def _coverage(truth: Counter[str], covers: Callable[[str], bool]) -> AlphabetCoverage:
    lacking = {character: times for character, times in truth.items() if not covers(character)}
    return AlphabetCoverage(
        types=share(len(truth) - len(lacking), len(truth)),
        tokens=share(truth.total() - sum(lacking.values()), truth.total()),
        lacking=dict(most_frequent(lacking, len(lacking))),
    )
