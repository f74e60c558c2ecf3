"""Words that a line's end has broken."""

from itertools import pairwise

import regex

from ocrd_eval.document import Page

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
        if not ends_in_hyphen(first.text) or not _SECOND_PART.match(second.text) or first.id in found:
            continue
        flows_on = all(each.kind in _RUNNING_TEXT and not each.cell for each in (region, next_region))
        if region is next_region or (flows_on and not second.text[0].isupper()):  # as from one column to the next
            compound = first.text[-2].islower() and second.text[0].isupper()  # Nord-Amerika keeps its hyphen
            whole = first.text[:-1] + "-" * compound + second.text
            found[first.id], found[second.id] = ("HypPart1", whole), ("HypPart2", whole)
    return found
