"""Why a system errs: tables of causes, conventions and confusions."""

from ocrd_eval.evaluation.counts import share
from ocrd_eval.evaluation.measures import Measures
from ocrd_eval.evaluation.result import SystemResult
from ocrd_eval.report.blocks import Bar, Cell, Link, Sample, Table
from ocrd_eval.report.wording import percent

CAUSES = {
    "recognition": "Recognition: misread within a well-found line",
    "segmentation": "Segmentation: lines missed, spurious, split or merged",
    "reading_order": "Reading order",
    "unknown": "Unknown: pages without OCR or without line coordinates",
}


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
