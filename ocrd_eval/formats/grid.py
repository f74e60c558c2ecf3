"""Rows and columns for tables whose files do not number them."""

from collections.abc import Iterator, Sequence

from ocrd_eval.document import TableCell
from ocrd_eval.formats.values import number

WIDEST_SPAN = 1000  # as in HTML; guards against a span that fills the memory


def cells_in_rows(table: str, rows: Sequence[Sequence[tuple[str | None, str | None]]]) -> Iterator[TableCell]:
    """As HTML places them: each cell, given by its row and column span, takes the next column that is free."""
    free_from: dict[int, int] = {}  # the row, by column
    for row, cells in enumerate(rows):
        column = 0
        for down, across in cells:
            while free_from.get(column, 0) > row:
                column += 1
            cell = TableCell(table, row, column, _span(down, len(rows) - row), _span(across, WIDEST_SPAN))
            if cell.row_span > 1:
                free_from |= dict.fromkeys(range(column, column + cell.column_span), row + cell.row_span)
            column += cell.column_span
            yield cell


def _span(value: str | None, most: int) -> int:
    return max(1, min(most, int(number(value) or 1)))
