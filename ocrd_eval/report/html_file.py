"""Sections as one HTML file that holds its style, its script and the script's data."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import chain, starmap
from pathlib import Path

from ocrd_eval.report.blocks import Section
from ocrd_eval.report.markup import section_html
from ocrd_eval.report.output import write_chunks

TEMPLATES = Path(__file__).with_name("templates")
_FILES = ("report.html", "report.css", "diff.js", "report.js")


def write_sections(
    path: Path, title: str, subtitle: str, sections: Sequence[Section], parts: Iterable[tuple[str, str]] = ()
) -> None:
    """A report of these sections. `parts` are named JSON texts for its script."""
    shown = [section for section in sections if section.blocks]
    template, style, *scripts = ((TEMPLATES / name).read_text(encoding="utf-8") for name in _FILES)
    before, after = template.split("<!-- content -->")
    links = "".join(f'<a href="#{escape(section.id)}">{escape(section.title)}</a>' for section in shown)
    head = before.format(title=escape(title or "OCR quality"), subtitle=escape(subtitle), style=style, links=links)
    body = chain(map(section_html, shown), starmap(_data, parts))
    write_chunks(path, chain([head], body, [after.format(script="".join(scripts))]))


def _data(name: str, content: str) -> str:
    """JSON has < only inside strings, where its escape means the same but cannot end the element."""
    return f'<script type="application/json" id="part-{name}">' + content.replace("<", "\\u003c") + "</script>\n"
