"""The cells of a table, from the lines in it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ocrd_eval.document import TableCell
from ocrd_eval.layout.blocks import LayoutBlock
from ocrd_eval.layout.gaps import COLUMN
from ocrd_eval.layout.tracing import Trace, boxes_of, in_rows, usual_height

SPANNING = 0.15  # the share of rows that may run across a gap between columns, as headings do
FURTHER_ROWS = 4  # at most so many are added at each end
RULED_ROWS = 4  # lines; if rules leave no more between them, each such band is one row


def find_cells(
    traces: Sequence[Trace], rules: Sequence[np.ndarray], name: str, right_to_left: bool
) -> list[LayoutBlock]:
    """Row by row. Columns are counted from the left in either direction."""
    lines = in_rows(traces)
    edges = _column_edges(lines)
    cells = []
    for number, row in enumerate(_rows(lines, rules, edges)):
        spans: list[tuple[int, int, list[Trace]]] = []
        for (first, last), trace in sorted(
            ((_columns(trace, edges), trace) for trace in row), key=lambda pair: pair[0]
        ):
            if spans and first <= spans[-1][1]:
                spans[-1] = spans[-1][0], max(last, spans[-1][1]), [*spans[-1][2], trace]
            else:
                spans.append((first, last, [trace]))
        for first, last, members in reversed(spans) if right_to_left else spans:
            cell = LayoutBlock.of([trace for line in in_rows(members) for trace in line], "paragraph")
            cell.cell = TableCell(name, number, first, 1, last - first + 1)
            cells.append(cell)
    return cells


def tabulated(traces: Sequence[Trace]) -> list[Trace]:
    """Those that make a table, without the running text above and below it. None, if few stand side by side."""
    rows = in_rows(traces)
    parted = [number for number, row in enumerate(rows) if len(row) > 1]
    if len(parted) < max(2, len(rows) / 3):
        return []
    return [trace for row in rows[parted[0] : parted[-1] + 1] for trace in row]


def with_further_rows(table: list[Trace], traces: Sequence[Trace]) -> list[Trace]:
    """The network's table often lacks its first or last rows."""
    boxes, height = boxes_of(table), usual_height(table)
    (left, top), (right, bottom) = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
    rows = in_rows([trace for trace in traces if left < trace.centre[0] < right and not top < trace.middle < bottom])
    for edge, outwards in (
        (top, [row for row in rows if row[0].middle < top][::-1]),
        (bottom, [row for row in rows if row[0].middle > bottom]),
    ):
        for row in outwards[:FURTHER_ROWS]:
            if (
                len(row) < 2
                or abs(row[0].middle - edge) > 1.6 * height
                or min(trace.width for trace in row) > COLUMN * height
            ):
                break
            table, edge = table + row, row[0].middle
    return table


def _column_edges(lines: list[list[Trace]]) -> np.ndarray:
    """Places that many rows have a gap at, and hardly any runs across."""
    size = round(max(trace.right for line in lines for trace in line)) + 1
    covered, inside = np.zeros((2, size))
    for line in lines:
        inside[max(0, round(line[0].left)) : round(line[-1].right)] += 1
        for trace in line:
            covered[max(0, round(trace.left)) : round(trace.right)] += 1
    free = np.flatnonzero((covered <= SPANNING * len(lines)) & (inside > 2 * covered))
    gaps = np.split(free, np.flatnonzero(np.diff(free) > 1) + 1) if len(free) else []
    clearest = (gap[covered[gap] == covered[gap].min()] for gap in gaps)
    # A column with few entries lies within such a gap, with nothing on either side of it.
    return np.array([part.mean() for gap in clearest for part in np.split(gap, np.flatnonzero(np.diff(gap) > 1) + 1)])


def _columns(trace: Trace, edges: np.ndarray) -> tuple[int, int]:
    slack = min(trace.height, trace.width) / 2
    first, last = np.searchsorted(edges, [trace.left + slack, trace.right - slack]).tolist()
    return first, last


def _rows(lines: list[list[Trace]], rules: Sequence[np.ndarray], edges: np.ndarray) -> list[list[Trace]]:
    """Each line is a row, unless rules part the rows. Numbers in a column are never one cell, so most tell."""
    left, right = min(line[0].left for line in lines), max(line[-1].right for line in lines)
    wide = [rule for rule in rules if min(rule[-1, 0], right) - max(rule[0, 0], left) > 0.7 * (right - left)]
    bands: dict[int, list[list[Trace]]] = {}
    for line in lines:
        above = sum(np.interp(line[0].left, *rule.T) < line[0].curve[0, 1] for rule in wide)
        bands.setdefault(int(above), []).append(line)
    ruled = len(bands) > 3
    rows = []
    for number, band in enumerate(bands.values()):
        is_head = number == 0 and len(band) < len(lines) / 2
        together = (ruled or is_head) and len(band) <= RULED_ROWS
        rows += [[trace for line in band for trace in line]] if together else band
    return rows
