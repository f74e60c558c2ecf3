"""Setting lines, paragraphs, tables and pictures on a composed page, with their truth."""

from __future__ import annotations

import random
from random import choice, randint, uniform

import cv2
import numpy as np
from sheets import KNOTS, Face, Sheet, kinds


def chance(probability: float) -> bool:
    return random.random() < probability


def box(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)


class Font:
    """A face at one size."""

    def __init__(self, face: Face, height: float, numbers: Face) -> None:
        self.face, self.height, self._numbers = face, height, face if face.numbers else numbers
        self.scale = height / (face.up + face.down)
        self.stretch = uniform(0.8, 1.12)
        self.space = height * uniform(0.18, 0.4)
        self.weight = choice((1, 1, 1, 1, 1, 1, 0.8, 0.6))  # red or gray print beside black
        self._scaled: dict[int, np.ndarray] = {}

    def word(self) -> np.ndarray:
        return self._fitted(choice(self.face.words), self.scale)

    def number(self) -> np.ndarray:
        return self._fitted(choice(self._numbers.numbers), self.height / (self._numbers.up + self._numbers.down))

    def signs(self) -> tuple[np.ndarray, np.ndarray]:
        """A plus and a minus. In metal type they fill the body, and are drawn in hairlines."""
        arm, stroke = round(self.height * uniform(0.25, 0.52)), choice((1, 1, 2))
        plus, minus = np.zeros((2, 2 * arm + 2, 2 * arm + stroke), np.uint8)
        plus[arm : arm + stroke] = minus[arm : arm + stroke] = plus[:, arm : arm + stroke] = randint(110, 255)
        return plus, minus

    def spaced_word(self) -> np.ndarray:
        """Letter-spaced, as emphasis is in Fraktur."""
        word = self.word()
        blank = word.max(axis=0) < 0.3 * word.max()
        repeats = np.where(blank & ~np.roll(blank, 1), round(self.height * uniform(0.2, 0.5)), 1)
        return np.repeat(word * ~blank, repeats, axis=1)

    def _fitted(self, word: np.ndarray, scale: float) -> np.ndarray:
        if id(word) not in self._scaled:
            size = max(2, round(word.shape[1] * scale * self.stretch)), 2 * max(2, round(len(word) * scale / 2))
            fitted = cv2.resize(word, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
            self._scaled[id(word)] = cv2.convertScaleAbs(fitted, alpha=self.weight)
        return self._scaled[id(word)]


class Forme:
    """A page being set. Its image is ink, from 0 to 255. Each method that sets a block returns where it ends."""

    def __init__(self, width: int, height: int, right_to_left: bool = False) -> None:
        self.sheet = Sheet(np.zeros((height, width), np.uint8), "composed")
        self.flush = "right" if right_to_left else "left"

    def paste(self, ink: np.ndarray, x: float, y: float) -> None:
        x, y = round(x), round(y)
        ink = ink[max(0, -y) :, max(0, -x) :]
        target = self.sheet.image[max(0, y) :, max(0, x) :][: len(ink), : ink.shape[1]]
        np.maximum(target, ink[: len(target), : target.shape[1]], out=target)

    def rule(self, start: tuple[float, float], end: tuple[float, float], thickness: int = 0) -> None:
        ends = np.array([start, end], np.float32)
        self.sheet.rules.append(ends)
        pieces = np.linspace(*ends, max(2, int(np.ptp(ends, axis=0).max() / 25))).round().astype(int)
        thickness, shade, broken = thickness or choice((1, 1, 1, 2, 2, 3)), randint(130, 255), choice((0, 0, 0.1, 0.3))
        shade = randint(50, 130) if chance(0.15) else shade
        for a, b in zip(pieces[:-1], pieces[1:], strict=True):
            if not chance(broken) or len(pieces) < 6:
                cv2.line(self.sheet.image, a.tolist(), b.tolist(), shade, thickness)

    def frame(self, left: float, top: float, right: float, bottom: float) -> None:
        corners, thickness = box(left, top, right, bottom), choice((1, 2, 3, 5))
        for start, end in zip(corners, np.roll(corners, 1, axis=0), strict=True):
            self.rule(start, end, thickness)

    def words(self, font: Font, width: float, spaced: float = 0.03) -> list[np.ndarray]:
        words, misses = [], 0
        while misses < 7:
            word = font.spaced_word() if chance(spaced) else font.number() if chance(0.04) else font.word()
            if word.shape[1] <= width:
                words.append(word)
                width -= word.shape[1] + font.space
            else:
                misses += 1
        return words

    def line(
        self, font: Font, words: list[np.ndarray], left: float, right: float, y: float, align: str, kind: str
    ) -> tuple[float, float]:
        """Sets the words with their middle at y, and returns where they begin and end."""
        if not words:
            return left, left
        width = sum(word.shape[1] for word in words)
        gaps = np.array([uniform(0.8, 1.2) * (3 if chance(0.05) else 1) for _ in words[1:]]) * font.space
        if len(gaps) and (align == "justify" or width + gaps.sum() > right - left):
            gaps = np.minimum(gaps * (right - left - width) / gaps.sum(), 1.6 * font.height)
        spare = right - left - width - gaps.sum()
        x = start = left + {"right": spare, "centre": spare / 2}.get(align, 0)
        for word, gap in zip(words, [*gaps, 0], strict=True):
            self.paste(word, x, round(y) - len(word) // 2)
            x += word.shape[1] + gap
        self.record(font, start, x, y, kind)
        return start, x

    def record(self, font: Font, left: float, right: float, y: float, kind: str) -> None:
        curve = np.column_stack([np.linspace(left, right, KNOTS), np.full(KNOTS, round(y))])
        face, scale = font.face, font.scale
        self.sheet.add(curve, (face.up * scale, face.down * scale, face.base * scale), kinds(*kind.split()))

    def paragraph(
        self, font: Font, left: float, right: float, top: float, count: int, pitch: float, kind: str = "paragraph",
        align: str = "justify", initial: np.ndarray | None = None, indented: bool = True,
    ) -> float:  # fmt: skip
        indents = [choice((0, 1, 1, 1.5, 2)) * font.height * indented] + [0.0] * count
        if indented and chance(0.1):
            indents = [0.0] + [1.2 * font.height] * count
        if initial is not None and count > 2 and right - left > 10 * pitch:
            deep = randint(2, min(count - 1, 5))
            high = round(deep * pitch - 0.25 * font.height)
            initial = cv2.resize(initial, (min(round(1.2 * high), high * initial.shape[1] // len(initial) + 1), high))
            self.paste(initial, left, top)
            self.sheet.areas.append(("drop-capital", box(left, top, left + initial.shape[1], top + high)))
            indents = [initial.shape[1] + uniform(0.05, 0.5) * font.height] * deep + [0.0] * count
        for row in range(count):
            is_last = row == count - 1
            width = (right - left - indents[row]) * (
                uniform(0.1, 1) if is_last else 1 if align == "justify" else uniform(0.6, 1)
            )
            start, end = (left + indents[row], right) if self.flush == "left" else (left, right - indents[row])
            placing = self.flush if is_last and align == "justify" else align
            self.line(font, self.words(font, width), start, end, top + (row + 0.55) * pitch, placing, kind)
        return top + count * pitch

    def item(self, font: Font, left: float, right: float, top: float, count: int, pitch: float, indent: float) -> float:
        """An entry of a list. Its number hangs before its first line, and belongs to it."""
        number, first = min(font.number(), font.number(), key=np.size), len(self.sheet.curves)
        end = self.paragraph(
            font, left + indent, right, top, count, pitch, align=choice(("justify", "left")), indented=False
        )
        self._hang([number] * int(number.shape[1] < indent - font.space), left, first)
        return end

    def speech(
        self, font: Font, left: float, right: float, top: float, count: int, pitch: float, indent: float
    ) -> float:
        """Verse in a play. The speaker's name hangs before its first line, and belongs to it."""
        first, name = len(self.sheet.curves), self.words(font, indent - font.space)[:1]
        end = self.paragraph(font, left + indent, right, top, count, pitch, align="left", indented=False)
        self._hang(name, left, first)
        return end

    def _hang(self, words: list[np.ndarray], left: float, line: int) -> None:
        for word, curve in zip(words, self.sheet.curves[line:], strict=False):
            self.paste(word, left, curve[0, 1] - len(word) // 2)
            curve[:, 0] = np.linspace(left, curve[-1, 0], KNOTS)

    def heading(self, font: Font, left: float, right: float, top: float, kind: str = "heading") -> float:
        align, spaced = choice(("centre", "centre", self.flush)), choice((0, 0, 0, 1))
        for _ in range(choice((1, 1, 1, 2))):
            words = self.words(font, (right - left) * uniform(0.3, 1), spaced)
            font.space = max(font.space, spaced * 0.7 * font.height)
            self.line(font, words, left, right, top + 0.65 * font.height, align, kind)
            top += 1.25 * font.height
        return top

    def leaders(self, font: Font, left: float, right: float, y: float, step: float) -> None:
        radius = max(1, round(font.height / 16))
        for x in np.arange(np.ceil((left + font.space) / step) * step, right - font.space / 2, step):
            centre = round(x), round(y + font.face.base * font.scale - radius)
            cv2.circle(self.sheet.image, centre, radius, 255 * font.weight, -1, cv2.LINE_AA)

    def contents(self, font: Font, left: float, right: float, top: float, count: int, pitch: float) -> float:
        """An entry, its leaders and its number are one line."""
        step = font.height * choice((0.3, 0.5, 0.8, 1.1, 1.6))
        for row in range(count):
            y, number = top + (row + 0.55) * pitch, font.number()
            words = self.words(font, (right - left - number.shape[1]) * uniform(0.15, 0.85))
            start, end = self.line(font, words, left + choice((0, 0, font.height)), right, y, "left", "paragraph")
            if words and chance(0.9):
                self.leaders(font, end, right - number.shape[1], y, step)
                self.paste(number, right - number.shape[1], round(y) - len(number) // 2)
                self.sheet.curves[-1][:, 0] = np.linspace(start, right, KNOTS)
        return top + count * pitch

    def table(self, font: Font, left: float, right: float, top: float, count: int, pitch: float) -> float:
        columns = randint(2, max(2, min(9, int((right - left) / font.height / choice((3.5, 5, 7))))))
        worded = [chance(0.8)] + [chance(0.2) for _ in range(columns - 1)]
        shares = np.array([uniform(1.8, 3.5) if words else uniform(1, 1.3) for words in worded])
        edges = left + np.concatenate([[0], shares.cumsum()]) / shares.sum() * (right - left)
        down, across, dotted, empty = chance(0.6), chance(0.25), chance(0.3), choice((0, 0, 0.1, 0.4))
        digits = choice((1.3, 1.3, 9)) * font.height  # the width of its numbers
        pad, pitch = font.height * (uniform(0.15, 0.6) if down else uniform(0.6, 1)), pitch * (1.3 if across else 1)
        count = max(3, int(count / 1.3) if across else count - 1)
        aligns, head = [self.flush if words else choice(("right", "centre")) for words in worded], 0.4 * pitch
        signed, signs, rising = chance(0.3), font.signs(), [uniform(-0.2, 1.2) * count for _ in worded]
        reach = signs[0].shape[1] + digits * (digits < 2 * font.height) + uniform(0.05, 0.5) * font.height
        for row in range(count):
            y = top + (row + 0.6) * pitch + head * (row > 0)
            for column in range(columns):
                start, end = edges[column] + pad, edges[column + 1] - pad
                numbers = [font.number() for _ in range(4)]
                words = [next((number for number in numbers if number.shape[1] < min(digits, end - start)), numbers[0])]
                if row == 0 or worded[column]:
                    words = self.words(font, (end - start) * uniform(0.45, 1))
                if words and words[0].shape[1] <= end - start and not chance(empty):
                    first, stop = self.line(font, words, start, end, y, aligns[column] if row else "centre", "cell")
                    x = min(stop - reach, first - signs[0].shape[1] - 2)
                    if signed and row and not worded[column] and x > start:
                        self._hang([signs[int(row > rising[column])]], x, len(self.sheet.curves) - 1)
                    if dotted and row and worded[column] and self.flush == "left":
                        self.leaders(font, stop, end, y, 0.8 * font.height)
                        self.sheet.curves[-1][:, 0] = np.linspace(start, max(stop, end - 0.5 * font.height), KNOTS)
            if across or (row == 0 and chance(0.8)):
                self.rule((left, y + 0.55 * pitch), (right, y + 0.55 * pitch), 1)
        bottom = top + (count + 0.2) * pitch + head
        for x in edges[1:-1] if down else ():
            self.rule((x, top), (x, bottom), choice((1, 1, 2)))
        if down and chance(0.5):
            self.frame(left, top, right, bottom)
        elif chance(0.6):
            self.rule((left, top), (right, top))
        self.sheet.areas.append(("table", box(left, top, right, bottom)))
        return bottom

    def picture(self, ink: np.ndarray, left: float, top: float, right: float, bottom: float) -> float:
        self.paste(cv2.resize(ink, (max(2, round(right - left)), max(2, round(bottom - top)))), left, top)
        self.sheet.areas.append(("picture", box(left, top, right, bottom)))
        return bottom

    def sideways(self, other: Forme, left: float, top: float) -> None:
        """Sets another forme turned by a quarter. Its lines are found later, on a turned image."""
        turned = np.rot90(other.sheet.image, choice((1, 1, 3)))
        x, y, width, height = cv2.boundingRect(turned.copy())
        self.paste(turned, left, top)
        self.sheet.areas.append(("sideways", box(left + x, top + y, left + x + width, top + y + height)))


def photograph(width: int, height: int) -> np.ndarray:
    """Clouds with a few hard shapes in them, sometimes screened."""
    noise = np.random.default_rng(randint(0, 2**30))
    octaves = (cv2.resize(noise.normal(0, 90 / n**0.45, (n, n)), (width, height)) for n in (3, 9, 30, 90))
    ink = sum(octaves) + choice((uniform(70, 180), uniform(70, 180), uniform(220, 320)))
    for _ in range(randint(0, 12)):
        corners = noise.normal(noise.uniform(0, (width, height)), width / 7, (randint(3, 6), 2)).astype(np.int32)
        ink += cv2.fillPoly(np.zeros_like(ink), [corners], uniform(-110, 110))
    if chance(0.5):
        pace, (y, x) = uniform(0.6, 1.4), np.ogrid[:height, :width]
        diagonal = np.sin((x + y) * pace) * np.sin((x - y) * pace)
        screen = choice(
            (diagonal, diagonal, (np.sin(x * pace * 1.3) + np.sin(y * pace * 1.3)) / 2, np.sin(y * pace * 1.5))
        )
        ink = (ink - 128) * choice((1, 3)) + choice((0, 128)) + 330 * screen
    return ink.clip(0, 255).astype(np.uint8)


def drawing(width: int, height: int) -> np.ndarray:
    ink, noise = np.zeros((height, width), np.uint8), np.random.default_rng(randint(0, 2**30))
    for _ in range(randint(6, 40)):
        path = noise.uniform(0, (width, height)) + noise.normal(0, uniform(3, 20), (randint(4, 40), 2)).cumsum(axis=0)
        cv2.polylines(ink, [path.astype(np.int32)], False, 255, choice((1, 1, 2)), cv2.LINE_AA)
        cv2.circle(ink, path[0].astype(int).tolist(), randint(2, width // 6 + 2), 255, 1, cv2.LINE_AA)
    return cv2.rectangle(ink, (0, 0), (width - 1, height - 1), 255) if chance(0.4) else ink
