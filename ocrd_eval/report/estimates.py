"""Estimated error rates as JSON and as blocks. Every place that shows one calls it an estimate."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ocrd_eval.errors import name_some
from ocrd_eval.estimation.clues import KINDS
from ocrd_eval.estimation.estimates import Estimate, Estimates, Observation
from ocrd_eval.evaluation.counts import error_rate, share
from ocrd_eval.inputs.pairing import Source
from ocrd_eval.parallel import process
from ocrd_eval.report.blocks import Bar, Block, Card, Cards, Cell, Note, Plot, Section, Table, Terms, Widget
from ocrd_eval.report.html_file import compact_json
from ocrd_eval.report.scans import embedded_scan
from ocrd_eval.report.sections import CER, books_section
from ocrd_eval.report.standalone import Standalone, with_diagonal
from ocrd_eval.report.terminal import LISTED, table_text
from ocrd_eval.report.wording import NOT_DEFINED, counted, percent

NOTABLE = 0.1  # the share of a page that must seem lost or misplaced for the page to be named
MOST_PLOTTED = 1000  # pages
MOST_SCANS = 12  # each adds about 200 kB to a report
UNCALIBRATED = (
    "These are estimates, not measurements. Their order is more reliable than their level, "
    "which a few pages of ground truth would calibrate."
)
CALIBRATED = "These are estimates, not measurements, calibrated on ground truth from {}. Intervals are of 90%."


def estimate_report(
    result: Estimates, systems: list[str], signature: str, failed: Mapping[str, str], sources: Mapping[str, Source] = {}
) -> Standalone:
    """`sources` says where the text of each page is, so that the worst can be shown."""
    saved = {"system": systems[0], "compared_with": systems[1:], **estimates_json(result)}
    title = f"Estimated quality of {systems[0]}"
    sections = [books_section([], saved["books"], None), estimate_section(saved, sources)]
    return Standalone(title, signature if result.calibrated_on else "", saved, sections, failed)


def estimates_json(result: Estimates) -> dict[str, Any]:
    """The members of a report. Rank 1 is the worst."""
    pages = [_page(page, result.pages.get(page.id)) for page in result.observations]
    books = [_book(book, own.observations, result) for book, own in result.by_book().items()]
    _rank(pages)
    _rank(books)
    sizes = [
        (page["characters"] + page["unread_characters"] or 1, page["estimated_cer"]) for page in pages if "rank" in page
    ]
    about = {
        "note": CALIBRATED.format(counted(result.calibrated_on, "page")) if result.calibrated_on else UNCALIBRATED,
        "evidence": [kind for kind in KINDS if any(kind in page.clues.evidence for page in result.observations)],
        "calibrated_on": result.calibrated_on,
        "estimated_cer": share(sum(size * rate for size, rate in sizes), sum(size for size, _ in sizes)),
    }
    return {"estimate": about, "books": books, "pages": pages}


def _rank(rows: list[dict[str, Any]]) -> None:
    estimated = [row for row in rows if row["estimated_cer"] is not None]
    for rank, row in enumerate(sorted(estimated, key=lambda row: -_best_known(row)), 1):
        row["rank"] = rank


def _best_known(row: dict[str, Any]) -> float:
    return row["estimated_cer"] if row.get("true_cer") is None else row["true_cer"]


def _figures(estimate: Estimate | None) -> dict[str, Any]:
    interval = {"interval": list(estimate.interval)} if estimate and estimate.interval else {}
    return {"estimated_cer": estimate and estimate.rate, **interval}


def _page(page: Observation, estimate: Estimate | None) -> dict[str, Any]:
    return {
        "id": page.id,
        **_figures(estimate),
        "characters": page.clues.characters,
        "mean_confidence": page.clues.mean_confidence,
        "evidence": list(page.clues.evidence),
        "unread_characters": page.clues.unread,
        "misplaced": page.clues.misplaced,
        **({"true_cer": error_rate(*page.truth)} if page.truth else {}),
    }


def _book(book: str, pages: list[Observation], result: Estimates) -> dict[str, Any]:
    confidences = [own for page in pages if (own := page.clues.mean_confidence) is not None]
    return {
        "id": book,
        **_figures(result.books.get(book)),
        "characters": sum(page.clues.characters for page in pages),
        "mean_confidence": share(sum(confidences), len(confidences)),
        "pages": len(pages),
    }


def estimate_notes(saved: Mapping[str, Any]) -> list[Note]:
    unknown = [page for page in saved["pages"] if page["estimated_cer"] is None]
    reasons = {
        "no text": [page["id"] for page in unknown if not page["characters"]],
        "no confidences and no other evidence": [page["id"] for page in unknown if page["characters"]],
    }
    losses = {
        "Text seems to be missing": [
            page["id"] for page in saved["pages"] if page.get("unread_characters", 0) > NOTABLE * page["characters"]
        ],
        "The reading order seems wrong": [page["id"] for page in saved["pages"] if page.get("misplaced", 0) > NOTABLE],
    }
    return [
        Note(saved["estimate"]["note"], warning=True),
        *(Note(f"{what} on {counted(len(ids), 'page')}: {name_some(ids)}") for what, ids in losses.items() if ids),
        *(
            Note(f"No estimate for {counted(len(ids), 'page')} with {why}: {name_some(ids)}")
            for why, ids in reasons.items()
            if ids
        ),
    ]


def estimate_tables(saved: Mapping[str, Any], most: int) -> list[Table]:
    books = [_ranking("Book", saved["books"], most)] if len(saved["books"]) > 1 else []
    return [table for table in (*books, _ranking("Page", saved["pages"], most)) if table.rows]


def _ranking(kind: str, entries: list[dict[str, Any]], most: int) -> Table:
    ranked = sorted((entry for entry in entries if "rank" in entry), key=lambda entry: entry["rank"])
    highest = max((entry["estimated_cer"] for entry in ranked), default=1)
    columns = {
        "Estimated CER": lambda entry: Bar(percent(entry["estimated_cer"], 1), entry["estimated_cer"] / highest),
        "Interval": lambda entry: " to ".join(percent(end, 1) for end in entry.get("interval", ())),
        "True CER": lambda entry: percent(entry["true_cer"], 1) if "true_cer" in entry else "",
        "Mean confidence": lambda entry: NOT_DEFINED if (own := entry["mean_confidence"]) is None else f"{own:.3f}",
        "Characters": lambda entry: entry["characters"],
    }
    columns = {name: cell for name, cell in columns.items() if any(cell(entry) != "" for entry in ranked[:most])}
    rows: list[list[Cell]] = [[entry["id"], *(cell(entry) for cell in columns.values())] for entry in ranked[:most]]
    note = f"{len(ranked) - most:,} better ones are in the JSON." if len(ranked) > most else ""
    return Table(f"{kind}s, worst first", [kind, *columns], rows, note=note, wide=True)


def estimate_section(saved: Mapping[str, Any], sources: Mapping[str, Source] = {}, scans: int = MOST_SCANS) -> Section:
    """The worst pages that are among the `sources` come with their scans and doubtful words."""
    about = saved["estimate"]
    basis = f"{counted(len(saved['pages']), 'page')}, from {', '.join(about['evidence']) or 'no evidence'}"
    known = [page for page in saved["pages"] if page.get("true_cer") is not None and "rank" in page][:MOST_PLOTTED]
    points = [(page["estimated_cer"], min(1, page["true_cer"])) for page in known]
    series = with_diagonal(points, [page["id"] for page in known], "Exact")
    check = Plot("Pages with ground truth, each estimated by the others", "Estimated CER", "True CER", series)
    blocks: list[Block] = [
        Cards([Card("Estimated character error rate (CER)", percent(about["estimated_cer"], 1), basis)]),
        *estimate_notes(saved),
        *([Terms(CER)] if len(saved["books"]) < 2 else []),
        Widget("estimate-list"),
        Widget("estimate-view"),
        *([check._replace(note="On the straight line, estimate and truth agree.")] if known else []),
    ]
    return Section("estimate", "Estimated quality", blocks, _worst_pages(saved["pages"], sources, scans))


def _worst_pages(pages: list[dict[str, Any]], sources: Mapping[str, Source], most: int) -> Iterator[tuple[str, str]]:
    """The data of the two widgets. A page's last member is true, or why it has no scan, or false."""
    ranked = sorted((index for index, page in enumerate(pages) if "rank" in page), key=lambda at: pages[at]["rank"])
    found = {at: source for at in ranked[:most] if (source := sources.get(pages[at]["id"])) and source.path}
    statuses: dict[int, bool | str] = {}
    for index, scan in process(
        lambda at: embedded_scan(found[at].path, found[at].workspace, readings=True),
        list(found),
        lambda at, failure: statuses.update({at: f"No scan: {failure.message}"}),
    ):
        statuses[index] = "lines" in scan or "No scan: the text has no coordinates."
        if "lines" in scan:
            yield f"doubts-{index}", compact_json(scan)
    figures = ("id", "estimated_cer", "interval", "true_cer", "characters")
    yield (
        "estimates",
        compact_json([[*map(page.get, figures), statuses.get(at, False)] for at, page in enumerate(pages)]),
    )


def estimate_summary(saved: Mapping[str, Any]) -> str:
    about = saved["estimate"]
    head = f"Estimated CER {percent(about['estimated_cer'], 1)}, from {', '.join(about['evidence']) or 'no evidence'}"
    notes = "\n".join(note.text for note in estimate_notes(saved))
    return "\n\n".join([head, *map(table_text, estimate_tables(saved, LISTED)), notes])
