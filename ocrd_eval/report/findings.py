"""Why a system errs: tables of causes, conventions, confusions, failures, tables and layout."""

from ocrd_eval.evaluation.counts import share
from ocrd_eval.evaluation.detection import Detection
from ocrd_eval.evaluation.measures import Measures
from ocrd_eval.evaluation.result import SystemResult
from ocrd_eval.report.blocks import Bar, Cell, Link, Sample, Table
from ocrd_eval.report.wording import NOT_DEFINED, percent, visible

CAUSES = {
    "recognition": "Recognition: misread within a well-found line",
    "segmentation": "Segmentation: lines missed, spurious, split or merged",
    "reading_order": "Reading order",
    "unknown": "Unknown: pages without OCR or without line coordinates",
}
FAILURES = {
    "invented": "Invented: text that is not on the page",
    "repeated": "Repeated: text that comes again, as in a loop",
    "left_out": "Left out in blocks",
    "modernized": "Modernized spelling",
}
EXAMPLES = 5
LISTED_PAGES = 100


def measures_in(system: SystemResult) -> Measures:
    assert system.measures, "these blocks need details"
    return system.measures


def part_of(part: float, whole: float) -> Bar:
    fraction = share(part, whole)
    return Bar(percent(fraction, 1), fraction or 0)


def causes(system: SystemResult) -> Table:
    """Without coordinates on both sides it has no rows."""
    found, errors = measures_in(system).causes, system.total.characters.errors
    rows: list[list[Cell]] = [
        [CAUSES[cause], count, part_of(count, errors)]
        for cause, count in found.items()
        if found.unknown < errors and (count or cause != "unknown")
    ]
    note = "Lines: " + ", ".join(f"{count:,} {kind}" for kind, count in measures_in(system).line_matches.items()) + "."
    return Table(f"Causes of the errors of {system.name}", ["Cause", "Errors", "Share"], rows, note=note)


def ladder(system: SystemResult) -> Table:
    total = system.total.characters
    rungs = [("as scored", total.errors, total.rate)]
    rungs += [(rung.profile, rung.errors, rung.rate) for rung in measures_in(system).conventions.ladder]
    highest = max(rate or 0 for _, _, rate in rungs) or 1
    rows: list[list[Cell]] = [[name, errors, Bar(percent(rate), (rate or 0) / highest)] for name, errors, rate in rungs]
    note = (
        "Each profile ignores more differences of spelling than the one above. "
        "What is left at the bottom was misread, or comes from wrong lines and their order."
    )
    return Table(f"CER of {system.name} along the ladder of profiles", ["Profile", "Errors", "CER"], rows, note=note)


def rules(system: SystemResult) -> Table:
    errors = system.total.characters.errors
    rows: list[list[Cell]] = [
        [rule.profile, rule.errors_removed, part_of(rule.errors_removed, errors)]
        for rule in measures_in(system).conventions.rules
    ]
    note = "Each is tried alone, and the counts are close estimates. Add one to your profile with +."
    return Table(
        f"Rules that would remove most errors of {system.name}", ["Rule", "Errors", "Share"], rows[:6], note=note
    )


def confusions(system: SystemResult) -> Table:
    listed = system.confusions()
    rows: list[list[Cell]] = [
        [
            Sample(gt),
            Sample(ocr),
            Sample(gt, examples[0].before, examples[0].after) if examples else "",
            Link(f"{times:,}", {"gt": gt, "ocr": ocr}),
        ]
        for gt, ocr, times, examples in listed
    ]
    note = "␣ is a space, ⏎ a line end and ∅ nothing. Point at a character for its code and name."
    return Table("Most frequent confusions", ["Truth", "OCR", "Example", "Times"], rows, text_columns=3, note=note)


def failures(system: SystemResult) -> list[Table]:
    """In total, and on the pages that have most. Without any, the tables have no rows."""
    found, reference = measures_in(system).failures, system.total.characters.reference
    if not found:
        return []
    rows: list[list[Cell]] = [
        [name, NOT_DEFINED, NOT_DEFINED]
        if found[kind] is None
        else [name, found[kind], part_of(found[kind], reference)]
        for kind, name in FAILURES.items()
    ]
    examples = ", ".join(f"{visible(each.gt)} → {visible(each.ocr)}" for each in found.most_modernized[:EXAMPLES])
    pages = [
        (page.id, page.counts.failures) for page in system.pages if page.counts.failures and any(page.counts.failures)
    ]
    pages.sort(key=lambda page: (sum(page[1][:3]), page[1].modernized), reverse=True)
    return [
        Table(
            f"Typical failures of {system.name}",
            ["Failure", "Characters", "Against the truth's length"],
            rows if pages or found.invented is None else [],
            note=f"Modernized most often: {examples}" if examples else "",
        ),
        Table(
            f"Pages of {system.name} with such failures",
            ["Page", "Invented", "Repeated", "Left out", "Modernized"],
            [[page, *counts] for page, counts in pages[:LISTED_PAGES]],
        ),
    ]


def tables(system: SystemResult) -> list[Table]:
    found = measures_in(system).tables
    if not found:
        return []
    scores = {"TEDS": found.teds, "TEDS of the structure alone": found.teds_structure}
    scores |= {} if found.teds_with_tags is None else {"TEDS with the HTML tags, as published": found.teds_with_tags}
    rows: list[list[Cell]] = [["True tables", found.true], ["Tables found", found.found]]
    rows += [[name, NOT_DEFINED if score is None else f"{score:.4f}"] for name, score in scores.items()]
    rows.append([f"Correct cells, of {found.cells:,}", percent(found.correct_share, 1)])
    return [
        Table(
            f"Tables of {system.name}",
            ["Measure", ""],
            rows,
            note="TEDS is 1 for a faultless table, and 0 for a lost one.",
        )
    ]


def layout(system: SystemResult) -> list[Table]:
    found = measures_in(system).layout
    if not found:
        return []

    def cells(each: Detection) -> list[Cell]:
        return [each.true, each.found, *(percent(rate, 1) for rate in (each.precision, each.recall, each.f1))]

    columns = ["True", "Found", "Precision", "Recall", "F1"]
    levels = {"Lines": found.lines, "Regions": found.regions}
    note = "Boxes match if they share half of their union."
    if found.reading_order is not None:
        note += f" Reading order: {percent(found.reading_order, 1)} of all pairs are in the right order."
    return [
        Table(
            f"Layout of {system.name}",
            ["", *columns, "Split", "Merged"],
            [[name, *cells(each), each.split, each.merged] for name, each in levels.items() if each],
            note=note,
            wide=True,
        ),
        Table(
            f"Regions of {system.name} by type",
            ["Type", *columns],
            [[kind, *cells(each)] for kind, each in found.by_type.items()],
        ),
        Table(
            f"Types that {system.name} confuses",
            ["Truth", "OCR", "Regions"],
            [[each.gt, each.ocr, each.count] for each in found.type_confusions],
            text_columns=2,
        ),
    ]
