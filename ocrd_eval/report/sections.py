"""The sections of the HTML report, in their order. To add one, write a function and list it in `sections_of`."""

from collections.abc import Callable, Mapping, Sequence

from ocrd_eval.evaluation.result import Result, SystemResult
from ocrd_eval.report import findings, measure_blocks, overview
from ocrd_eval.report.blocks import Block, Card, Cards, Note, PerSystem, Plot, Section, Series, Table, Widget
from ocrd_eval.report.wording import counted, percent

PLOTTED_PAGES = 200
LISTED_PAGES = 100
NOTABLE_CAUSE, NOTABLE_RULE = 0.1, 0.05  # shares of the errors that are worth a sentence
ADVISED_EFFORT = 0.2  # the share of the words to proofread


def sections_of(result: Result) -> list[Section]:
    """Some may have no blocks."""
    failed = failure_sections(result.failed)
    about = [Note(overview.about(result))] if result.about else []
    notes = [*about, *overview.warnings(result, LISTED_PAGES)]
    if not result.pages:
        return [Section("overview", "Overview", notes), *failed]

    def each_system(blocks: Callable[[SystemResult], Sequence[Block]]) -> list[Block]:
        return [PerSystem(system.name, blocks(system)) for system in result.systems]

    def detailed(blocks: Callable[[SystemResult], Sequence[Block]]) -> list[Block]:
        return each_system(blocks) if result.details else []

    return [
        Section("overview", "Overview", [*notes, *each_system(_cards), *_standings(result)]),
        *failed,
        Section(
            "why", "Why", detailed(lambda each: [findings.causes(each), findings.ladder(each), findings.rules(each)])
        ),
        Section("pages", "Pages", [Widget("page-list"), Widget("page-view")]),
        Section(
            "confusions", "Confusions", [*each_system(lambda each: [findings.confusions(each)]), Widget("instances")]
        ),
        Section("where", "Where", _breakdowns(result)),
        Section("characters", "Characters", detailed(measure_blocks.characters)),
        Section("words", "Words and lines", detailed(measure_blocks.words_and_lines)),
        Section("confidence", "Confidence", detailed(measure_blocks.confidence)),
    ]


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
            "CER for searching", percent(system.measures["conventions"]["ladder"][-1]["rate"]), "all conventions folded"
        ),
    ]
    return [Cards(cards), *([Note(advice)] if (advice := _advice(system)) else [])]


def _advice(system: SystemResult) -> str:
    """The findings that say most about what to do next."""
    errors, measures = system.total.characters.errors, system.measures
    sentences = []
    layout = measures["causes"]["segmentation"] + measures["causes"]["reading_order"]
    if layout > NOTABLE_CAUSE * errors:
        sentences.append(f"Segmentation and reading order cause {percent(layout / errors, 0)} of the errors.")
    for rule in measures["conventions"]["rules"][:1]:
        if rule["share"] > NOTABLE_RULE:
            sentences.append(
                f"Folding with the profile {rule['profile']} would remove {percent(rule['share'], 0)} of the errors."
            )
    coverage = measures["characters"]["coverage"]
    if (lacking := sum(coverage["lacking"].values())) > NOTABLE_CAUSE * errors:
        sentences.append(f"{counted(lacking, 'character')} of the truth are of kinds that {system.name} never writes.")
    for step in measures["confidence"].get("word", {}).get("proofreading", []):
        if step["proofread"] == ADVISED_EFFORT and step["errors_caught"]:
            sentences.append(
                f"Proofreading the least confident {ADVISED_EFFORT:.0%} of the words "
                f"would catch {percent(step['errors_caught'], 0)} of the errors."
            )
    return " ".join(sentences)


def _standings(result: Result) -> list[Block]:
    tables = [overview.leaderboard(result)._replace(title="Leaderboard" if result.comparisons else "Total")]
    tables += [overview.comparisons(result)] if result.comparisons else []
    return [table._replace(wide=True) for table in tables]


def _breakdowns(result: Result) -> list[Block]:
    if len(result.pages) < 2 and not result.answers.get("groups"):
        return []
    blocks: list[Block] = [
        Plot(
            "Pages from best to worst",
            "Share of the pages",
            "CER",
            [Series(system.name, _quantiles(system)) for system in result.systems],
        )
    ]
    if "thirds" in result.answers:
        blocks.append(overview.group_table("By thirds of page quality", result.answers["thirds"]))
    for label, found in result.answers.get("groups", {}).items():
        blocks.append(overview.group_table(f"By {label}", found["groups"], found["p"]))
    return blocks


def _quantiles(system: SystemResult) -> list[tuple[float, float]]:
    rates = sorted(min(1.0, page.characters.rate or 0) for page in system.pages if page.characters.reference)
    last = len(rates) - 1
    picked = sorted({round(step * last / PLOTTED_PAGES) for step in range(PLOTTED_PAGES + 1)}) if last > 0 else []
    return [(index / last, rates[index]) for index in picked]
