"""A made-up book, and OCR of it with habits that a corrector can learn."""

import random

NOUNS = "keeper lantern harbour merchant mountain garden summer morning captain window meadow carpenter stream".split()
VERBS = "remembered watched described mended admired reached entered measured".split()
ADJECTIVES = "ancient modern gentle remote narrow famous silent immense".split()
SLIPS = [("e", "c"), ("m", "rn"), ("h", "b"), (",", " ,"), ("the ", "the")]


def sentence(chance):
    noun, verb, adjective = (lambda words=words: chance.choice(words) for words in (NOUNS, VERBS, ADJECTIVES))
    return f"The {adjective()} {noun()} {verb()} the {noun()}, and the {noun()} {verb()} a {adjective()} {noun()}."


def misread(text, chance):
    for true, read in SLIPS:
        first, *rest = text.split(true)
        text = first + "".join((read if chance.random() < 0.04 else true) + piece for piece in rest)
    if chance.random() < 0.5:
        text = text.replace(chance.choice(NOUNS), "".join(chance.choices("qwxzvkjf", k=6)), 1)
    return text


def typeset(text):
    lines = [""]
    for word in text.split():
        if len(lines[-1]) + len(word) <= 50:
            lines[-1] += f" {word}"
        elif len(word) > 6:
            lines[-1] += f" {word[:3]}-"
            lines.append(word[3:])
        else:
            lines.append(word)
    return "\n".join(line.strip() for line in lines)


def pages(count, seed, diplomatic=False):
    """(truth, OCR). Diplomatic truth keeps the running head, the line ends and their hyphens."""
    chance = random.Random(seed)
    for number in range(count):
        body = " ".join(sentence(chance) for _ in range(12))
        printed = f"{number + 11} CHRONICLE\n\n{typeset(body)}"
        yield printed if diplomatic else body, misread(printed, chance)
