"""Blocks as HTML. All text passes through `escape` here."""

from html import escape

from ocrd_eval.report.blocks import Bar, Block, Cards, Cell, Link, Note, PerSystem, Plot, Sample, Section, Table, Widget
from ocrd_eval.report.plots import svg

LONGEST_SAMPLE = 60


def section_html(section: Section) -> str:
    blocks = "\n".join(map(_block, section.blocks))
    heading = f"<h2>{escape(section.title)}</h2>"
    return f'<section id="{escape(section.id)}">{heading}<div class="blocks">\n{blocks}</div></section>\n'


def _block(block: Block) -> str:
    match block:
        case Note(text, warning):
            return f'<p class="{"warning" if warning else "lead"}">{escape(text)}</p>'
        case Cards(cards):
            shown = (
                f"<div><span>{label}</span><b>{value}</b><small>{note}</small></div>"
                for label, value, note in (map(escape, card) for card in cards)
            )
            return f'<div class="cards">{"".join(shown)}</div>'
        case PerSystem(system, blocks):
            return f'<div class="system" data-system="{escape(system)}">{"".join(map(_block, blocks))}</div>'
        case Widget(id):
            return f'<div class="panel" id="{escape(id)}"></div>'
        case Plot():
            return _panel(block.title, svg(block), block.note) if any(series.points for series in block.series) else ""
        case Table():
            return _panel(block.title, _table(block), block.note, block.wide or not block.title) if block.rows else ""


def _panel(title: str, body: str, note: str, wide: bool = False) -> str:
    heading = f"<h3>{escape(title)}</h3>" if title else ""
    footer = f'<p class="note">{escape(note)}</p>' if note else ""
    return f'<div class="panel{" wide" * wide}">{heading}{body}{footer}</div>'


def _table(table: Table) -> str:
    kinds = ["" if index < table.text_columns else ' class="figure"' for index in range(len(table.columns))]
    head = "".join(f"<th{kind}>{escape(column)}</th>" for kind, column in zip(kinds, table.columns, strict=True))
    rows = (
        "".join(f"<td{kind}>{_cell(cell)}</td>" for kind, cell in zip(kinds, row, strict=True)) for row in table.rows
    )
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="scroll"><table><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table></div>'


def _cell(cell: Cell) -> str:
    match cell:
        case Sample(text, before, after):
            shown = f'<mark class="sample">{escape(text[:LONGEST_SAMPLE])}{"…" * (len(text) > LONGEST_SAMPLE)}</mark>'
            around = [f'<span class="context">{escape(side)}</span>' if side else "" for side in (before, after)]
            return f'<bdi class="text{" example" * bool(before or after)}">{shown.join(around)}</bdi>'
        case Bar(text, length):
            return f'<span class="bar" style="--length:{100 * min(max(length, 0), 1):.1f}%">{escape(text)}</span>'
        case Link(text, target):
            data = "".join(f' data-{name}="{escape(value)}"' for name, value in target.items())
            return f'<button class="link"{data}>{escape(text)}</button>'
    return f"{cell:,}" if isinstance(cell, int) else escape(cell)
