"""The tables and notes that both the terminal and the HTML report show."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ocrd_eval.evaluation.notes import units_needed, verdict
from ocrd_eval.evaluation.result import Comparison, Result
from ocrd_eval.report.blocks import Bar, Cell, Table
from ocrd_eval.report.wording import NOT_DEFINED, counted, p_value, percent, points

if TYPE_CHECKING:
    from ocrd_eval.evaluation.standings import Group


def leaderboard(result: Result) -> Table:
    ranks = {rank.name: rank for rank in result.leaderboard}
    totals = {system.name: system.total for system in result.systems}
    rows = []
    for name in ranks or totals:
        characters, words = totals[name]
        row: dict[str, Cell] = {"System": name, "CER": percent(characters.rate)}
        if any(rank.interval for rank in result.leaderboard):
            row["95% interval"] = " to ".join(map(percent, ranks[name].interval or ())) or NOT_DEFINED
        if len(ranks) > 1:
            change = ranks[name].change_percent
            is_first = name == result.systems[0].name
            row["Change"] = "baseline" if is_first else NOT_DEFINED if change is None else f"{change:+.1f}%"
        row |= {"Errors": characters.errors, "Characters": characters.reference, "WER": percent(words.rate)}
        rows.append(row | {"Word errors": words.errors, "Words": words.reference})
    return Table("", list(rows[0]), [list(row.values()) for row in rows])


def comparisons(result: Result) -> Table:
    assert result.resampled
    unit, units = result.resampled.unit, result.resampled.units
    pairs = len(result.comparisons)
    needed = units_needed(result)
    rows = [
        [
            each.a,
            each.b,
            verdict(each, result),
            points(each.difference),
            _interval_in_points(each) if units >= needed else NOT_DEFINED,
            p_value(each.p),
        ]
        for each in result.comparisons
    ]
    note = f"Resampled by {unit} ({units:,}); p is corrected for {counted(pairs, 'pair')}."
    if units < needed:
        note += f" It takes at least {counted(needed, unit)} to show a difference."
    elif unit == "page":
        note += " The verdict holds for these books only; for others it takes six or more books or folders."
    return Table("Is B better than A?", ["A", "B", "Verdict", "CER B − A, points", "95% interval", "p"], rows, 3, note)


def _interval_in_points(comparison: Comparison) -> str:
    return " to ".join(map(points, comparison.interval or ())) or NOT_DEFINED


def group_table(title: str, groups: list[Group], tests: dict[str, float | None] | None = None) -> Table:
    systems = list(groups[0].rate)
    highest = max(rate or 0 for group in groups for rate in group.rate.values()) or 1
    rows: list[list[Cell]] = [
        [
            group.name,
            group.pages,
            group.reference,
            *(Bar(percent(rate), (rate or 0) / highest) for rate in group.rate.values()),
        ]
        for group in groups
    ]
    found = [f"{system} {p_value(p)}" for system, p in (tests or {}).items() if p is not None]
    note = f"p that groups differ this much by chance: {', '.join(found)}." if found else ""
    return Table(title, ["Group", "Pages", "Characters", *(f"CER {name}" for name in systems)], rows, note=note)


def about(result: Result) -> str:
    return ", ".join(f"{name.replace('_', ' ')}: {value}" for name, value in result.about.items())
