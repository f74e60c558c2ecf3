"""The pages of a PDF that was read: where their print lies, and their earlier OCR."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pikepdf
from pikepdf import Matrix, Name, Rectangle

from ocrd_eval.errors import InputError

_SHOWING = {"Tj", "TJ", "'", '"'}
_PLACING = {"Td", "Tm", "T*"}
_INVISIBLE = 3  # of the modes in which text is drawn
_COVERING = 0.98  # share of a page's sides that an image must fill to hide the text that was drawn before it
_DEEPEST = 20  # of forms within forms, which a damaged file may nest in a circle


def open_pdf(path: Path) -> pikepdf.Pdf:
    try:
        return pikepdf.open(path)
    except (pikepdf.PdfError, pikepdf.PasswordError) as error:
        raise InputError(f"{path} cannot be read as a PDF ({error}). Give a whole copy without a password.") from None


def shown_box(page: pikepdf.Page) -> Rectangle:
    """A box may be given by any two opposite corners; the transformation puts them in order."""
    media, crop = (Matrix().transform(Rectangle(*map(float, box))) for box in (page.mediabox, page.cropbox))
    shown = media & crop
    return shown if shown.width > 0 and shown.height > 0 else media


class _State(NamedTuple):
    matrix: Matrix = Matrix()
    mode: int = 0
    alpha: float = 1
    covers: bool = True  # an image would hide all below it: nothing clips, masks or blends it


@dataclass
class _ContentStream:
    """Of a page or a form."""

    owner: Any
    instructions: list[Any]
    hidden: set[int] = field(default_factory=set)


class EarlierText:
    """The text of a page. What cannot be seen is an OCR layer: it is invisible, transparent or under the scan."""

    def __init__(self, page: pikepdf.Page) -> None:
        self._page, self._box = page, shown_box(page)
        self._contents: list[_ContentStream] = []
        self._visible: list[tuple[_ContentStream, int]] = []
        self._read(page, page.obj.get("/Resources", {}), _State(), 0)

    @property
    def visible_length(self) -> int:
        """In bytes, of which a character takes one or two."""
        operands = (content.instructions[place].operands[-1] for content, place in self._visible)
        parts = (part for each in operands for part in (each if isinstance(each, pikepdf.Array) else [each]))
        return sum(len(bytes(part)) for part in parts if isinstance(part, pikepdf.String))

    def remove_hidden(self, pdf: pikepdf.Pdf) -> None:
        for content in self._contents:
            if content.hidden:
                data = zlib.compress(pikepdf.unparse_content_stream(_without_hidden(content)))
                if content.owner is self._page:
                    self._page.obj.Contents = pdf.make_stream(data, Filter=Name.FlateDecode)
                else:
                    content.owner.write(data, filter=Name.FlateDecode)

    def _read(self, owner: Any, resources: Any, state: _State, depth: int) -> None:
        content, saved = _ContentStream(owner, list(pikepdf.parse_content_stream(owner))), []
        self._contents.append(content)
        for place, (operands, operator) in enumerate(content.instructions):
            name = str(operator)
            if name == "q":
                saved.append(state)
            elif name == "Q" and saved:
                state = saved.pop()
            elif name in ("W", "W*"):
                state = state._replace(covers=state.covers and self._is_whole(content.instructions[place - 1], state))
            elif not operands:
                continue
            elif name in _SHOWING:
                if state.mode == _INVISIBLE or (state.mode == 0 and not state.alpha):
                    content.hidden.add(place)
                else:
                    self._visible.append((content, place))
            elif name == "Tr":
                state = state._replace(mode=int(operands[0]))
            elif name == "cm" and len(operands) == 6:
                state = state._replace(matrix=Matrix(*map(float, operands)) @ state.matrix)
            elif name == "gs":
                settings = resources.get("/ExtGState", {}).get(operands[0], {})
                plain = settings.get("/BM", Name.Normal) == Name.Normal and settings.get("/SMask") in (
                    None,
                    Name("/None"),
                )
                state = state._replace(alpha=float(settings.get("/ca", state.alpha)), covers=state.covers and plain)
            elif name == "Do" and (drawn := resources.get("/XObject", {}).get(operands[0])) is not None:
                self._draw(drawn, resources, state, depth)

    def _draw(self, drawn: Any, resources: Any, state: _State, depth: int) -> None:
        state = state._replace(covers=state.covers and "/OC" not in drawn)
        if drawn.get("/Subtype") == Name.Form and depth < _DEEPEST:
            matrix = Matrix(*map(float, drawn.get("/Matrix", ()))) @ state.matrix
            covers = state.covers and self._fills(matrix, *map(float, drawn.get("/BBox", (0, 0, 0, 0))))
            self._read(
                drawn, drawn.get("/Resources", resources), state._replace(matrix=matrix, covers=covers), depth + 1
            )
        elif drawn.get("/Subtype") == Name.Image and state.covers and state.alpha == 1:
            masked = drawn.get("/ImageMask", False) or "/Mask" in drawn or "/SMask" in drawn
            if not masked and self._fills(state.matrix, 0, 0, 1, 1):
                for content, place in self._visible:
                    content.hidden.add(place)
                self._visible = []

    def _is_whole(self, path: Any, state: _State) -> bool:
        """Whether a clipping path leaves the whole page, as the rectangle does that many programs begin with."""
        if str(path.operator) != "re" or len(path.operands) != 4:
            return False
        x, y, width, height = map(float, path.operands)
        return self._fills(state.matrix, x, y, x + width, y + height)

    def _fills(self, matrix: Matrix, *edges: float) -> bool:
        covered = matrix.transform(Rectangle(*edges)) & self._box
        return min(covered.width / self._box.width, covered.height / self._box.height) >= _COVERING


def _without_hidden(content: _ContentStream) -> list[Any]:
    """A text object that shows nothing any more also loses its positions. Its settings outlast it, and so they stay."""
    kept: list[Any] = []
    start, shows = 0, False
    for place, instruction in enumerate(content.instructions):
        name = str(instruction.operator)
        if name == "BT":
            start, shows = len(kept), False
        elif name == "ET" and not shows:
            kept[start:] = [each for each in kept[start:] if str(each.operator) not in _PLACING]
        if place not in content.hidden:
            kept.append(instruction)
            shows |= name in _SHOWING
        elif name in ("'", '"'):  # these also begin a new line
            kept.append(pikepdf.ContentStreamInstruction([], pikepdf.Operator("T*")))
    return kept
