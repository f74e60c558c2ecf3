"""Made-up voters."""

import random
from pathlib import Path

from ocrd_eval.document import Box, Line, Page, Region, Word, format_points
from ocrd_eval.formats import page_text, plain, read_text
from ocrd_eval.voting import vote_pages

TRUTHS = sorted((Path(__file__).parents[1] / "assets" / "book" / "OCR-D-GT-PAGE").glob("*.xml"))
TEXT = "\n".join(map(read_text, TRUTHS))


def voted(*voters):
    return page_text(vote_pages([plain.to_document(each) if isinstance(each, str) else each for each in voters]))


def disjointly_wrong(text, voters, step=17):
    """Each has substitutions, deletions and insertions where the others have none."""
    copies = [list(text) for _ in range(voters)]
    for turn, at in enumerate(range(3, len(text), step)):
        if text[at] != "\n":
            copies[turn % voters][at] = ["#", "", text[at] + "i", "c"][turn // voters % 4]
    return ["".join(copy) for copy in copies]


def noisy(text, rate, seed):
    chance = random.Random(seed)
    return "".join(
        chance.choice(["", *"aceinorstu", sign + "i"]) if sign != "\n" and chance.random() < rate else sign
        for sign in text
    )


def placed(text, confidence=lambda word: None, prefix="l"):
    """A page on which each character is 10 pixels wide and each line 30 high."""
    lines = []
    for row, line in enumerate(text.split("\n")):
        words, left = [], 0
        for number, word in enumerate(line.split(" ")):
            box = Box(left, 30 * row, left + 10 * len(word), 30 * row + 20)
            words += [Word(f"{prefix}{row}w{number}", word, format_points(box.polygon), confidence(word))] * bool(word)
            left = box.right + 10
        points = format_points(Box(0, 30 * row, 1000, 30 * row + 20).polygon)
        lines.append(Line(f"{prefix}{row}", " ".join(line.split()), points, words=words))
    outline = format_points(Box(0, 0, 1000, 30 * len(lines)).polygon)
    return Page([Region("r", "\n".join(line.text for line in lines), outline, lines=lines)], "x.png", 1000, 2000)


def write_folders(root, **folders):
    for name, pages in folders.items():
        for page, text in pages.items():
            (root / name / page).parent.mkdir(parents=True, exist_ok=True)
            (root / name / page).write_text(text, encoding="utf-8")
