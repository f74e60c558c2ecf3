"""Is B better than A, and where are the errors? What takes all pages and systems together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import median

from ocrd_eval.errors import InputError
from ocrd_eval.evaluation import resampling
from ocrd_eval.evaluation.counts import Counts, Record, error_rate, share
from ocrd_eval.evaluation.result import Comparison, Interval, PageResult, Result

NO_LABEL = "(none)"
THIRDS = ("best", "middle", "worst")


@dataclass(eq=False)
class Rank(Record):
    name: str
    rate: float | None
    interval: Interval | None
    change_percent: float | None  # of the errors, against the first system


@dataclass(eq=False)
class Resampled(Record):
    """What intervals and tests take as independent."""

    unit: str  # page, or a label such as book
    units: int


@dataclass(eq=False)
class Group(Record):
    name: str
    pages: int
    reference: int
    errors: dict[str, int]  # by system
    rate: dict[str, float | None]


@dataclass(eq=False)
class Grouping(Record):
    groups: list[Group]
    p: dict[str, float | None]  # by system, that its groups differ this much by chance


def fill_standings(result: Result, group_by: str | None) -> None:
    """Fill in leaderboard, comparisons and groups. Groups named by `group_by`, books or folders are resampled whole."""
    pages = result.pages
    groupings = {name: _members(pages, name) for name in sorted({name for page in pages for name in page.labels})}
    if group_by and group_by not in (*groupings, "page"):
        raise InputError(
            f"No page has a {group_by} to group by. They have: {', '.join(groupings) or 'nothing'}. "
            "Give other groups with --page-table."
        )
    in_books, in_folders = (
        len(groupings.get("book", ())) > 1,
        len(groupings.get("folder", ())) >= resampling.FEWEST_UNITS,
    )
    unit = group_by or ("book" if in_books else "folder" if in_folders else "page")
    units = list(groupings[unit].values()) if unit in groupings else [[index] for index in range(len(pages))]
    sizes = _sums([page.characters.reference for page in pages], units)
    errors = [_sums([page.characters.errors for page in system.pages], units) for system in result.systems]
    result.resampled = Resampled(unit, len(units))
    _rank(result, errors, sizes)
    groups = {
        name: _breakdown(result, name, members, units)
        for name, members in groupings.items()
        if sum(map(bool, _sums([page.characters.reference for page in pages], members.values()))) > 1
    }
    result.groups = groups | _by_region_type(result)
    result.thirds = [_group(result, name, members) for name, members in thirds(result).items()]


def thirds(result: Result) -> dict[str, list[int]]:
    """The indexes of the pages by their median accuracy over the systems, with equally many characters in each."""
    sizes = [page.characters.reference for page in result.pages]
    errors = zip(*([page.characters.errors for page in system.pages] for system in result.systems), strict=True)
    rates = [median(each) / max(size, 1) for each, size in zip(errors, sizes, strict=True)]
    members: dict[str, list[int]] = {}
    before, total = 0, sum(sizes)
    for index in sorted(range(len(sizes)), key=rates.__getitem__):
        middle = (before + sizes[index] / 2) / (total or 1)
        members.setdefault(THIRDS[min(2, int(3 * middle))], []).append(index)
        before += sizes[index]
    return members


def _members(pages: Sequence[PageResult], label: str) -> dict[str, list[int]]:
    members: dict[str, list[int]] = {}
    for index, page in enumerate(pages):
        members.setdefault(page.labels.get(label, NO_LABEL), []).append(index)
    return members


def _sums(values: list[int], units: Iterable[list[int]]) -> list[int]:
    return [sum(map(values.__getitem__, unit)) for unit in units]


def _rank(result: Result, errors: list[list[int]], sizes: list[int]) -> None:
    counts = resampling.pooled([*errors, sizes])
    pairs = list(combinations(range(len(errors)), 2))
    differences = counts[[b for _, b in pairs]] - counts[[a for a, _ in pairs]]
    totals = [sum(row) for row in errors]
    if pairs:
        p_values = resampling.sign_flip_tests(differences)
        intervals = resampling.ratio_intervals(differences, counts[-1], signed=True)
        names = [system.name for system in result.systems]
        result.comparisons = [
            Comparison(names[a], names[b], share(totals[b] - totals[a], sum(sizes)), interval, corrected, p)
            for (a, b), interval, corrected, p in zip(
                pairs, intervals, resampling.holm(p_values), p_values, strict=True
            )
        ]
    intervals = resampling.ratio_intervals(counts[:-1], counts[-1], pooled_from=len(sizes))
    result.leaderboard = [
        Rank(
            name=result.systems[index].name,
            rate=error_rate(totals[index], sum(sizes)),
            interval=intervals[index],
            change_percent=error_rate(100 * (totals[index] - totals[0]), totals[0]),
        )
        for index in sorted(range(len(totals)), key=totals.__getitem__)
    ]


def _group(result: Result, name: str, members: list[int]) -> Group:
    counts = [Counts.sum(system.pages[index].characters for index in members) for system in result.systems]
    return _group_entry(result, name, len(members), counts[0].reference, [each.errors for each in counts])


def _group_entry(result: Result, name: str, pages: int, reference: int, errors: list[int]) -> Group:
    named = dict(zip((system.name for system in result.systems), errors, strict=True))
    rates = {system: error_rate(count, reference) for system, count in named.items()}
    return Group(name, pages, reference, named, rates)


def _breakdown(result: Result, label: str, groups: dict[str, list[int]], units: list[list[int]]) -> Grouping:
    """Books are permuted whole if groups are made of whole books. Otherwise pages are."""
    names = [page.labels.get(label, NO_LABEL) for page in result.pages]
    if len(units) <= len(groups) or any(names[index] != names[unit[0]] for unit in units for index in unit):
        units = [[index] for index in range(len(names))]
    sizes = _sums([page.characters.reference for page in result.pages], units)
    return Grouping(
        groups=[_group(result, name, members) for name, members in groups.items()],
        p={
            system.name: resampling.group_test(
                [names[unit[0]] for unit in units],
                _sums([page.characters.errors for page in system.pages], units),
                sizes,
            )
            for system in result.systems
        },
    )


def _by_region_type(result: Result) -> dict[str, Grouping]:
    units = [
        sorted((kind or NO_LABEL, errors, size) for errors, size, kind in system.tallies.regions.elements())
        for system in result.systems
    ]
    kinds = sorted({kind for kind, _, _ in units[0]})
    if len(kinds) < 2:
        return {}
    groups = []
    for kind in kinds:
        sizes = [size for name, _, size in units[0] if name == kind]
        errors = [sum(count for name, count, _ in each if name == kind) for each in units]
        groups.append(_group_entry(result, kind, len(sizes), sum(sizes), errors))
    tests = {
        system.name: resampling.group_test(*zip(*each, strict=True))
        for system, each in zip(result.systems, units, strict=True)
    }
    return {"region type": Grouping(sorted(groups, key=lambda group: -group.reference), tests)}
