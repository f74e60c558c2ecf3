"""A result as tables: a row for each system and page, and what a notebook shows."""

from collections.abc import Iterator
from html import escape

from ocrd_eval.evaluation.counts import Counts
from ocrd_eval.evaluation.notes import gate_notes, percent, verdict, warnings
from ocrd_eval.evaluation.page_counts import FIGURES
from ocrd_eval.evaluation.result import Result, Row

_FIELDS = ("errors", "reference", "substitutions", "deletions", "insertions", "rate", "normalized_rate")
_FIGURES = [f"{unit}_{field}" for unit in ("character", "word") for field in _FIELDS]
_OWN_COLUMNS = ["system", "page", *_FIGURES, "status"]


def columns_of(result: Result) -> list[str]:
    """A label that is named like one of our columns gives way."""
    further = [f"{kind}_{name}" for kind in _kinds(result) for name in FIGURES[kind]]
    own = {*_OWN_COLUMNS, *further}
    return _OWN_COLUMNS + [f"{name} (label)" if name in own else name for name in _labels(result)] + further


def rows_of(result: Result) -> Iterator[Row]:
    """Sums over the columns give the totals. Pages that were not scored have None for each figure."""
    columns, labels, kinds = columns_of(result), _labels(result), _kinds(result)
    for system in result.systems:
        missing = set(system.missing)
        for page in system.pages:
            figures = [getattr(unit, field) for unit in (page.characters, page.words) for field in _FIELDS]
            status = "missing" if page.id in missing else "scored"
            values = [system.name, page.id, *figures, status, *map(page.labels.get, labels)]
            further = page.counts.figures() if kinds else {}
            values += [further.get(kind, {}).get(name) for kind in kinds for name in FIGURES[kind]]
            yield dict(zip(columns, values, strict=True))
        for status, pages in (("unpaired", system.unpaired), ("failed", result.failed)):
            for page_id in pages:
                yield dict.fromkeys(columns) | {"system": system.name, "page": page_id, "status": status}


def _kinds(result: Result) -> list[str]:
    sums = [system.counts for system in result.systems]
    return [kind for kind in FIGURES if any(getattr(counts, kind) for counts in sums)]


def _labels(result: Result) -> list[str]:
    return sorted({name for page in result.pages for name in page.labels})


def notebook_view(result: Result) -> str:
    def cells(counts: Counts) -> list[str]:
        return [percent(counts.rate), f"{counts.errors:,}", f"{counts.reference:,}"]

    def row(tag: str, texts: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>"

    intervals = {rank.name: " to ".join(map(percent, rank.interval)) for rank in result.leaderboard if rank.interval}
    head = ["System", "CER", "Errors", "Characters", "WER", "Word errors", "Words", "Pages", "Without OCR"]
    rows = [row("th", head + ["95% interval of the CER"] * bool(intervals))]
    for system in sorted(result.systems, key=lambda system: system.total.characters.errors):
        characters, words = system.total
        texts = [system.name, *cells(characters), *cells(words), f"{len(system.pages):,}", f"{len(system.missing):,}"]
        rows.append(row("td", texts + [intervals.get(system.name, "–")] * bool(intervals)))
    texts = [f"A is {each.a}, B is {each.b}: {verdict(each, result)}." for each in result.comparisons]
    if estimate := result.attachments.get("estimate"):
        texts.append(f"The estimated CER is {percent(estimate['estimated_cer'], 1)}. {estimate['note']}")
    texts += [note.text for note in (*warnings(result), *gate_notes(result))]
    table = f"<table>{''.join(rows)}</table>" if result.pages else ""
    return table + "".join(f"<p>{escape(text)}</p>" for text in texts) + f"<small>{escape(result.signature)}</small>"
