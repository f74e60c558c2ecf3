"""A result's summary as plain text."""

import unicodedata
from collections.abc import Iterator
from heapq import nlargest

from ocrd_eval.evaluation.notes import gate_notes, warnings
from ocrd_eval.evaluation.result import Result, SystemResult
from ocrd_eval.report import overview
from ocrd_eval.report.blocks import Cell, Sample, Table
from ocrd_eval.report.wording import counted, percent, visible

LISTED = 10
WIDEST_SAMPLE = 30
PADDING = 20  # correct characters that each page is ranked with, or misread page numbers would be the worst


def summary(result: Result, brief: bool = False) -> str:
    """A `brief` one leaves the explanations to the report."""
    parts = [_harmless(overview.about(result))]
    if pages := result.pages:
        parts += [f"{counted(len(pages), 'page')}  {result.signature}", table_text(overview.leaderboard(result))]
        tables = [overview.comparisons(result)] if result.comparisons else []
        for label, found in result.groups.items():
            if not brief or label == "book":
                tables.append(overview.group_table(f"By {label}", found.groups, found.p))
        if any(page.characters.reference for page in pages):
            tables += [_worst_pages(result)] if len(pages) > 1 else []
        tables += [] if brief else _explanations(result)
        parts += [table_text(table) for table in tables if table.rows]
    passed = [note for note in gate_notes(result) if not note.warning]  # a failure goes to standard error
    parts.append("\n".join(_harmless(note.text) for note in (*warnings(result), *passed)))
    return "\n\n".join(filter(None, parts))


def _explanations(result: Result) -> Iterator[Table]:
    """Of many systems only the best, or their tables would push the leaderboard off the screen."""
    systems = result.systems
    explained = systems if len(systems) <= 2 else [min(systems, key=lambda system: system.total.characters.errors)]
    for system in explained if any(page.characters.reference for page in result.pages) else ():
        others = "" if explained is systems else "This is the best system. The HTML report explains the others too."
        yield from (_confusions(system)._replace(note=others), *_findings(system))
    for system in systems:
        yield from _structure(system, whole=any(system is each for each in explained))


def _worst_pages(result: Result) -> Table:
    across = list(zip(*(system.pages for system in result.systems), strict=True))
    worst = nlargest(
        LISTED // 2,
        across,
        key=lambda pages: sum(p.characters.errors for p in pages) / (pages[0].characters.reference + PADDING),
    )
    rows: list[list[Cell]] = [
        [pages[0].id, pages[0].characters.reference, *(percent(page.characters.rate) for page in pages)]
        for pages in worst
        if any(page.characters.errors for page in pages)
    ]
    return Table("Worst pages", ["Page", "Characters", *(f"CER {system.name}" for system in result.systems)], rows)


def _confusions(system: SystemResult) -> Table:
    rows: list[list[Cell]] = [[Sample(each.gt), Sample(each.ocr), each.times] for each in system.confusions(LISTED)]
    return Table(f"Most frequent confusions of {system.name}", ["Truth", "OCR", "Times"], rows, text_columns=2)


def _findings(system: SystemResult) -> list[Table]:
    if not system.measures:
        return []
    from ocrd_eval.report import findings

    failures = [table._replace(rows=table.rows[: LISTED // 2]) for table in findings.failures(system)]
    return [findings.causes(system), findings.ladder(system), findings.rules(system), *failures]


def _structure(system: SystemResult, whole: bool) -> list[Table]:
    if not system.measures:
        return []
    from ocrd_eval.report import findings

    return [*findings.tables(system), *findings.layout(system)[: None if whole else 1]]


def table_text(table: Table) -> str:
    shown = 3 * LISTED
    rows = [[cell_text(cell) for cell in row] for row in (table.columns, *table.rows[:shown])]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = [_harmless(table.title)] if table.title else []
    for row in rows:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [
            cell + gap if at < table.text_columns else gap + cell
            for at, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        ]
        lines.append("  " + "  ".join(cells).rstrip())
    if len(table.rows) > shown:
        lines.append(f"  and {len(table.rows) - shown:,} more in the JSON and HTML reports")
    return "\n".join(lines + ([f"  {_harmless(table.note)}"] if table.note else []))


def cell_text(cell: Cell) -> str:
    if isinstance(cell, Sample):
        return (visible(cell.text[:WIDEST_SAMPLE]) or "∅") + "…" * (len(cell.text) > WIDEST_SAMPLE)
    return f"{cell:,}" if isinstance(cell, int) else _harmless(cell if isinstance(cell, str) else cell.text)


def _harmless(text: str) -> str:
    """Names of pages and systems must not steer the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else visible(c) for c in text)


def _width(text: str) -> int:
    marks = sum(unicodedata.category(character) in ("Mn", "Me") for character in text)
    return len(text) - marks + sum(unicodedata.east_asian_width(character) in "WF" for character in text)
