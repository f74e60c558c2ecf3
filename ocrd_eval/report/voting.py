"""The result of a vote as JSON and as blocks."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ocrd_eval.errors import name_some
from ocrd_eval.evaluation.counts import Counts, error_rate, share
from ocrd_eval.evaluation.result import PageResult, Result, SystemResult
from ocrd_eval.evaluation.standings import thirds
from ocrd_eval.report.blocks import Block, Card, Cards, Cell, Note, Plot, Section, Table
from ocrd_eval.report.standalone import Standalone, with_diagonal
from ocrd_eval.report.terminal import table_text
from ocrd_eval.report.wording import counted, percent
from ocrd_eval.voting.audit import Audit, VoteResult

MOST_PAGES_SHOWN = 1000


def voting_report(result: VoteResult) -> Standalone:
    saved = _members(result)
    return Standalone("Vote", result.signature if "total" in saved else "", saved, _sections(saved), result.failed)


def _members(result: VoteResult) -> dict[str, Any]:
    """With ground truth, all changes are counted against the voter that has the fewest errors in all."""
    audited = {page.id: page.audit for page in result.pages if page.audit}
    total = Audit.sum(list(audited.values())) if audited else None
    best = total.errors.index(min(total.errors)) if total else 0
    saved: dict[str, Any] = {"voters": [_voter(result, voter, total) for voter in range(len(result.voters))]}
    if total:
        saved["learned_from"] = result.learned_from
        saved |= {"best_voter": result.voters[best], "total": _changes(list(audited.values()), best)}
        saved["thirds"] = {name: _changes(audits, best) for name, audits in _thirds(list(audited.values())).items()}
    saved["pages"] = [{"id": page.id, **(_changes([page.audit], best) if page.audit else {})} for page in result.pages]
    return saved


def _voter(result: VoteResult, voter: int, total: Audit | None) -> dict[str, Any]:
    shares = [own for page in result.pages if (own := page.reliability[voter]) is not None]
    missing = [page.id for page in result.pages if page.reliability[voter] is None]
    fields = {"name": result.voters[voter], "reliability": share(sum(shares), len(shares)), "missing": missing}
    if total:
        fields |= {"errors": total.errors[voter], "rate": error_rate(total.errors[voter], total.reference)}
        fields |= {"corrected": total.corrected[voter], "introduced": total.introduced(voter)}
    return fields


def _changes(audits: list[Audit], voter: int) -> dict[str, Any]:
    total = Audit.sum(audits)
    errors = {"best_voter": total.errors[voter], "vote": total.voted, "best_possible": total.least}
    return {
        "pages": len(audits),
        "reference": total.reference,
        **{name: {"errors": count, "rate": error_rate(count, total.reference)} for name, count in errors.items()},
        "corrected": total.corrected[voter],
        "introduced": total.introduced(voter),
        "reduction": share(total.errors[voter] - total.voted, total.errors[voter]),
    }


def _thirds(audits: list[Audit]) -> dict[str, list[Audit]]:
    """The same thirds as `compare` finds for these voters."""
    systems = [
        SystemResult("", [PageResult("", Counts(page.reference, page.errors[voter]), Counts(), {}) for page in audits])
        for voter in range(len(audits[0].errors))
    ]
    return {name: [audits[at] for at in members] for name, members in thirds(Result("", systems)).items()}


def _tables(saved: Mapping[str, Any]) -> list[Table]:
    scored = "total" in saved
    rows: list[list[Cell]] = [
        [voter["name"], percent(voter["reliability"], 0)]
        + ([percent(voter["rate"]), voter["corrected"], voter["introduced"]] if scored else [])
        for voter in saved["voters"]
    ]
    voters = Table("Voters", ["Voter", "Weight", *(["CER", "Corrected by the vote", "Introduced"] * scored)], rows)
    if not scored:
        return [voters]
    groups = [*saved["thirds"].items(), ("all", saved["total"])]
    note = "Best possible: the true character wherever any voter has it."
    return [voters, _changes_table("By thirds of page quality", "Third", groups, saved)._replace(note=note)]


def _changes_table(title: str, kind: str, groups: list[tuple[str, dict[str, Any]]], saved: Mapping[str, Any]) -> Table:
    columns = [kind, "Characters", f"CER {saved['best_voter']}", "CER vote", "Corrected", "Introduced"]
    rows: list[list[Cell]] = [
        [name, each["reference"], percent(each["best_voter"]["rate"]), percent(each["vote"]["rate"])]
        + [each["corrected"], each["introduced"], percent(each["reduction"], 1), percent(each["best_possible"]["rate"])]
        for name, each in groups
    ]
    return Table(title, [*columns, "Fewer errors", "Best possible CER"], rows, wide=True)


def voting_summary(saved: Mapping[str, Any]) -> str:
    return "\n\n".join([*map(table_text, _tables(saved)), f"{counted(len(saved['pages']), 'page')} voted."])


def voting_warnings(saved: Mapping[str, Any]) -> list[Note]:
    return [
        Note(f"{voter['name']} had no vote on {counted(len(pages), 'page')} that it lacks: {name_some(pages)}", True)
        for voter in saved["voters"]
        if (pages := voter["missing"])
    ]


def _sections(saved: Mapping[str, Any]) -> list[Section]:
    scored = "total" in saved
    overview: list[Block] = [*voting_warnings(saved), *(_findings(saved) if scored else []), *_tables(saved)]
    return [
        Section("vote", "Vote", overview),
        Section("voted-pages", "Pages", _pages(saved) if scored else []),
    ]


def _findings(saved: Mapping[str, Any]) -> list[Block]:
    total = saved["total"]
    labels = {"best_voter": f"Best voter: {saved['best_voter']}", "vote": "Vote", "best_possible": "Best possible vote"}
    cards = [
        Card(label, percent(total[name]["rate"]), counted(total[name]["errors"], "error"))
        for name, label in labels.items()
    ]
    changes = f"{total['corrected']:,} corrected, {total['introduced']:,} introduced"
    blocks: list[Block] = [Cards([*cards, Card("Fewer errors", percent(total["reduction"], 1), changes)])]
    if saved["learned_from"]:
        pages = counted(saved["learned_from"], "page")
        blocks.append(Note(f"The weights were learned from {pages}. Each was voted on by weights learned without it."))
    return blocks


def _pages(saved: Mapping[str, Any]) -> list[Block]:
    pages = [page for page in saved["pages"] if page.get("reference")]
    pages = sorted(pages, key=lambda page: -page["vote"]["rate"])[:MOST_PAGES_SHOWN]
    points = [(min(1, page["best_voter"]["rate"]), min(1, page["vote"]["rate"])) for page in pages]
    series = with_diagonal(points, [page["id"] for page in pages], "No change")
    return [
        Plot("Each page before and after", f"CER of {saved['best_voter']}", "CER of the vote", series),
        _changes_table("Worst first", "Page", [(page["id"], page) for page in pages], saved),
    ]
