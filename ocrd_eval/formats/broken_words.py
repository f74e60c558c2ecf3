"""Words that a line's end has broken, and the paragraphs that they join."""

from itertools import pairwise

import regex

from ocrd_eval.document import Page, Region
from ocrd_eval.formats.levels import text_lines

HYPHENS = "-\u00ad\u2010\u2011⸗⹀¬="

_FIRST_PART = regex.compile(rf"[\p{{L}}\p{{M}}\p{{Co}}][{HYPHENS}]\Z")
_SECOND_PART = regex.compile(r"[\p{L}\p{Co}]")
_RUNNING_TEXT = ("", "paragraph", "footnote", "footnote-continued")


def ends_in_hyphen(word: str) -> bool:
    return word[-1:] in HYPHENS and bool(_FIRST_PART.search(word))


def whole_words(page: Page) -> dict[str, tuple[str, str]]:
    """By the id of each part of a broken word, ALTO's name for that part and the whole word.

    Every line must have words. The parts are always next to each other, as Kitodo's indexer expects.
    """
    found: dict[str, tuple[str, str]] = {}
    lines = [(region, line) for region in page.regions for line in region.lines]
    for (region, line), (next_region, next_line) in pairwise(lines):
        first, second = line.words[-1], next_line.words[0]
        if first.id not in found and _are_one_word(first.text, region, second.text, next_region):
            compound = first.text[-2].islower() and second.text[0].isupper()  # Nord-Amerika keeps its hyphen
            whole = first.text[:-1] + "-" * compound + second.text
            found[first.id], found[second.id] = ("HypPart1", whole), ("HypPart2", whole)
    return found


def paragraphs(page: Page) -> list[str]:
    """The lines of each region. A drop capital joins its word, and a paragraph goes on where a word is broken."""
    found: list[str] = []
    last = Region()
    for line, region, _ in text_lines(page):
        line = line.strip()
        if found and region is not last and last.kind == "drop-capital" and region.kind in _RUNNING_TEXT:
            found[-1] += line
        elif found and (region is last or _are_one_word(found[-1][-2:], last, line, region)):
            found[-1] += f"\n{line}"
        else:
            found.append(line)
        last = region
    return found


def _are_one_word(end: str, region: Region, start: str, next_region: Region) -> bool:
    if not ends_in_hyphen(end) or not _SECOND_PART.match(start):
        return False
    flows_on = all(each.kind in _RUNNING_TEXT and not each.cell for each in (region, next_region))
    return region is next_region or (flows_on and not start[0].isupper())  # as from one column to the next
