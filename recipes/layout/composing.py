"""Pages of the kinds that the corpora lack, composed from real and rendered words."""

from __future__ import annotations

import random
from random import choice, randint, uniform

import cv2
import numpy as np
from faces import CASED, SCRIPTS, initials, rendered_faces
from sheets import Face, Sheet
from typesetting import Font, Forme, box, chance, drawing, photograph

BODY = 20  # pixels of a line of body text
# What a column is made of, and how often.
BLOCKS = {
    "text": 58, "heading": 13, "rule": 6, "table": 7, "contents": 3, "figure": 4, "advert": 3, "verse": 3, "number": 5,
    "list": 5, "play": 3,
}  # fmt: skip


class Composer:
    def __init__(self, real: list[Sheet]) -> None:
        self.rendered = {script: rendered_faces(script) for script in SCRIPTS}
        self.capitals = {script: rendered_faces(script, capitals=True) for script in CASED}
        self.real_faces = [sheet.face for sheet in real if sheet.face]
        self.pictures = [ink for sheet in real for ink in _cut_out(sheet, "picture", 120)]
        self.initials = [ink for sheet in real for ink in _cut_out(sheet, "drop-capital", 30)] + initials()
        self.blanks = [paper for sheet in real if (paper := _blank_paper(sheet)) is not None]

    def page(self) -> Sheet:
        self.script = "latin" if chance(0.72) else choice(list(SCRIPTS)[1:])
        self.face = choice(self.real_faces if self.script == "latin" and chance(0.7) else self.rendered[self.script])
        self.body = self.font(1, self.face)
        self.body.space *= 0.3 if self.script == "chinese" else 1
        self.pitch = BODY * choice((uniform(0.9, 1.1), uniform(1, 1.25), uniform(1.1, 1.7)))
        kind = random.choices((self.newspaper, self.book, self.title_page, self.empty), (46, 46, 4, 4))[0]
        size = (
            (randint(1100, 1500), randint(1200, 1600))
            if kind == self.newspaper
            else (randint(600, 900), randint(850, 1150))
        )
        self.forme = Forme(*size, right_to_left=self.script in ("arabic", "hebrew"))
        kind(uniform(15, 110), uniform(15, 90), size[0] - uniform(15, 110), size[1] - uniform(30, 120))
        return self._printed(self.forme.sheet)

    def font(self, size: float, face: Face | None = None) -> Font:
        faces = self.capitals[self.script] if self.script in CASED and chance(0.3) else self.rendered[self.script]
        face = face or (
            choice(self.real_faces) if self.script == "latin" and size < 3 and chance(0.4) else choice(faces)
        )
        return Font(face, BODY * size, choice(self.rendered["latin"]))

    def newspaper(self, left: float, top: float, right: float, bottom: float) -> None:
        forme = self.forme
        if chance(0.5):
            top = self.masthead(left, right, top)
        top = self.running_title(left, right, top + 8, ruled=chance(0.8))
        ruled = chance(0.65)
        gutter = BODY * (uniform(0.35, 1.3) if ruled else uniform(0.5, 1.6))
        columns = randint(2, 5)
        while top < bottom - 4 * self.pitch:
            end = min(bottom, top + uniform(250, 1100))
            columns = columns if chance(0.7) else randint(2, 5)
            edges = np.linspace(left, right + gutter, columns + 1)
            starts = np.full(columns, top)
            if chance(0.5):
                first = randint(0, columns - 2)
                last = randint(first + 2, columns)
                starts[first:last] = self.spanner(edges[first], edges[last] - gutter, top, end)
            for column in range(columns):
                self.column(edges[column], edges[column + 1] - gutter, starts[column], end)
                if ruled and column:
                    x = edges[column] - gutter * uniform(0.4, 0.6)
                    forme.rule(
                        (
                            x,
                            starts[column - 1 : column + 1].min()
                            if starts[column] != starts[column - 1]
                            else starts[column],
                        ),
                        (x, end),
                    )
            top = end + BODY * uniform(0.2, 0.7)
            if chance(0.8):
                forme.rule((left, top), (right, top))
            top += BODY * uniform(0.3, 0.8)
            if chance(0.4):
                self.body = self.font(uniform(0.75, 1), self.face)
                self.pitch = self.body.height * uniform(0.92, 1.2)

    def masthead(self, left: float, right: float, top: float) -> float:
        """A title, often with prices and addresses in small print at its sides."""
        forme, ear = self.forme, (right - left) * choice((0, uniform(0.1, 0.2)))
        end = forme.heading(self.font(uniform(2.5, 7)), left + 1.1 * ear, right - 1.1 * ear, top)
        font = self.font(uniform(0.55, 0.8), self.face)
        for start in (left, right - ear) if ear else ():
            rows, align = int((end - top) / font.height), choice(("centre", "justify"))
            forme.paragraph(font, start, start + ear, top, rows, font.height, align=align, indented=False)
        return end

    def spanner(self, left: float, right: float, top: float, bottom: float) -> float:
        if chance(0.3) and bottom - top > 350:
            return self.figure(left, right, top, top + uniform(150, 300))
        font = self.font(min(uniform(1.2, 4), (bottom - top) / BODY / 3))
        end = self.forme.heading(font, left, right, top)
        if chance(0.12):  # white on black
            banner = self.forme.sheet.image[round(top) : round(end) + 3, round(left) : round(right)]
            banner[:] = 255 - banner
        return end + BODY * uniform(0.2, 0.8)

    def running_title(self, left: float, right: float, top: float, ruled: bool) -> float:
        font, y = self.font(uniform(0.8, 1.15)), top + 0.7 * BODY
        titled = chance(0.75)
        if titled:
            words = self.forme.words(font, (right - left) * uniform(0.2, 0.72), choice((0, 0, 1)))
            self.forme.line(font, words, left, right, y, "centre", "header")
        if chance(0.9):
            dashes = [font.signs()[1]] * (not titled and chance(0.4))
            self.forme.line(
                font,
                [*dashes, font.number(), *dashes],
                left,
                right,
                y,
                choice(("left", "right")) if titled or chance(0.5) else "centre",
                "page-number",
            )
        if ruled:
            self.forme.rule((left, y + 0.8 * BODY), (right, y + 0.8 * BODY))
        return y + BODY * uniform(1 if ruled else 0.55, 1.8)

    def column(self, left: float, right: float, top: float, bottom: float) -> None:
        forme, body, pitch = self.forme, self.body, self.pitch
        align, spacing = "justify" if chance(0.85) else forme.flush, choice((0, 0, 0, 0.3, 1)) * pitch
        while (room := int((bottom - top) / pitch)) >= 1:
            count = min(room, randint(2, 14))
            [block] = random.choices(list(BLOCKS), BLOCKS.values())
            if block == "heading" and room > 6:
                top = (
                    forme.heading(self.font(uniform(0.9, 1.8)), left, right, top + uniform(0.1, 1) * pitch)
                    + uniform(0, 0.5) * pitch
                )
            elif block == "rule" and room > 3:
                inset = (right - left) * choice((0, 0, 0.3, 0.4))
                forme.rule((left + inset, top + pitch / 2), (right - inset, top + pitch / 2))
                top += pitch
            elif block == "table" and count > 4:
                top = forme.table(body, left, right, top + 0.3 * pitch, count - 1, pitch) + 0.4 * pitch
            elif block == "contents":
                top = forme.contents(body, left, right, top, count, pitch)
            elif block == "figure" and room > 10:
                top = self.figure(left, right, top + 6, top + pitch * uniform(5, min(room - 4, 14)))
            elif block == "advert" and room > 14:
                top = self.advert(left, right, top)
            elif block == "number":  # of a stanza or a section
                forme.line(body, [body.number()], left, right, top + 0.55 * pitch, "centre", "heading paragraph")
                top += pitch
            elif block in ("list", "play") and forme.flush == "left":
                top = self.hanging(left, right, top, count, block == "play" and right - left > 14 * BODY)
            elif block == "verse":
                top = forme.paragraph(
                    body, left + 2 * BODY, right - BODY, top, count, pitch, align=choice((forme.flush, "centre"))
                )
            else:
                initial = choice(self.initials) if self.script in CASED and chance(0.09) else None
                top = forme.paragraph(body, left, right, top, count, pitch, align=align, initial=initial) + spacing

    def hanging(self, left: float, right: float, top: float, count: int, is_play: bool) -> float:
        entry, indent = (self.forme.speech, uniform(2.6, 4.2)) if is_play else (self.forme.item, uniform(1.2, 2.4))
        while count > 0:
            top = entry(self.body, left, right, top, lines := randint(1, min(count, 4)), self.pitch, BODY * indent)
            count -= lines
        return top

    def advert(self, left: float, right: float, top: float) -> float:
        end = top + 10
        for _ in range(randint(1, 3)):
            end = self.forme.heading(self.font(uniform(0.7, 1.8)), left + 12, right - 12, end, "heading paragraph")
        self.forme.frame(left + 2, top + 4, right - 2, end + 6)
        return end + 14

    def figure(self, left: float, right: float, top: float, bottom: float) -> float:
        inset = (right - left) * choice((0, 0, 0.1, 0.25))
        width, height = round(right - left - 2 * inset), round(bottom - top)
        ink = choice(self.pictures) if chance(0.45) else choice((photograph, photograph, drawing))(width, height)
        top = self.forme.picture(ink, left + inset, top, right - inset, bottom) + uniform(3, 12)
        if chance(0.8):
            font = self.font(uniform(0.7, 0.95))
            top = self.forme.paragraph(font, left, right, top, randint(1, 2), 1.1 * font.height, "caption", "centre")
        return top + uniform(6, 20)

    def book(self, left: float, top: float, right: float, bottom: float) -> None:
        forme, notes = self.forme, None
        if chance(0.45):
            width, gap = uniform(3.5, 7) * BODY, choice((uniform(0.12, 0.4), uniform(0.25, 1))) * BODY
            on_left = chance(0.5)
            notes = (left, left + width) if on_left else (right - width, right)
            left, right = (left + width + gap, right) if on_left else (left, right - width - gap)
        top = self.running_title(left, right, top, ruled=chance(0.25)) if chance(0.85) else top
        if notes:
            self.marginal_notes(*notes, top, bottom)
        if chance(0.35):
            font, end = self.font(uniform(0.7, 0.85), self.face), bottom
            bottom -= 1.1 * font.height * (count := randint(1, 8)) + BODY
            if chance(0.7):
                forme.rule(
                    (left, bottom + BODY / 2), (left + (right - left) * choice((0.2, 0.3, 1)), bottom + BODY / 2)
                )
            y = bottom + BODY
            while count > 0:
                y = forme.paragraph(font, left, right, y, lines := randint(1, count), 1.1 * font.height, "footnote")
                count -= lines
        else:
            end = bottom
        rows, shape = int((bottom - top) / self.pitch), random.random()
        if shape < 0.14:
            forme.contents(self.body, left, right, top, rows, self.pitch)
        elif shape < 0.32:
            y = forme.table(self.body, left, right, top, randint(rows // 2, rows - 1), self.pitch)
            self.column(left, right, y + BODY, bottom)
        elif shape < 0.38:
            turned = Forme(round(bottom - top), round((right - left) * uniform(0.3, 1)))
            choice((turned.table, turned.paragraph))(
                self.body, 3, bottom - top - 3, 3, int(len(turned.sheet.image) / self.pitch) - 1, self.pitch
            )
            forme.sideways(turned, left, top)
        elif shape < 0.55:
            middle, half = (left + right) / 2, BODY * uniform(0.35, 0.9)
            self.column(left, middle - half, top, bottom)
            self.column(middle + half, right, top, bottom)
            if chance(0.5):
                forme.rule((middle, top), (middle, bottom))
        else:
            self.column(left, right, top, bottom if chance(0.85) else (top + bottom) / 2)
        self.foot(left, right, min(end, max((curve[0, 1] for curve in forme.sheet.curves), default=end)) + self.pitch)

    def foot(self, left: float, right: float, y: float) -> None:
        forme, body = self.forme, self.body
        if chance(0.5):
            mark = [*forme.words(body, 1.2 * BODY)[:1], body.number()]
            forme.line(body, mark, left + (right - left) * uniform(0, 0.45), right, y, "centre", "signature-mark")
            forme.line(body, forme.words(body, (right - left) / 7), left, right, y, "right", "catch-word")
        elif chance(0.7):
            forme.line(
                body,
                [body.number()],
                left,
                right,
                y + uniform(0, 30),
                choice(("centre", "left", "right")),
                "page-number",
            )

    def marginal_notes(self, left: float, right: float, top: float, bottom: float) -> None:
        font = self.font(uniform(0.65, 0.9))
        if chance(0.2):
            turned = Forme(round(uniform(0.25, 0.9) * (bottom - top)), round(3 * font.height))
            turned.paragraph(font, 2, turned.sheet.image.shape[1] - 2, 2, randint(1, 2), 1.2 * font.height)
            self.forme.sideways(turned, left + 4, top + 20)
            return
        while (top := top + uniform(0.5, 9) * BODY) < bottom - 5 * BODY:
            align = choice(("justify", "left", "right"))
            top = self.forme.paragraph(font, left, right, top, randint(1, 6), font.height * 1.05, "marginalia", align)

    def title_page(self, left: float, top: float, right: float, bottom: float) -> None:
        while top < bottom - 150:
            if chance(0.1):
                top = self.figure(left + 80, right - 80, top, top + 110)
                continue
            font = self.font(min(choice((0.8, 1, 1.4, 2, 3, 4.5)), (bottom - top) / BODY / 2.6))
            top = self.forme.heading(font, left, right, top, "heading paragraph") + uniform(0, 60)

    def empty(self, left: float, top: float, right: float, bottom: float) -> None:
        if chance(0.35):
            image, grain = self.forme.sheet.image, uniform(1, 4)
            noise = np.random.rand(*(np.array(image.shape) / grain).astype(int))
            image[:] = 255 * (cv2.resize(noise, image.shape[::-1]) < uniform(0.03, 0.5))
        elif chance(0.5):
            self.running_title(left, right, top, ruled=False)
        if chance(0.3):
            self.figure(left, right, top + 100, bottom - 200)

    def _printed(self, sheet: Sheet) -> Sheet:
        """Ink on paper, with the back showing through, bent, and on the scanner's bed."""
        height, width = sheet.image.shape
        ink = sheet.image.astype(np.float32) * (choice((uniform(0.8, 1), uniform(0.8, 1), uniform(0.45, 0.8))) / 255)
        if chance(0.5) or len(sheet.curves) < 4:
            self.forme = Forme(width, height)
            self.column(60, width - 60, uniform(40, 90), height - 80)
            back = cv2.GaussianBlur(self.forme.sheet.image[:, ::-1].copy(), (0, 0), uniform(0.8, 2))
            ink = np.maximum(ink, back * np.float32(uniform(0.08, 0.38) / 255))
        paper = cv2.resize(choice(self.blanks), (width, height)) if chance(0.6) else np.full_like(sheet.image, 250)
        sheet.image, sheet.height = (paper * (1 - ink)).astype(np.uint8), BODY
        if chance(0.4):
            _bend(sheet)
        if chance(0.4):
            edge = box(*(np.array([0, 0, width, height]) + np.random.uniform(-8, 14, 4) * (1, 1, -1, -1)))
            bed = cv2.fillPoly(np.ones_like(paper), [(edge + np.random.normal(0, 3, (4, 2))).astype(np.int32)], 0)
            sheet.image[bed > 0] = randint(0, 110)
        return sheet


def _bend(sheet: Sheet) -> None:
    height, width = sheet.image.shape
    depth, pace, phase = uniform(2, 9), uniform(2, 7) / width, uniform(0, 7)
    x, y = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    sheet.image = cv2.remap(
        sheet.image, x, y - depth * np.sin(x[0] * pace + phase), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )
    sheet.rules = [np.linspace(*rule, 12) for rule in sheet.rules]
    for points in (*sheet.curves, *sheet.rules, *(polygon for _, polygon in sheet.areas)):
        points[:, 1] += depth * np.sin(points[:, 0] * pace + phase)


def _cut_out(sheet: Sheet, area: str, smallest: int) -> list[np.ndarray]:
    boxes = [cv2.boundingRect(polygon.clip(0).astype(np.int32)) for name, polygon in sheet.areas if name == area]
    cuts = [sheet.image[y : y + height, x : x + width] for x, y, width, height in boxes]
    cuts = [cut for cut in cuts if min(cut.shape) >= smallest and max(cut.shape) < 2 * min(cut.shape)]
    return [
        cv2.normalize(255 - np.minimum(cut, int(np.percentile(cut, 80))), None, 0, 255, cv2.NORM_MINMAX) for cut in cuts
    ]


def _blank_paper(sheet: Sheet) -> np.ndarray | None:
    """A real page's stains and shadows, without its print."""
    middle = sheet.image[
        len(sheet.image) // 6 : -len(sheet.image) // 6, sheet.image.shape[1] // 6 : -sheet.image.shape[1] // 6
    ]
    paper = cv2.morphologyEx(middle[::3, ::3], cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    return paper if paper.min() > 110 else None
