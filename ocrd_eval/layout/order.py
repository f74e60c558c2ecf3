"""Reading order and regions, from the boxes of lines alone. Right-to-left pages come mirrored."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import median

import numpy as np

from ocrd_eval.document import Box, Line


@dataclass(eq=False)
class Placed:
    """A line and where it stands on the level page."""

    line: Line
    box: Box
    initial: bool = False

    @property
    def height(self) -> int:
        return max(1, self.box.bottom - self.box.top)

    @property
    def middle(self) -> float:
        return (self.box.top + self.box.bottom) / 2

    @property
    def width(self) -> int:
        return self.box.right - self.box.left


@dataclass
class Block:
    lines: list[Placed] = field(default_factory=list)
    kind: str = "paragraph"

    @property
    def box(self) -> Box:
        return Box.around(point for line in self.lines for point in line.box.polygon)


def arrange(lines: list[Placed]) -> list[Block]:
    """Blocks of lines in reading order."""
    blocks = _blocks([line for line in lines if not line.initial], whole_page=True)
    for initial in (line for line in lines if line.initial):
        beside = (n for n, block in enumerate(blocks) if _touch(block.box, initial.box, initial.height // 3))
        blocks.insert(next(beside, len(blocks)), Block([initial], "drop-capital"))
    return blocks


def _blocks(lines: list[Placed], whole_page: bool = False) -> list[Block]:
    """Goes down the page, and column by column where a gutter runs through several rows."""
    strips = _strips(lines)
    blocks: list[Block] = []
    flow: list[Placed] = []
    if whole_page and strips and _is_one_row(strips[0]) and _is_head(strips):
        flow = sorted(strips.pop(0), key=lambda line: line.box.left)
    start = 0
    while start < len(strips):
        end = _gutter_end(strips, start)
        columns = _columns([line for strip in strips[start:end] for line in strip])
        if _side_by_side(columns):
            if _is_table(columns):
                flow += (line for strip in strips[start:end] for line in _row_by_row(strip))
            else:
                blocks += _paragraphs(flow) + _column_blocks(columns)
                flow = []
            start = end
        else:
            flow += _row_by_row(strips[start])
            start += 1
    return blocks + _paragraphs(flow)


def _is_head(strips: list[list[Placed]]) -> bool:
    """Whether the first strip stands apart, or is too short to begin the columns."""
    if len(strips) == 1:
        return False
    below = [line for strip in strips[1:4] for line in strip]
    gap = min(line.box.top for line in below) - max(line.box.bottom for line in strips[0])
    width = max(line.width for line in below)
    return gap > median(line.height for line in below) or min(line.width for line in strips[0]) < width / 4


def _column_blocks(columns: list[list[Placed]]) -> list[Block]:
    """One column after the other. A marginal note follows the paragraph that it stands beside."""
    widths = [max(line.width for line in column) for column in columns]
    notes: list[Block] = []
    blocks: list[Block] = []
    for number, (column, width) in enumerate(zip(columns, widths, strict=True)):
        marginal = number in (0, len(columns) - 1) and width < 0.3 * max(widths)
        (notes if marginal else blocks).extend(_blocks(column))
    followers: list[list[Block]] = [[] for _ in blocks]
    boxes = [block.box for block in blocks]
    for note in sorted(notes, key=lambda note: note.box.top):
        note.kind, first = "marginalia", note.lines[0].box
        followers[min(range(len(boxes)), key=lambda n: _distance(boxes[n], first))].append(note)
    return [each for block, after in zip(blocks, followers, strict=True) for each in (block, *after)]


def _distance(block: Box, note: Box) -> tuple[float, float]:
    y = (note.top + note.bottom) / 2
    return max(block.top - y, y - block.bottom, 0), max(block.left - note.right, note.left - block.right)


def _paragraphs(lines: list[Placed]) -> list[Block]:
    """Cuts a run of lines where one stands apart from the last, or is indented after a short one."""
    blocks: list[Block] = []
    usual = median(line.height for line in lines) if lines else 0
    for number, line in enumerate(lines):
        if not number or _begins_paragraph(line, lines[number - 1], lines[number + 1 : number + 2], usual):
            blocks.append(Block())
        blocks[-1].lines.append(line)
    return blocks


def _begins_paragraph(line: Placed, last: Placed, following: list[Placed], usual: float) -> bool:
    height = max(min(line.height, last.height), 0.8 * usual)
    if not _touch(line.box, last.box, height) or _same_row(line, last) or line.height > 1.8 * height:
        return True
    indented = all(line.box.left > other.box.left + height / 2 for other in (last, *following))
    justified = any(abs(other.box.right - line.box.right) < height / 3 for other in following)
    return justified and (indented or last.box.right < line.box.right - 2 * height)


def _touch(one: Box, other: Box, reach: float) -> bool:
    apart = (one.left - other.right, other.left - one.right, one.top - other.bottom, other.top - one.bottom)
    return max(apart) < reach


def _same_row(one: Placed, other: Placed) -> bool:
    shared = min(one.box.bottom, other.box.bottom) - max(one.box.top, other.box.top)
    wide = min(one.box.right, other.box.right) - max(one.box.left, other.box.left)
    return shared > min(one.height, other.height) / 2 and wide < min(one.width, other.width) / 2


def _is_one_row(lines: list[Placed]) -> bool:
    return all(len(column) == 1 for column in _columns(lines))


def _row_by_row(strip: list[Placed]) -> Iterator[Placed]:
    row: list[Placed] = []
    for line in sorted(strip, key=lambda line: line.middle):
        if row and not all(_same_row(line, other) for other in row):
            yield from sorted(row, key=lambda line: line.box.left)
            row = []
        row.append(line)
    yield from sorted(row, key=lambda line: line.box.left)


def _side_by_side(columns: list[list[Placed]]) -> bool:
    """Whether these are columns, rather than a row of pieces or lines set left and right in turn."""
    if len(columns) < 2:
        return False
    ordered = sorted(columns, key=len, reverse=True)
    tallest, top, bottom = ordered[0], *Block(ordered[0]).box[1::2]
    beside = [line for column in ordered[1:] for line in column if line.box.top < bottom and line.box.bottom > top]
    return len(tallest) > 1 and (len(beside) > 1 or (len(beside) == 1 and len(tallest) > 3))


def _is_table(columns: list[list[Placed]]) -> bool:
    """Beside the widest column stand short entries in most of its rows, like the numbers in a table of contents."""
    main, *others = sorted(columns, key=lambda column: -max(line.width for line in column))
    middles = np.array([line.middle for line in main])
    cells = [line for column in others for line in column]
    in_rows = sum(np.abs(middles - cell.middle).min() < cell.height / 3 for cell in cells)
    return median(cell.width / cell.height for cell in cells) < 6 and in_rows >= max(0.8 * len(cells), 0.5 * len(main))


def _gutter_end(strips: list[list[Placed]], start: int) -> int:
    """The end of the longest run of strips, from `start`, that leaves a gutter. One may open only further down."""
    spans: list[tuple[float, float]] = []
    opened = False
    for end in range(start, len(strips)):
        spans = _merged(spans + [_span(line) for line in strips[end]])
        if opened and len(spans) == 1:
            return end
        opened = len(spans) > 1
    return len(strips) if opened else start + 1


def _span(line: Placed) -> tuple[float, float]:
    slack = min(line.height, line.width) / 5
    return line.box.left + slack, line.box.right - slack


def _merged(spans: list[tuple[float, float]]) -> list[tuple[float, float]]:
    merged: list[tuple[float, float]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _groups(lines: list[Placed], spans: list[tuple[float, float]]) -> list[list[Placed]]:
    """The lines whose spans overlap, one group after the other."""
    groups: list[list[Placed]] = []
    reached = float("-inf")
    for (start, end), line in sorted(zip(spans, lines, strict=True), key=lambda pair: pair[0]):
        if start > reached:
            groups.append([])
        groups[-1].append(line)
        reached = max(reached, end)
    return groups


def _columns(lines: list[Placed]) -> list[list[Placed]]:
    return _groups(lines, [_span(line) for line in lines])


def _strips(lines: list[Placed]) -> list[list[Placed]]:
    return _groups(lines, [(line.box.top + line.height / 3, line.box.bottom - line.height / 3) for line in lines])
