"""Sections as one HTML file that holds its style, its script and the script's data. All text is escaped here."""

import json
from collections.abc import Iterable, Sequence
from html import escape
from itertools import chain, starmap
from pathlib import Path

from ocrd_eval.files import write_chunks
from ocrd_eval.report.blocks import (
    Bar,
    Block,
    Cards,
    Cell,
    Link,
    Note,
    PerSystem,
    Plot,
    Sample,
    Section,
    Table,
    Terms,
    Widget,
)
from ocrd_eval.report.plots import svg

TEMPLATES = Path(__file__).with_name("templates")
LONGEST_SAMPLE = 60

compact_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def write_sections(
    path: Path, title: str, subtitle: str, sections: Sequence[Section], parts: Iterable[tuple[str, str]] = ()
) -> None:
    """A report of these sections. `parts` are named JSON texts for its script, beside those of the sections."""
    shown = [section for section in sections if section.blocks]
    before, after = _templates("report.html").split("<!-- content -->")
    links = "".join(f'<a href="#{escape(section.id)}">{escape(section.title)}</a>' for section in shown)
    style = _templates("common.css", "report.css")
    head = before.format(title=escape(title or "OCR quality"), subtitle=escape(subtitle), style=style, links=links)
    data = starmap(_data, chain(parts, *(section.parts for section in shown)))
    script = _templates("common.js", "scan.js", "diff.js", "report.js")
    write_chunks(path, chain([head], map(_section, shown), data, [after.format(script=script)]))


def _templates(*names: str) -> str:
    return "".join((TEMPLATES / name).read_text(encoding="utf-8") for name in names)


def _data(name: str, content: str) -> str:
    """JSON has < only inside strings, where its escape means the same but cannot end the element."""
    return f'<script type="application/json" id="part-{name}">' + content.replace("<", "\\u003c") + "</script>\n"


def _section(section: Section) -> str:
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
        case Terms(terms):
            shown = (f"<div><dt>{escape(term)}</dt> <dd>{escape(sense)}</dd></div>" for term, sense in terms.items())
            return f'<dl class="terms">{"".join(shown)}</dl>'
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
    head = "".join(
        f"<th{kind}><button>{escape(column)}</button></th>" for kind, column in zip(kinds, table.columns, strict=True)
    )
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
        case Link(text, str(address)):
            return f'<a href="{escape(address)}">{escape(text)}</a>'
        case Link(text, dict(target)):
            data = "".join(f' data-{name}="{escape(value)}"' for name, value in target.items())
            return f'<button class="link"{data}>{escape(text)}</button>'
    return f"{cell:,}" if isinstance(cell, int) else escape(str(cell))
