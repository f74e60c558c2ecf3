"""Made-up pages with all that an export has to carry, and ALTO's schemas."""

from functools import cache
from pathlib import Path

import ocrd_validators
from lxml import etree

from ocrd_eval.document import Box, Glyph, Line, Page, Reading, Region, TableCell, Word, Zone

PITCH = 20  # pixels for each character


def line(name, text, top, left=50):
    words, start = [], left
    for number, word in enumerate(text.split()):
        box = Box(start, top, start + PITCH * len(word), top + 40)
        words.append(Word(f"{name}_w{number}", word, box.points, 0.9))
        start = box.right + PITCH
    right = start - PITCH
    baseline = f"{left},{top + 32} {right},{top + 32}"
    return Line(name, text, Box(left, top, right, top + 40).points, words=words, baseline=baseline)


def region(name, texts, top, left=50, **more):
    lines = [line(f"{name}_l{number}", text, top + 50 * number, left) for number, text in enumerate(texts)]
    outline = Box.around(corner for each in lines for corner in each.polygon).points
    return Region(name, "\n".join(texts), outline, lines=lines, **more)


def full_page():
    regions = [
        region("head", ["Vom Waſſer & <Wein>"], 40, kind="heading"),
        region("body", ["Es muß ſein, daß Waſ⸗", "ſer nach Nord-", "Amerika fließt."], 100, kind="paragraph"),
        region("c1", ["Jahr"], 300, cell=TableCell("table", 0, 0)),
        region("c2", ["1799"], 300, 300, cell=TableCell("table", 0, 1)),
    ]
    word = regions[0].lines[0].words[0]
    word.glyphs = [Glyph(f"g{at}", letter, word.points, 0.8) for at, letter in enumerate(word.text)]
    word.alternatives = [Reading("Von", 0.1)]
    regions[1].points = "50,100 470,100 470,240 60,240"
    zones = [
        Zone("table", points=Box(40, 290, 500, 350).points, kind="Table"),
        Zone("picture", points=Box(50, 400, 300, 550).points, kind="Image"),
        Zone("rule", points=Box(50, 85, 500, 88).points, kind="Separator"),
    ]
    return Page(regions, "scans/a.png", 800, 600, language="German", zones=zones)


@cache
def alto_schema(shared, version):
    tree = etree.parse(shared / "data" / "alto-schemas" / f"alto-{version.replace('.', '-')}.xsd")
    tree.find("{*}import").set("schemaLocation", str(Path(ocrd_validators.__file__).with_name("xlink.xsd")))
    return etree.XMLSchema(tree)
