"""Lines set in many typefaces and languages, for what the corpora lack."""

from __future__ import annotations

import re
from collections.abc import Iterator
from random import Random

import cv2
import numpy as np
import texts
from sorts import BASELINE, BEARING, BODY, MEAN_LINE, X_HEIGHT, Case, Styles
from transcription import is_writable, level_2

from ocrd_eval.imaging.lines import cut_image

# For each style: its share of the lines, and the shares of the kinds of text in it.
PROGRAMME = {
    "fraktur": (18, {"newspaper": 9, "german": 3, "de": 1, "sv": 1, "da": 1, "cs": 1, "pl": 0.5, "fi": 0.5, "nl": 0.5}),
    "gothic": (32, {"latin": 8, "early": 4, "german": 2, "nl": 2, "es": 2, "en": 1, "it": 0.5, "cs": 0.5, "pl": 0.5}),
    "early": (17, {"latin": 6, "es": 6, "mixed": 1, "en": 2, "it": 2, "nl": 1, "any": 2}),
    "roman": (16, {"any": 8, "newspaper": 2, "latin": 1, "mixed": 1}),
    "italic": (10, {"any": 5, "latin": 3, "es": 2, "mixed": 1}),
    "sans": (4.5, {"any": 3, "newspaper": 1}),
    "typewriter": (4.5, {"any": 4, "newspaper": 1}),
}
RARE_PROGRAMME = {
    "roman": (11, {"rare": 3, "table": 2}),
    "sans": (4, {"rare": 3, "table": 1}),
    "italic": (3, {"rare": 1}),
    "typewriter": (2, {"rare": 3, "table": 1}),
    "fraktur": (2, {"table": 1}),
}
EMPHASIS = {"fraktur": "roman", "gothic": "early", "italic": "early"}  # of a word that stands out; else italics
LINES_PER_CASE = 8
MARKS = "\u0300-\u036f\u1dc0-\u1dff"
LETTERS = re.compile(f".[{MARKS}]*")
LIGATURES = re.compile(f"(?:ch|ck|tz|ſt|ſſ|ſi|ff|fi|fl|ct|ll)(?![{MARKS}])|.[{MARKS}]*")


def rendered(
    styles: Styles, transcripts: dict[str, list[str]], count: int, seed: int, programme: dict = PROGRAMME
) -> Iterator[tuple]:
    """Each line's image as it would be cut from a page, its text, and no origin."""
    chance = Random(seed)
    for _ in range(count // LINES_PER_CASE):
        style = _drawn({style: share for style, (share, _) in programme.items()}, chance)
        cases = Case(styles, style, chance), Case(styles, EMPHASIS.get(style, "italic"), chance)
        for _ in range(LINES_PER_CASE):
            text = _spelled(_copy(_drawn(programme[style][1], chance), transcripts, chance), style, chance)
            if is_writable(text := level_2(text)):
                is_initial = len(text) == 1 and text.isupper() and chance.random() < 0.6
                ink = _set(text, (Case(styles, "initial", chance),) * 2 if is_initial else cases, chance)
                if ink is not None and (image := cut_image(_printed(ink, style, chance)).image).size:
                    yield image, text, ""


def _drawn(shares: dict[str, float], chance: Random) -> str:
    return chance.choices(list(shares), list(shares.values()))[0]


def _copy(kind: str, transcripts: dict[str, list[str]], chance: Random) -> str:
    if kind == "rare":
        return " ".join(texts.rare_word(chance) for _ in range(chance.randint(2, 5)))
    if kind == "table":
        label = chance.choice(transcripts["newspaper"]).split()[: chance.choice([0, 0, 1, 2, 3])]
        return " ".join(label + [texts.cell(chance) for _ in range(chance.choice([1, 1, 1, 2, 3, 4]))])
    if kind in transcripts:
        start = chance.randrange(len(transcripts[kind]))
        words = "\n".join(transcripts[kind][start : start + 3]).replace("-\n", "").split()[: chance.randint(3, 9)]
    else:
        language = _drawn(texts.LANGUAGES, chance) if kind == "any" else kind
        words = texts.prose(language, chance.randint(3, 9), chance).split()
        if len(words[-1]) > 5 and words[-1].isalpha() and chance.random() < 0.4:
            words[-1] = words[-1][: chance.randint(2, len(words[-1]) - 2)] + "-"
    form = chance.random()
    if form < 0.02:
        return chance.choice("ABCDEFGHIJKLMNOPQRSTUVWZ")
    if form < 0.07:
        return chance.choice(["{}", "{}", "{}", "— {} —", "( {} )"]).format(texts.figure(chance))
    if form < 0.11:
        words = words[: chance.randint(0, 2)] + [texts.figure(chance) for _ in range(chance.randint(2, 6))]
    elif form < 0.14:
        words = [*words[:3], chance.choice([". ", ". ", "."]) * chance.randint(2, 12), texts.figure(chance)]
    elif form < 0.22:
        words = words[: chance.randint(1, 2)]
    elif form < 0.37:
        words.insert(chance.randint(0, len(words)), texts.figure(chance))
    elif form < 0.385:
        words[chance.randrange(len(words))] += chance.choice("¹²³⁴⁵⁶⁷⁸⁹*") + chance.choice(["", "", ")", "⁰"])
    return " ".join(words)


def _spelled(text: str, style: str, chance: Random) -> str:
    """As a printer with that type would have."""
    is_old = chance.random() < {"fraktur": 1, "gothic": 0.95, "early": 0.85, "italic": 0.4, "roman": 0.1}.get(style, 0)
    if style not in ("fraktur", "gothic") and chance.random() < 0.1:
        return " ".join(text.replace("\u0364", "\u0308").replace("ꝛ", "r").upper().split()[:5])
    if not is_old:
        return text.replace("ſ", "s").replace("ꝛ", "r").replace("\u0364", "\u0308")
    if chance.random() < {"gothic": 0.6, "early": 0.3, "italic": 0.15}.get(style, 0):
        text = texts.abbreviated(text.replace("ſ", "s"), chance)
    if style == "gothic" and chance.random() < 0.6:
        text = re.sub("(?<=[bdhopvwBDOP])r", "ꝛ", text)
    if style == "gothic" and chance.random() < 0.4:  # the first printers had few stops, and hardly a capital
        text = re.sub("[,;!?]", chance.choice([".", ".", ":", "/", ""]), text[0] + text[1:].lower()).replace("q.", "q;")
    if style == "gothic" and chance.random() < 0.04:
        text = "¶ " + text
    return text if "ſ" in text else texts.with_long_s(text)


def _set(text: str, cases: tuple[Case, Case], chance: Random) -> np.ndarray | None:
    """Bright ink. None if a sort is missing."""
    style = cases[0].style
    is_old, is_typed = style in ("gothic", "early", "italic"), style == "typewriter"
    tracking = chance.triangular(-2, 1, -0.5) if style == "gothic" else chance.triangular(-1, 2, 0)
    space = X_HEIGHT * (1.3 if is_typed else chance.triangular(0.18, 0.8 if style == "gothic" else 1.4, 0.45))
    jitter = chance.choice([0, 0.3, 0.7 if is_old or is_typed else 0.3])
    spaced_share = 0 if style == "gothic" else chance.choice([0] * 12 + [0.3, 1]) + 0.3 * text.isupper()
    other_share = 0 if is_typed else chance.choice([0] * 5 + [0.3])
    before_stop = chance.choice([0, 0, 0.2, 0.5]) * X_HEIGHT * (not is_typed)
    spacing = X_HEIGHT * chance.uniform(0.2, 0.55)
    pattern = LIGATURES if not is_typed and chance.random() < 0.7 else LETTERS
    leader = X_HEIGHT * chance.uniform(0, 1.5)
    placed, x = [], 0.0
    for word in text.replace("q;", chance.choice(["q;", "qꝫ", "qꝫ"])).split():
        case, is_spaced = cases[chance.random() < other_share], chance.random() < spaced_share
        x += spacing * is_spaced
        for unit in (LETTERS if is_spaced and style != "fraktur" else pattern).findall(word):
            for part in [unit] if case[unit] else LETTERS.findall(unit):
                if not (sort := case[part]):
                    return None
                x += before_stop * (part in ";:!?/" or (is_old and part == ","))
                placed.append((sort.image, max(0, round(x + chance.gauss(0, jitter))), round(chance.gauss(0, jitter))))
                x += sort.advance + tracking + spacing * is_spaced
        is_tight = is_old and word[-1] in ",.:;/" and len(word) > 1 and chance.random() < 0.4
        is_wide = word != "." and chance.random() < (0.15 if word[-1] in ".0123456789„" else 0.01)
        x += 0 if is_tight else space * chance.uniform(0.8, 1.2) + X_HEIGHT * chance.uniform(0.5, 4) * is_wide
        x += spacing * is_spaced + leader * (word == ".")
    line = np.zeros((BODY, max(left + image.shape[1] for image, left, _ in placed) + BEARING), np.uint8)
    for image, left, drop in placed:
        place = line[4:-4, left : left + image.shape[1]]
        np.maximum(place, image[4 + min(4, max(-4, drop)) :][: len(place)], out=place)
    return line


def _printed(ink: np.ndarray, style: str, chance: Random) -> np.ndarray:
    """Dark on white, with other proportions, another weight, and ink that spreads."""
    ascent, descent = chance.uniform(0.7, 1.2), chance.uniform(0.7, 1.2)
    edges = np.cumsum([0, MEAN_LINE * ascent, X_HEIGHT, (BODY - BASELINE) * descent])
    rows = np.interp(np.arange(edges[-1]), edges, [0, MEAN_LINE, BASELINE, BODY - 1]).round().astype(int)
    middle = ink[MEAN_LINE : BASELINE - 8]
    darkness = middle.sum() / 255 / len(middle) / max(1, np.count_nonzero(middle.max(axis=0)))
    width = chance.triangular(0.75, 1.15, 0.85 if darkness < 0.5 else 1.05)
    if darkness < 0.5 and chance.random() < (0.7 if style == "gothic" else 0.15):  # a broader pen
        ink = cv2.dilate(ink, np.ones((1, chance.choice([2, 3])), np.uint8))
    ink = cv2.GaussianBlur(cv2.resize(ink[rows], None, None, width, 1), (0, 0), chance.uniform(0.6, 1.3))
    noise = np.random.default_rng(chance.getrandbits(32)).standard_normal(np.array(ink.shape) // 3, np.float32)
    rough = ink * (1 + cv2.resize(noise, ink.shape[::-1]) * chance.uniform(0, 0.25))
    level = chance.triangular(60, 130, 100) + 35 * (darkness > 0.55)
    return 255 - np.clip((rough - level) * chance.uniform(1.5, 2.8) + 128, 0, 255).astype(np.uint8) * (ink > 8)
