"""Made-up pages whose lines lie at known places."""

import random
from functools import cache

import numpy as np
import pytest
import shapely
from PIL import Image, ImageDraw, ImageFont

from ocrd_eval.document import Box, Page
from ocrd_eval.imaging.view import View

PAPER, INK = 215, 35
LATIN = (
    "the old mill stood by a quiet river where farmers brought their grain and talked about weather, prices or kings"
)
SCRIPTS = {
    "latin": ("DejaVuSerif.ttf", LATIN),
    "capitals": ("DejaVuSans.ttf", LATIN.upper()),
    "cyrillic": ("DejaVuSerif.ttf", "старая мельница стояла у тихой реки куда люди привозили зерно и долго говорили"),
    "greek": ("DejaVuSerif.ttf", "ο παλιός μύλος στεκόταν δίπλα στο ήσυχο ποτάμι όπου οι αγρότες έφερναν το σιτάρι"),
    "hebrew": ("NotoSerifHebrew-Regular.ttf", "הטחנה הישנה עמדה ליד נהר שקט ולשם הביאו האיכרים את הדגן ודיברו על מלך"),
    "arabic": ("NotoNaskhArabic-Regular.ttf", "كانت الطاحونة القديمة تقف قرب نهر هادئ حيث يجلب الناس القمح من الحقول"),
    "devanagari": ("NotoSerifDevanagari-Regular.ttf", "पुरानी चक्की शांत नदी के किनारे थी जहाँ किसान अपना अनाज लाते"),
    "chinese": ("NotoSerifCJK-Regular.ttc", "古老的 磨坊 坐落在 安静的 河边 农民们 把粮食 送到那里 谈论 天气 和 收成"),
}


@cache
def font(name, size):
    try:
        return ImageFont.truetype(name, size)
    except OSError:
        pytest.skip(f"needs the font {name}")


class Sheet:
    def __init__(self, width=1100, height=1500, script="latin"):
        self.image = Image.new("L", (width, height), PAPER)
        self.draw = ImageDraw.Draw(self.image)
        self.font_name, words = SCRIPTS[script]
        self.words, self.random = words.split(), random.Random(1)
        self.boxes = []  # in the order in which they were set

    def line(self, x, y, text, size=28):
        self.draw.text((x, y), text, INK, font(self.font_name, size))
        self.boxes.append(Box(*self.draw.textbbox((x, y), text, font(self.font_name, size))))
        return self

    def column(self, x, y, width, lines, size=28, leading=1.45):
        """Justified text."""
        face = font(self.font_name, size)
        for top in np.arange(lines) * size * leading + y:
            words = []
            for word in self.random.choices(self.words, k=40):
                if face.getlength(" ".join([*words, word])) <= width:
                    words.append(word)
            blank = (width - sum(map(face.getlength, words))) / max(1, len(words) - 1)
            left = x
            for word in words:
                self.line(round(left), round(top), word, size)
                left += face.getlength(word) + blank
            self.boxes[-len(words) :] = [Box.around(p for box in self.boxes[-len(words) :] for p in box.polygon)]
        return self

    @property
    def view(self):
        return View(np.asarray(self.image))

    def order_of(self, lines):
        """For each line, the numbers of the set lines whose middle it holds."""
        middles = shapely.points([np.mean(box.polygon, axis=0) for box in self.boxes])
        return [np.flatnonzero(shapely.Polygon(line.polygon).contains(middles)).tolist() for line in lines]

    @property
    def each_once(self):
        return [[number] for number in range(len(self.boxes))]


def plain_sheet(script="latin"):
    return Sheet(script=script).column(130, 160, 840, 28)


def page_of(image):
    """A bare page and its view."""
    return Page(width=image.width, height=image.height), View(np.asarray(image))
