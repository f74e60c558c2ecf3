"""Which of the lines that were found are specks, ornaments or page edges, judged by how they were read."""

from __future__ import annotations

from dataclasses import replace
from statistics import median

from ocrd_eval.document import Glyph, Line
from ocrd_eval.imaging.ink import FAINT
from ocrd_eval.layout.elements import PageElements
from ocrd_eval.layout.network import KINDS
from ocrd_eval.layout.tracing import SURE, Trace
from ocrd_eval.layout.zones import holds

LONG = 12  # characters
GOOD_CONFIDENCE = 0.96  # of a usual line, read by a model that fits
LEAST_CONFIDENCE = 0.7  # of a line that the network is not sure of
LEAST_FOR_NUMBERS = 0.6  # the strength of a core; a page number has a weak one, and is read with little context
LEAST_FOR_FAINT = 0.9  # a faint page that reads worse is a blank one, with mirrored text from its back
LEAST_FOR_GUESSES = {1: 0.98, 2: 0.93, 3: 0.9}  # by the number of letters and digits
LEAST_FOR_LONG_GUESSES = 0.85
TABLE_MARKS = ("—", "-", "„", '"', "”", "»", "+")


def drop_noise(elements: PageElements) -> None:
    """Sets aside what does not read as text. Demands fall with the page's usual confidence, so that a model of the
    wrong script still keeps the lines."""
    long = [trace.line.confidence or 0 for trace in elements.traces if len(trace.line.text) >= LONG and trace.strength]
    strictness = min(1, median(long) / GOOD_CONFIDENCE) if len(long) > 2 else 1
    noise = {trace for trace in elements.traces if not _is_text(trace, strictness) and not _is_entry(trace, elements)}
    if FAINT in elements.view.features and long and median(long) < LEAST_FOR_FAINT:
        noise = set(elements.traces)
        elements.initials = []
    elements.noise += [
        trace.line
        for trace in elements.traces
        if trace in noise and (trace.strength or trace.width > 2 * trace.height and not trace.in_picture)
    ]
    elements.traces = [trace for trace in elements.traces if trace not in noise]
    for initial in elements.initials:
        _keep_one_letter(initial.line)
    for number, (box, turned) in enumerate(elements.sideways):
        better = max(turned, turned.overturned or turned, key=_legibility)
        elements.sideways[number] = box, better
        drop_noise(better)


def _legibility(elements: PageElements) -> float:
    """The width of its lines, less that of what was read with doubt."""
    return sum(trace.width / elements.view.box.right * (trace.line.confidence or 0) ** 4 for trace in elements.traces)


def _is_entry(trace: Trace, elements: PageElements) -> bool:
    """In a table, a number is to be expected, and so are a dash and a ditto mark."""
    text, is_sure = trace.line.text, (trace.line.confidence or 0) > LEAST_CONFIDENCE
    is_number = any(map(str.isdigit, text)) and (trace.strength or is_sure)
    is_mark = text in TABLE_MARKS and trace.strength and is_sure
    return bool(is_number or is_mark) and any(holds(box, *trace.centre) for box in elements.tables)


def _is_text(trace: Trace, strictness: float) -> bool:
    text, confidence = trace.line.text, trace.line.confidence or 0
    letters = sum(character.isalnum() for character in text)
    if not trace.strength:
        if letters < len(text) / 2 or (letters == 1 and not text.isdigit()):
            return False
        return letters > 0 and confidence >= LEAST_FOR_GUESSES.get(letters, LEAST_FOR_LONG_GUESSES)
    numbers = [
        word
        for word in trace.line.words
        if word.text.strip(".").isdigit() and (word.confidence or 0) > LEAST_CONFIDENCE
    ]
    is_mark = letters == len(text) > 0 and KINDS[trace.kinds[:-1].argmax()] in ("page-number", "signature-mark")
    if (numbers or is_mark or text.strip(". ").isdigit()) and trace.strength > LEAST_FOR_NUMBERS:
        return True
    return bool(text) and (trace.strength >= SURE or (letters > 0 and confidence >= strictness * LEAST_CONFIDENCE))


def _keep_one_letter(line: Line) -> None:
    """The ornament around a drop capital reads as further signs."""
    letters = [character for character in line.text if character.isalpha()]
    line.text = next((letter for letter in letters if letter.isupper()), "".join(letters[:1]).upper())
    line.alternatives = ()
    if not line.text or not line.words:
        line.words = []
        return
    word = replace(line.words[0], text=line.text, points=line.points, alternatives=())
    word.glyphs = [Glyph(glyph.id, line.text, line.points, line.confidence) for glyph in word.glyphs[:1]]
    line.words = [word]
