"""A page's lines as the browser edits them, and the saving of one line into PROOFREAD."""

import os
from dataclasses import replace
from typing import Annotated, Any

import msgspec

from ocrd_eval.document import Line, Page
from ocrd_eval.errors import InputError
from ocrd_eval.formats.proofread import Proofs, line_pairs, lines_under, with_proofs, write_proofs
from ocrd_eval.formats.values import xml_safe
from ocrd_eval.report.scans import doubts_of, readings_of
from ocrd_eval.review.shelf import OpenBook

LONGEST_LINE = 10_000  # characters
LOCK_SECONDS = 30

_CORNER = r"-?\d{1,7}(\.\d*)?[\s,]+-?\d{1,7}(\.\d*)?"


class LineEdit(msgspec.Struct):
    """A line's state is its confirmed text, "" if it is removed, and None if nothing is said of it."""

    book: str
    page: str
    points: Annotated[str, msgspec.Meta(pattern=rf"^\s*{_CORNER}([\s,]+{_CORNER})+\s*$")]
    state: Annotated[str, msgspec.Meta(max_length=LONGEST_LINE)] | None
    before: str | None  # the state that the browser knew
    rtl: bool = False


def page_state(book: OpenBook, page_id: str) -> dict[str, Any]:
    ocr, scan = book.page(page_id)
    return _shown(ocr, book.proofs(page_id)) | {"extent": scan.extent}


def _shown(ocr: Page, proofs: Proofs) -> dict[str, Any]:
    """Each line has the OCR's `text` and `doubts`, and its `state`. Removed lines keep their place."""
    shown = readings_of(with_proofs(ocr, Proofs([*proofs.lines, *proofs.removed]), words=False))
    pairs = {pair.truth.points: pair for pair in line_pairs(ocr, proofs)}
    outlines = {line.points for line in ocr.lines}
    lines: dict[str, dict[str, Any]] = {}
    for line in shown["lines"]:
        line["state"] = None
        if pair := pairs.get(line["points"]):
            text = " ".join(pair.reading.text.split())
            line |= {"state": pair.truth.text, "text": text, "doubts": doubts_of(pair.reading, text)}
            line["drawn"] = line["points"] not in outlines
        lines.setdefault(line["points"], line)
    return shown | {"lines": list(lines.values())}


def save_line(book: OpenBook, edit: LineEdit) -> dict[str, Any]:
    """The page as it is afterwards. It has `conflict` instead of the edit if another tab has changed this line."""
    from filelock import FileLock

    state = edit.state and " ".join(edit.state.split())
    if state and xml_safe(state) != state:
        raise InputError("The line has a control character that XML cannot hold. Delete it.")
    ocr, _ = book.page(edit.page)
    with FileLock(book.state("proofread.lock"), timeout=LOCK_SECONDS):
        proofs = book.proofs(edit.page)
        stored = next((line.text for line in (*proofs.lines, *proofs.removed) if line.points == edit.points), None)
        if stored not in (edit.before, state):
            return _shown(ocr, proofs) | {"conflict": True}
        proofs = _changed(proofs, ocr, edit, state)
        file = book.proofs_file(edit.page)
        write_proofs(file.path, proofs, ocr, file.id)
        with file.path.open("rb") as written:
            os.fsync(written.fileno())
    book.list_proofs([file])
    return _shown(ocr, proofs)


def _changed(proofs: Proofs, ocr: Page, edit: LineEdit, state: str | None) -> Proofs:
    lines, removed = ([line for line in own if line.points != edit.points] for own in (proofs.lines, proofs.removed))
    known = next((line for line in (*proofs.lines, *ocr.lines) if line.points == edit.points), None)
    if state and not known and (under := lines_under(edit.points, lines)):
        raise InputError(f"The line lies over the confirmed line “{under[0].text}”. Take that one back first.")
    if state is not None:
        line = replace(known or Line(points=edit.points), text=state, right_to_left=edit.rtl, words=[])
        (lines if state else removed).append(line)
    return Proofs(lines, removed)
