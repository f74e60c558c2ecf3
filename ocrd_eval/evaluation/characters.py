"""Accuracy for each character and class of characters, and how much of the truth an alphabet covers."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from typing import Any

import regex

from ocrd_eval.evaluation.counts import share
from ocrd_eval.evaluation.resampling import rank_correlation
from ocrd_eval.evaluation.result import SystemResult, most_frequent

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
    system: SystemResult, classes: Mapping[str, str], alphabets: Mapping[str, Collection[str]]
) -> dict[str, Any]:
    """`classes` gives the characters of each of the user's classes; `alphabets` what each model can write."""
    truth, missed, read = (system.tallies[f"{name}_characters"] for name in ("gt", "missed", "ocr"))
    entries = [
        {"character": character, **_accuracy(times, missed[character]), "in_ocr": read[character]}
        for character, times in most_frequent(truth, len(truth))
    ]

    def by_class(names_of: Callable[[str], Iterable[str]]) -> list[dict[str, Any]]:
        members: dict[str, list[str]] = {}
        for character in sorted(truth):
            for name in names_of(character):
                members.setdefault(name, []).append(character)
        sums = [(name, sum(truth[c] for c in each), sum(missed[c] for c in each)) for name, each in members.items()]
        return [{"name": name, **_accuracy(*counts)} for name, *counts in sorted(sums, key=lambda each: -each[1])]

    own = {name: frozenset(regex.findall(r"\X", characters)) for name, characters in classes.items()}
    correlation = rank_correlation([entry["count"] for entry in entries], [entry["accuracy"] for entry in entries])
    return {
        "by_character": entries,
        "by_class": {
            "category": by_class(lambda character: [category(character)]),
            "script": by_class(lambda character: [script(character)]),
            "own": by_class(lambda character: [name for name, members in own.items() if character in members]),
        },
        "frequency_and_accuracy": correlation and dict(zip(("spearman", "p"), correlation, strict=True)),
        "coverage": _coverage(truth, read.__contains__),
        "coverage_by_model": {name: _coverage(truth, _can_write(alphabet)) for name, alphabet in alphabets.items()},
    }


def _accuracy(times: int, missed: int) -> dict[str, Any]:
    return {"count": times, "missed": missed, "accuracy": 1 - missed / times}


def _can_write(alphabet: Collection[str]) -> Callable[[str], bool]:
    """A model may put a character together from several of its symbols. Blanks are not the alphabet's business."""
    symbols = {unicodedata.normalize("NFD", symbol) for symbol in alphabet}

    def spells(rest: str) -> bool:
        return not rest or any(rest[:end] in symbols and spells(rest[end:]) for end in range(1, len(rest) + 1))

    return lambda character: character.isspace() or spells(unicodedata.normalize("NFD", character)[:16])


def _coverage(truth: Mapping[str, int], covers: Callable[[str], bool]) -> dict[str, Any]:
    lacking = {character: times for character, times in truth.items() if not covers(character)}
    return {
        "types": share(len(truth) - len(lacking), len(truth)),
        "tokens": share(sum(truth.values()) - sum(lacking.values()), sum(truth.values())),
        "lacking": dict(most_frequent(lacking, len(lacking))),
    }
