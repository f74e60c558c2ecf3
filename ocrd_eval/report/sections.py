"""The sections of the HTML report, in their order. To add one, write a function and list it in `sections_of`."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ocrd_eval.evaluation import notes
from ocrd_eval.evaluation.counts import Counts
from ocrd_eval.evaluation.result import Result, SystemResult
from ocrd_eval.report import findings, measure_blocks, overview
from ocrd_eval.report.blocks import (
    Bar,
    Block,
    Card,
    Cards,
    Cell,
    Link,
    Note,
    PerSystem,
    Plot,
    Section,
    Series,
    Table,
    Terms,
    Widget,
)
from ocrd_eval.report.wording import counted, percent

PLOTTED_PAGES = 200
LISTED_PAGES = 100
NOTABLE_CAUSE, NOTABLE_RULE = 0.1, 0.05  # shares of the errors that are worth a sentence
ADVISED_EFFORT = 0.2  # the share of the words to proofread


CER = {"CER": "is the character error rate: wrong, missing and added characters, as a share of the true ones."}
_WER = {"WER": "is the word error rate: the same for words. One wrong character makes its word wrong."}
_PROFILE = {
    "A profile": "says which differences of spelling do not count, such as ſ against s. "
    "The one used here is named under the title."
}


def sections_of(result: Result, added: Sequence[Section], folder: Path) -> list[Section]:
    """Some may have no blocks. `folder` is where the report goes."""
    failed = failure_sections(result.failed)
    about = [Note(overview.about(result))] if result.about else []
    warnings = [*notes.gate_notes(result, LISTED_PAGES), *notes.warnings(result, LISTED_PAGES)]
    books = books_section(result.systems if result.pages else [], result.attachments.get("books", []), folder)
    if not result.pages:
        return [books, *added, *failed, Section("overview", "About", [*about, *warnings])]
    terms = Terms({**({} if books.blocks else CER), **_WER, **_PROFILE})

    def each_system(blocks: Callable[[SystemResult], Sequence[Block]]) -> list[Block]:
        return [PerSystem(system.name, blocks(system)) for system in result.systems]

    def detailed(blocks: Callable[[SystemResult], Sequence[Block]]) -> list[Block]:
        return each_system(blocks) if result.details else []

    def if_any(tables: Callable[[SystemResult], Sequence[Table]]) -> list[Block]:
        found = result.details and any(table.rows for system in result.systems for table in tables(system))

        def or_none(system: SystemResult) -> Sequence[Block]:
            own = tables(system)
            return own if any(table.rows for table in own) else [Note(f"There is nothing to show for {system.name}.")]

        return each_system(or_none) if found else []

    return [
        books,
        Section("overview", "Overview", [*warnings, *each_system(_cards), terms, *_standings(result), *about]),
        *failed,
        Section(
            "why", "Why", detailed(lambda each: [findings.causes(each), findings.ladder(each), findings.rules(each)])
        ),
        Section("pages", "Pages", [Widget("page-list"), Widget("page-view")]),
        Section(
            "confusions", "Confusions", [*each_system(lambda each: [findings.confusions(each)]), Widget("instances")]
        ),
        Section("failures", "Failures", if_any(findings.failures)),
        Section("tables", "Tables", if_any(findings.tables)),
        Section("layout", "Layout", if_any(findings.layout)),
        Section("where", "Where", _breakdowns(result)),
        Section("characters", "Characters", detailed(measure_blocks.characters)),
        Section("words", "Words and lines", detailed(measure_blocks.words_and_lines)),
        Section("confidence", "Confidence", detailed(measure_blocks.confidence)),
        *added,
    ]


def books_section(
    systems: Sequence[SystemResult], estimates: Sequence[Mapping[str, Any]], folder: Path | None
) -> Section:
    """Empty unless there are several books. `folder` may hold a report of each."""
    tables = {system.name: _books(system, estimates, folder) for system in systems}
    blocks: list[Block] = [PerSystem(name, [table]) for name, table in tables.items() if len(table.rows) > 1]
    if not systems and len(estimates) > 1:
        blocks = [_books(SystemResult(""), estimates, folder)]
    return Section("books", "Books", [*blocks, Terms(CER)] if blocks else [])


def _books(system: SystemResult, estimates: Sequence[Mapping[str, Any]], folder: Path | None) -> Table:
    scored: dict[str, list[Counts]] = {}
    for page in system.pages:
        scored.setdefault(page.labels.get("book") or page.labels.get("folder", ""), []).append(page.characters)
    measured = {book: Counts.sum(pages).rate for book, pages in scored.items()}
    estimated = {book["id"]: book["estimated_cer"] for book in estimates}
    sizes = {book: len(pages) for book, pages in scored.items()} | {book["id"]: book["pages"] for book in estimates}
    # An estimate covers all pages of a book, and ground truth perhaps only a few.
    rates = {book: estimated.get(book) or measured.get(book) or 0 for book in sizes}
    highest = min(1, max(rates.values(), default=0)) or 1
    columns = {name: own for name, own in {"Estimated CER": estimated, "CER": measured}.items() if own}
    own_reports = {book for book in sizes if book and folder and (folder / book / "report.html").is_file()}
    rows: list[list[Cell]] = [
        [
            Link(book or "(no book)", {"book": book}),
            *(
                [Link("Open", quote(f"{book}/report.html", errors="surrogateescape")) if book in own_reports else ""]
                if own_reports
                else []
            ),
            sizes[book],
            *(Bar(percent(own.get(book), 1), (own.get(book) or 0) / highest) for own in columns.values()),
        ]
        for book in sorted(rates, key=rates.__getitem__, reverse=True)
    ]
    texts = ["Book", *(["Its own report"] if own_reports else [])]
    return Table(
        "Worst first. Choose a book to see its pages.", [*texts, "Pages", *columns], rows, len(texts), wide=True
    )


def failure_sections(failed: Mapping[str, str]) -> list[Section]:
    failures = Table("", ["Page", "Why"], [[page, why] for page, why in failed.items()], text_columns=2)
    return [Section("failed", "Failed pages", [failures])] if failed else []


def _cards(system: SystemResult) -> list[Block]:
    characters, words = system.total
    cards = [
        Card(
            "Character error rate",
            percent(characters.rate),
            f"{counted(characters.errors, 'error')} in {counted(characters.reference, 'character')}",
        ),
        Card(
            "Word error rate",
            percent(words.rate),
            f"{counted(words.errors, 'error')} in {counted(words.reference, 'word')}",
        ),
    ]
    if not system.measures:
        return [Cards(cards)]
    lines = system.measures["lines"]
    cards += [
        Card("Exact lines", percent(lines["exact_share"], 1), f"{lines['exact']:,} of {lines['count']:,}"),
        Card("CER in any reading order", percent(system.measures["any_order"]["rate"]), "lines rearranged to fit"),
        Card(
            "CER for searching",
            percent(system.measures["conventions"]["ladder"][-1]["rate"]),
            "ignoring case, accents, punctuation",
        ),
    ]
    return [Cards(cards), *([Note(advice)] if (advice := _advice(system)) else [])]


def _advice(system: SystemResult) -> str:
    """The findings that say most about what to do next."""
    errors, measures = system.total.characters.errors, system.measures
    assert measures
    sentences = []
    layout = measures.causes.segmentation + measures.causes.reading_order
    if layout > NOTABLE_CAUSE * errors:
        sentences.append(f"Segmentation and reading order cause {percent(layout / errors, 0)} of the errors.")
    for rule in measures.conventions.rules[:1]:
        if (rule.share or 0) > NOTABLE_RULE:
            sentences.append(f"The profile {rule.profile} would remove {percent(rule.share, 0)} of the errors.")
    coverage = measures.characters.coverage
    if (lacking := sum(coverage.lacking.values())) > NOTABLE_CAUSE * errors:
        sentences.append(f"{counted(lacking, 'character')} of the truth are of kinds that {system.name} never writes.")
    for step in measures.confidence["word"].proofreading if "word" in measures.confidence else ():
        if step.proofread == ADVISED_EFFORT and step.errors_caught:
            sentences.append(
                f"Proofreading the least confident {ADVISED_EFFORT:.0%} of the words "
                f"would catch {percent(step.errors_caught, 0)} of the errors."
            )
    return " ".join(sentences)


def _standings(result: Result) -> list[Block]:
    tables = [overview.leaderboard(result)._replace(title="Leaderboard" if result.comparisons else "Total")]
    tables += [overview.comparisons(result)] if result.comparisons else []
    return [table._replace(wide=True) for table in tables]


def _breakdowns(result: Result) -> list[Block]:
    if len(result.pages) < 2 and not result.groups:
        return []
    blocks: list[Block] = [
        Plot(
            "Pages from best to worst",
            "Share of the pages",
            "CER",
            [Series(system.name, _quantiles(system)) for system in result.systems],
        )
    ]
    if result.thirds:
        blocks.append(overview.group_table("By thirds of page quality", result.thirds))
    for label, found in result.groups.items():
        blocks.append(overview.group_table(f"By {label}", found.groups, found.p))
    return blocks


def _quantiles(system: SystemResult) -> list[tuple[float, float]]:
    rates = sorted(min(1.0, page.characters.rate or 0) for page in system.pages if page.characters.reference)
    last = len(rates) - 1
    picked = sorted({round(step * last / PLOTTED_PAGES) for step in range(PLOTTED_PAGES + 1)}) if last > 0 else []
    return [(index / last, rates[index]) for index in picked]
