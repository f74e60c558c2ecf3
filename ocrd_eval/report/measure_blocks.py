"""One system's measures of characters, words, lines and confidence, as blocks."""

from ocrd_eval.evaluation.characters import AlphabetCoverage, CharacterAccuracy, ClassAccuracy
from ocrd_eval.evaluation.result import SystemResult
from ocrd_eval.report.blocks import Bar, Block, Cell, Note, Plot, Sample, Series, Table
from ocrd_eval.report.findings import measures_in
from ocrd_eval.report.wording import NOT_DEFINED, character_name, p_value, percent, visible

CLASS_TITLES = {"category": "By category", "script": "By script", "own": "By your classes"}
LISTED_CHARACTERS = 1000


def _accuracy_cells(entry: CharacterAccuracy | ClassAccuracy) -> list[Cell]:
    return [entry.count, entry.missed, Bar(percent(entry.accuracy, 1), entry.accuracy)]


def characters(system: SystemResult) -> list[Block]:
    found = measures_in(system).characters
    entries = sorted(found.by_character, key=lambda entry: -entry.missed)[:LISTED_CHARACTERS]
    rows = [
        [
            Sample(entry.character),
            ", ".join(map(character_name, entry.character)),
            *_accuracy_cells(entry),
        ]
        for entry in entries
    ]
    columns = ["Count", "Missed", "Accuracy"]
    dots = Series(
        "",
        [(entry.count, entry.accuracy) for entry in entries],
        [f"{visible(entry.character)}: {percent(entry.accuracy, 1)} of {entry.count:,}" for entry in entries],
    )
    trend = found.frequency_and_accuracy
    note = f"Spearman's rank correlation is {trend.spearman:.2f}, p {p_value(trend.p)}." if trend else ""
    return [
        Table("Each character, most often missed first", ["", "Name", *columns], rows, text_columns=2),
        Plot("Frequency and accuracy", "Occurrences in the truth", "Accuracy", [dots], logarithmic=True, note=note),
        *(
            Table(CLASS_TITLES[kind], ["Class", *columns], [[each.name, *_accuracy_cells(each)] for each in classes])
            for kind, classes in found.by_class.items()
        ),
        _coverage({"This output": found.coverage, **found.coverage_by_model}),
    ]


def _coverage(coverages: dict[str, AlphabetCoverage]) -> Table:
    rows: list[list[Cell]] = [
        [name, Sample("".join(list(each.lacking)[:12])), percent(each.types, 1), percent(each.tokens)]
        for name, each in coverages.items()
    ]
    note = "A character that a model cannot write is always an error. Fold it with a profile, or train."
    return Table("Coverage of the truth's characters", ["By", "Lacks most", "Types", "Tokens"], rows, 2, note)


def words_and_lines(system: SystemResult) -> list[Block]:
    measures, total = measures_in(system), system.total
    words, lines, pages = measures.words, measures.lines, measures.pages
    rates = ("rate", "accuracy", "normalized_rate", "normalized_accuracy")
    names = ("Error rate", "Accuracy", "Error rate over the alignment", "Accuracy over the alignment")
    counts = [[name.capitalize(), *(getattr(unit, name) for unit in total)] for name in total.words._fields]
    of_words = {
        "Precision error: OCR words not in the truth": words.precision_error,
        "Recall error: true words not in the OCR": words.recall_error,
        "Bag-of-words error": words.bag_of_words_error,
        "WER in any order": words.rate_in_any_order,
        "Correct words": words.share_correct,
        "Correct words without stop words": words.accuracy_without_stop_words,
        "Distinct words found on their page": words.distinct_words_found,
        **{f"Correct phrases of {length} words": words.phrase_accuracy[length] for length in "248"},
    }
    spreads: list[list[Cell]] = [
        [name, each.count, percent(each.mean), percent(each.standard_deviation)]
        for name, each in (("Pages", pages), ("Lines", lines))
    ]
    return [
        Table(
            "Totals",
            ["", "Characters", "Words"],
            counts
            + [
                [name, *(percent(getattr(unit, rate)) for unit in total)]
                for name, rate in zip(names, rates, strict=True)
            ],
        ),
        Table("Words", ["Measure", ""], [[name, percent(value)] for name, value in of_words.items()]),
        Table("Spread of the CER", ["Over", "Count", "Mean", "Standard deviation"], spreads),
        Table(
            "Words missed most often",
            ["Word", "Times"],
            [[Sample(word), times] for word, times in words.most_missed.items()],
        ),
    ]


def confidence(system: SystemResult) -> list[Block]:
    levels = measures_in(system).confidence
    if not levels:
        return [Note(f"{system.name} has no confidences.")]

    def curves(x: str, y: str, start: list[tuple[float, float]]) -> list[Series]:
        return [
            Series(f"{level}s", start + [(at[x], at[y]) for at in each.curve if None not in (at[x], at[y])])
            for level, each in levels.items()
        ]

    steps = zip(*(each.proofreading for each in levels.values()), strict=True)
    proofreading: list[list[Cell]] = [
        [
            percent(step[0].proofread, 0),
            *(Bar(percent(at.errors_caught, 0), at.errors_caught or 0) for at in step),
        ]
        for step in steps
    ]
    summaries = ("roc_area", "average_precision", "calibration_error")
    quality: list[list[Cell]] = [
        [
            f"{level}s",
            each.segments,
            each.wrong,
            *(NOT_DEFINED if each[name] is None else f"{each[name]:.3f}" for name in summaries),
        ]
        for level, each in levels.items()
    ]
    calibration = [
        Series(f"{level}s", [(at.confidence, at.correct) for at in each.calibration]) for level, each in levels.items()
    ]
    origin = [(0.0, 0.0)]
    return [
        Table(
            "Proofread the least confident first",
            ["Proofread", *(f"Errors caught, by {level}" for level in levels)],
            proofreading,
        ),
        Plot("Proofreading", "Proofread", "Errors caught", curves("flagged", "errors_caught", origin), diagonal=True),
        Plot(
            "ROC",
            "Correct ones flagged",
            "Wrong ones flagged",
            curves("false_positive_rate", "recall", origin),
            diagonal=True,
        ),
        Plot("Precision and recall", "Wrong ones flagged", "Flagged ones wrong", curves("recall", "precision", [])),
        Plot("Calibration", "Confidence", "Correct", calibration, diagonal=True),
        Table("Summary", ["Level", "Count", "Wrong", "ROC area", "Average precision", "Calibration error"], quality),
    ]
