"""Tesseract's layout analysis. It needs no model, and is quick on a small, clean, bilevel image."""

import os
from functools import cache
from typing import Any

import numpy as np

from ocrd_eval.imaging.load import Gray
from ocrd_eval.layout.rows import MarkRow

DPI_FOR_EACH_PIXEL = 11  # of a letter's height: the resolution at which it would be of a usual size
DPI_RANGE = 70, 2400  # what Tesseract believes


def analyse(ink: Gray, size: float, columns: bool) -> list[MarkRow]:
    """The rows in an image that is 1 for ink. Without `columns` it is taken as one block of text."""
    from tesserocr import PSM, PT, RIL

    api = _analyser()
    packed = np.packbits(ink == 0, axis=1)
    api.SetPageSegMode(PSM.AUTO_ONLY if columns else PSM.SINGLE_BLOCK)
    api.SetImageBytes(packed.tobytes(), ink.shape[1], ink.shape[0], 0, packed.shape[1])
    api.SetSourceResolution(int(np.clip(size * DPI_FOR_EACH_PIXEL, *DPI_RANGE)))
    place = api.AnalyseLayout()
    if not place:
        return []
    text = {PT.FLOWING_TEXT, PT.HEADING_TEXT, PT.PULLOUT_TEXT, PT.CAPTION_TEXT, PT.TABLE, PT.EQUATION}
    rows: list[list[tuple[int, ...]]] = []
    while True:
        if place.IsAtBeginningOf(RIL.TEXTLINE) or not rows:
            rows.append([])
        if place.BlockType() in text and (box := place.BoundingBox(RIL.SYMBOL)) and box[3] > box[1]:
            rows[-1].append(box)
        if not place.Next(RIL.SYMBOL):
            return [MarkRow(np.array(marks)) for marks in rows if marks]


@cache
def _analyser() -> Any:
    import tesserocr

    tesserocr.set_leptonica_log_level(tesserocr.LeptLogLevel.NONE)
    api = tesserocr.PyTessBaseAPI(init=False)
    api.InitForAnalysePage()
    api.SetVariable("debug_file", os.devnull)
    api.SetVariable("textord_tabfind_vertical_text", "0")
    api.SetVariable("textord_all_prop", "1")  # saves the search for a typewriter's pitch
    return api
