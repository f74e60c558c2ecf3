"""The reading order of blocks: the page is cut at its rules and gutters until nothing is left to cut."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ocrd_eval.layout.blocks import LayoutBlock
from ocrd_eval.layout.gaps import COLUMN
from ocrd_eval.layout.tracing import boxes_of, in_rows

HEAD = ("header", "page-number")
FOOT = ("catch-word", "signature-mark", "page-number")  # in this order, as a catchword continues the text
SLACK = 0.8  # line heights by which a block may reach into a gutter
SPANNING = 0.8  # a rule of this share of the width parts all above it from all below
SECTION_GAP = 3  # line heights of blank across all columns, after which they begin anew
NOTE_WIDTH = 0.3  # of the text's width; a narrower column at its side holds marginal notes
INSET_LINES = 10  # a caption or a quotation has no more, and the column that runs around it no fewer
DEEPEST = 60  # cuts within cuts; only noise goes further


@dataclass(eq=False)
class Placed:
    """Where a block or a rule stands, with the columns upright and read from the left."""

    left: float
    top: float
    right: float
    bottom: float
    block: LayoutBlock | None = None
    rule: np.ndarray | None = None

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def kind(self) -> str:
        return self.block.kind if self.block else ""

    @property
    def lines(self) -> int:
        return len(self.block.traces) if self.block else 0

    def shares_width(self, other: Placed) -> bool:
        return min(self.right, other.right) > max(self.left, other.left)


@dataclass(frozen=True)
class ReadingOrder:
    height: float  # of a usual line
    slant: float = 0
    right_to_left: bool = False

    def of(
        self, blocks: Sequence[LayoutBlock], flows: Sequence[list[LayoutBlock]], rules: Sequence[np.ndarray]
    ) -> list[LayoutBlock]:
        """`flows` are the blocks that follow each other down a column. Kinds that do not fit are corrected."""
        places = [self._place(block) for block in blocks]
        initials = [place for place in places if place.kind == "drop-capital"]
        body = [place for place in places if place.kind != "drop-capital"]
        head, foot, footnotes, notes = self._set_apart(body)
        apart = {*head, *foot, *footnotes, *notes}
        insets = self._insets([place for place in body if place not in apart], flows)
        apart.update(insets)
        walls = [replace(Placed(*rule.min(axis=0), *rule.max(axis=0)), rule=rule) for rule in map(self._upright, rules)]
        text = self._cut([place for place in body if place not in apart] + walls, notes, 0)
        for inset, hosts in sorted(insets.items(), key=lambda item: -item[0].top):
            text.insert(
                max((at + 1 for at, place in enumerate(text) if place.block in hosts), default=len(text)), inset
            )
        ordered = head + _with_notes(text, notes) + self._cut(footnotes, [], DEEPEST // 2) + foot
        for initial in initials:
            start = Placed(
                initial.right, initial.top + self.height / 2, initial.right + 2 * self.height, initial.top + self.height
            )
            begun = min(ordered, key=lambda place: sum(_distance(place, start)), default=None)
            ordered.insert(ordered.index(begun) if begun else 0, initial)
        return [place.block for place in ordered if place.block]

    def _upright(self, points: np.ndarray) -> np.ndarray:
        x = points[:, 0] - self.slant * points[:, 1]
        return np.column_stack([-x, points[:, 1]])[::-1] if self.right_to_left else np.column_stack([x, points[:, 1]])

    def _place(self, block: LayoutBlock) -> Placed:
        ends = [trace.curve[[0, -1]] for trace in block.traces] or [block.box.reshape(2, 2)]
        xs = self._upright(np.vstack(ends))[:, 0]
        return Placed(xs.min(), block.box[1], xs.max(), block.box[3], block)

    def _set_apart(self, places: list[Placed]) -> tuple[list[Placed], ...]:
        """What stands at the head, at the foot, in footnotes and in the margins."""
        text = [place for place in places if place.lines and place.kind not in (*HEAD, *FOOT, "marginalia")]
        top = min((place.top for place in text), default=np.inf) + self.height / 2
        bottom = max((place.bottom for place in text), default=-np.inf) - self.height
        head = [place for place in places if place.kind in HEAD and place.top < top and place.lines < 3]
        first = min((place.bottom for place in head), default=np.inf)
        head = [place for place in head if place.top < first or place.bottom < top]  # else an entry's number
        head += [place for place in text if head and place.lines == 1 and place.bottom < first + self.height / 2]
        foot = [
            place
            for place in places
            if place.kind in FOOT and place.bottom > bottom and place.lines < 3 and place not in head
        ]
        wide = [place for place in text if place.lines > 1 and place.kind == "paragraph"]
        notes = [place for place in places if place.kind == "marginalia" and self._in_margin(place, wide)]
        settled = {*head, *foot, *notes}
        footnotes, footer = self._below_text([place for place in places if place.lines and place not in settled])
        for block in (place.block for place in head if place.block):
            block.kind = self._kind_at_head(block)
        fitting = {*settled, *footnotes, *footer}
        for place in places:
            if place.block and place.kind in (*HEAD, *FOOT, "footnote", "marginalia") and place not in fitting:
                place.block.kind = "heading" if place.kind == "header" and place.top >= top else "paragraph"
        return (
            self._row_by_row(head),
            sorted(foot, key=lambda place: (FOOT.index(place.kind), place.left)) + footer,
            footnotes,
            notes,
        )

    def _below_text(self, places: list[Placed]) -> tuple[list[Placed], list[Placed]]:
        """The footnotes with the short blocks among them, and what stands well below, such as a library's notice."""
        noted = [place for place in places if place.kind == "footnote"]
        start = min((place.top for place in noted), default=np.inf) - self.height / 2
        short = [place for place in places if place not in noted and place.lines < 3 and place.top > start]
        end = max((place.bottom for place in places if place not in noted and place not in short), default=-np.inf)
        among = [place for place in short if place.top > end + self.height]
        main = [place for place in places if place not in noted and place not in among]
        noted = [place for place in noted if not any(it.top > place.top and it.shares_width(place) for it in main)]
        last = max((place.bottom for place in noted), default=np.inf) + SECTION_GAP * self.height
        for place in among if noted else ():
            if place.block:
                place.block.kind = "footer" if place.top > last else "footnote"
        footer = [place for place in among if place.kind == "footer"]
        return noted + [place for place in among if place.kind == "footnote"], self._row_by_row(footer)

    def _kind_at_head(self, block: LayoutBlock) -> str:
        """A running title and a page number look alike, but for their length and their text."""
        text = "".join(trace.line.text for trace in block.traces)
        letters = sum(map(str.isalpha, text.strip("IVXLivxlj. "))) if text else block.width / self.height - 1
        return "header" if letters > 3 else "page-number" if any(map(str.isdigit, text)) else block.kind

    def _insets(self, places: list[Placed], flows: Sequence[list[LayoutBlock]]) -> dict[Placed, set[LayoutBlock]]:
        """The pictures and captions that columns run around, each with the blocks of those columns."""
        insets: dict[Placed, set[LayoutBlock]] = {}
        small = [place for place in places if place.block and place.lines <= INSET_LINES]
        boxes = np.array([place.block.box for place in small if place.block]).reshape(-1, 4)
        for flow in flows:
            lines = boxes_of([trace for block in flow for trace in block.traces])
            if len(lines) < INSET_LINES:
                continue
            middles = (lines[:, 1] + lines[:, 3]) / 2
            for number in np.flatnonzero((boxes[:, 1] > lines[0, 1]) & (boxes[:, 3] < lines[-1, 3])):
                left, top, right, bottom = boxes[number]
                over = np.minimum(lines[:, 2], right) - np.maximum(lines[:, 0], left) > self.height
                above = np.sum(over & (lines[:, 1] < top))
                beside = np.any((middles > top) & (middles < bottom))
                if beside and small[number].block not in flow and 0 < above < over.sum() > 3:
                    insets.setdefault(small[number], set()).update(flow)
        return insets

    def _in_margin(self, note: Placed, text: list[Placed]) -> bool:
        return any(place.width > 1.8 * note.width and _is_beside(place, note, self.height) for place in text)

    def _cut(self, places: list[Placed], notes: list[Placed], depth: int) -> list[Placed]:
        """Marginal notes that only the cuts bring out are added to `notes`."""
        blocks = [place for place in places if place.block]
        if len(blocks) < 2 or depth > DEEPEST:
            return sorted(blocks, key=lambda place: place.top)
        left, right = min(place.left for place in blocks), max(place.right for place in blocks)
        top, bottom = min(place.top for place in blocks), max(place.bottom for place in blocks)
        rules = [
            replace(place, left=max(place.left, left), right=min(place.right, right))
            for place in places
            if not place.block and top + self.height / 2 < (place.top + place.bottom) / 2 < bottom - self.height / 2
        ]
        rules = [rule for rule in rules if rule.width > self.height]
        places = blocks + rules
        if spanning := [rule for rule in rules if rule.width > SPANNING * (right - left)]:
            parts = _between(spanning, [place for place in places if place not in spanning])
        elif self._side_by_side(parts := self._columns(places)):
            if rows := self._as_rows(parts):
                return rows
            parts = self._peeled(places) or (_without_notes(parts, notes) if depth < DEEPEST // 2 else parts)
        elif len(parts := self._bands(places)) == 1:
            parts = self._strips(places)
            if len(parts) == 1 and len(parts := self._columns(places)) == 1:
                parts = self._forced(blocks)
        return [place for part in parts for place in self._cut(part, notes, depth + 1)]

    def _peeled(self, places: list[Placed]) -> list[list[Placed]]:
        """A title above all columns, or an imprint well below them, belongs to none, however narrow it is."""
        first, *middle = self._strips([place for place in places if place.block])
        if middle and len(first) == 1 and first[0].lines in (1, 2) and first[0].kind != "paragraph":
            return [first, [place for place in places if place is not first[0]]]
        last = middle[-1] if middle else []
        others = [place for place in places if place not in last]
        end = max((place.bottom for place in others if place.block), default=np.inf) + self.height / 2
        return [others, last] if last and all(place.lines == 1 and place.top > end for place in last) else []

    def _span(self, place: Placed) -> tuple[float, float]:
        slack = min(SLACK * self.height, place.width / 3)
        return place.left + slack, place.right - slack

    def _columns(self, places: list[Placed]) -> list[list[Placed]]:
        return _groups(places, [self._span(place) for place in places])

    def _strips(self, places: list[Placed]) -> list[list[Placed]]:
        slacks = (min(0.35 * self.height, (place.bottom - place.top) / 2) for place in places)
        return _groups(
            places, [(place.top + slack, place.bottom - slack) for place, slack in zip(places, slacks, strict=True)]
        )

    def _side_by_side(self, columns: list[list[Placed]]) -> bool:
        """Whether these are columns, rather than lines that are set to the left and to the right in turn."""
        filled = sorted(columns, key=lambda column: -sum(place.lines for place in column))
        others = [place for column in filled[1:] for place in column if place.block]
        return any(
            min(one.bottom, other.bottom) - max(one.top, other.top) > 1.3 * self.height
            for one in filled[0]
            for other in others
        ) or (len(others) > 3 and all(sum(place.lines for place in column) > 3 for column in filled[:2]))

    def _bands(self, places: list[Placed]) -> list[list[Placed]]:
        """From top to bottom, the longest runs of strips that leave a gutter, and the strips between them."""
        strips, bands, start = self._strips(places), [], 0
        while start < len(strips):
            end, band, spans = start + 1, strips[start], list(map(self._span, strips[start]))
            opened = len(_merged(spans)) > 1
            for after, strip in enumerate(strips[start + 1 :], start + 1):
                gap = min(place.top for place in strip) - max(place.bottom for place in strips[after - 1])
                spans = _merged(spans + list(map(self._span, strip)))
                if (opened and len(spans) == 1) or gap > SECTION_GAP * self.height:
                    break
                opened = len(spans) > 1
                end = after + 1 if opened else end
            band = [place for strip in strips[start:end] for place in strip]
            if end > start + 1 and not self._side_by_side(self._columns(band)):
                end, band = start + 1, strips[start]
            bands.append(band)
            start = end
        return bands

    def _forced(self, places: list[Placed]) -> list[list[Placed]]:
        """Where articles interlock, the cut that harms least. A block that it runs through goes with its start."""
        spans = np.array([self._span(place) for place in places])
        depths = np.array([(place.top + self.height / 2, place.bottom - self.height / 2) for place in places])
        cuts = []
        for along, across in ((spans, depths), (depths, spans)):
            for at in np.unique(along[:, 0])[1:]:
                crossed = (along[:, 0] < at) & (along[:, 1] > at)
                harm = np.minimum(at - along[:, 0], along[:, 1] - at) * (np.ptp(across, axis=1) + self.height)
                between = min(np.sum(along[:, 1] <= at), np.sum(along[:, 0] >= at))
                cuts.append((harm[crossed].sum() if between else np.inf, along[:, 0] < at))
        harm, first = min(cuts, key=lambda cut: cut[0], default=(np.inf, None))
        if first is None or harm == np.inf:
            return [[place] for place in self._row_by_row(places)]
        return [
            [place for place, side in zip(places, first, strict=True) if side == wanted] for wanted in (True, False)
        ]

    def _row_by_row(self, places: list[Placed]) -> list[Placed]:
        rows = _groups(places, [(place.top, place.top + 0.6 * self.height) for place in places])
        return [place for row in rows for place in sorted(row, key=lambda place: place.left)]

    def _as_rows(self, columns: list[list[Placed]]) -> list[Placed]:
        """Line by line, if short entries stand in most rows of the widest column, as in a table of contents."""
        blocks = [[place.block for place in column if place.block] for column in columns]
        if any(not block.traces for column in blocks for block in column):
            return []
        main, *others = sorted(blocks, key=lambda column: -max((block.width for block in column), default=0))
        entries = [trace for column in others for block in column for trace in block.traces]
        lines = [trace for block in main for trace in block.traces]
        rows = in_rows(lines + entries)
        shared = sum(len(row) > 1 for row in rows)
        widths = np.array([trace.width / trace.height for trace in entries])
        if widths[widths > COLUMN].sum() > widths.sum() / 3 or np.median(widths) > 5 or shared < 0.5 * len(rows):
            return []
        traces = [trace for row in rows for trace in (row[::-1] if self.right_to_left else row)]
        is_table = sum(len(row) > 2 for row in rows) >= max(3, len(rows) / 2)
        return [self._place(LayoutBlock.of(traces, "table" if is_table else "paragraph"))]


def _between(rules: list[Placed], places: list[Placed]) -> list[list[Placed]]:
    parts: list[list[Placed]] = [[] for _ in range(len(rules) + 1)]
    for place in places:
        x, y = (place.left + place.right) / 2, (place.top + place.bottom) / 2
        parts[sum(bool(np.interp(x, *rule.rule.T) < y) for rule in rules if rule.rule is not None)].append(place)
    return parts


def _without_notes(columns: list[list[Placed]], notes: list[Placed]) -> list[list[Placed]]:
    widths = [max(place.width for place in column) for column in columns]
    lines = [sum(place.lines for place in column if place.kind != "heading") for column in columns]
    spans = [trace.width for column in columns for place in column if place.block for trace in place.block.traces]
    widest = max(spans, default=0)
    if sum(span > widest * 2 / 3 for span in spans) < 2:  # a masthead, whose title has small print at its sides
        return columns
    kept = []
    for number, (column, width) in enumerate(zip(columns, widths, strict=True)):
        blocks = [place.block for place in column if place.block]
        is_narrow = width < NOTE_WIDTH * min(max(widths), widest) and lines[number] < 1.5 * lines[np.argmax(widths)]
        if (
            number in (0, len(columns) - 1)
            and is_narrow
            and len(columns) <= 4
            and all(block.traces for block in blocks)
        ):
            notes += (place for place in column if place.block)
            for block in blocks:
                block.kind = "marginalia"
        else:
            kept.append(column)
    return kept


def _with_notes(text: list[Placed], notes: list[Placed]) -> list[Placed]:
    """A marginal note follows the paragraph that it begins beside."""
    followers: dict[Placed | None, list[Placed]] = {}
    for note in sorted(notes, key=lambda note: note.top):
        first = replace(note, bottom=note.top + (note.bottom - note.top) / note.lines / 2)
        first.top = first.bottom
        beside = min((place for place in text if place.lines), key=lambda place: _distance(place, first), default=None)
        followers.setdefault(beside, []).append(note)
    return [each for place in text for each in (place, *followers.get(place, ()))] + followers.get(None, [])


def _is_beside(one: Placed, other: Placed, height: float) -> bool:
    down, across = _distance(one, other)
    return down < height / 2 and across < 6 * height


def _distance(one: Placed, other: Placed) -> tuple[float, float]:
    """Down and across."""
    return max(one.top - other.bottom, other.top - one.bottom, 0), max(
        one.left - other.right, other.left - one.right, 0
    )


def _merged(spans: list[tuple[float, float]]) -> list[tuple[float, float]]:
    merged: list[tuple[float, float]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _groups(places: list[Placed], spans: list[tuple[float, float]]) -> list[list[Placed]]:
    """The places whose spans overlap, one group after the other."""
    starts = [start for start, _ in _merged(spans)]
    groups: list[list[Placed]] = [[] for _ in starts]
    for place, number in zip(places, np.searchsorted(starts, [start for start, _ in spans], "right"), strict=True):
        groups[number - 1].append(place)
    return groups
