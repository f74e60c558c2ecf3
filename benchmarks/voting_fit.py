"""Fit the default weights of the vote and the coefficients of the estimate to the tuning books, and write both files.

Run it after a change to their features, or to what confidences the engines give. It keeps the readings in the
benchmarks' working folder, under voting/; remove that to read anew, which takes about five minutes.
"""

import json
import random
from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np
from harness import arguments, books
from scipy.optimize import least_squares
from voting_samples import STOCK, Sample, samples, with_noise

from ocrd_eval.correction.corrector import Corrector
from ocrd_eval.correction.language import Lexicon, count_characters
from ocrd_eval.correction.text import HashedText, tidy
from ocrd_eval.document import Page
from ocrd_eval.estimation.clues import KINDS, find_clues
from ocrd_eval.estimation.estimates import COEFFICIENTS, features, log_rate
from ocrd_eval.evaluation.rates import count_errors
from ocrd_eval.formats import page_text
from ocrd_eval.normalization import load_profile
from ocrd_eval.voting import vote_pages
from ocrd_eval.voting.ballot import Ballot
from ocrd_eval.voting.election import Election
from ocrd_eval.voting.ensemble import VARIANTS
from ocrd_eval.voting.learning import fit_choice, fit_sureness
from ocrd_eval.voting.table import VoteTable
from ocrd_eval.voting.truth import ColumnTruth
from ocrd_eval.voting.weights import CHOICE, DEFAULTS, SURENESS, Weights, default_weights

FOLDS = 4
SPREAD = 1.0
LEAST_SLOPE = 0.1  # evidence that adds little on these books may be all that works on others
# What the text looks like depends on a book's spelling too. With free slopes, one set of nine books in ten is ranked
# worse than by confidence alone; with these limits, one in a hundred.
MOST_ODDNESS, MOST_PLAUSIBILITY = 0.15, 0.3
# Left free, the fit would learn that these models in particular are right when they stand alone.
BOUNDS = [("strays", -2, -0.2), ("apart", -2, -0.1), ("alternative", 0.3, 1), ("lacks_old_sign", 0, 3)]


def with_variants(*models: str) -> list[str]:
    return [f"{model}{number or ''}" for model in models for number in range(len(VARIANTS))]


# Voters, and the level of their confidences. No one kind of vote may decide the weights.
MIXES = [
    *((STOCK, level) for level in ("glyph", "word", "none")),
    *(([*STOCK, "eng"], level) for level in ("word", "none")),
    *(([*STOCK, "calamari"], level) for level in ("glyph", "none")),
    (["Fraktur", "frk"], "word"),
    (["frk", "calamari"], "word"),
    (["Fraktur", "native", "calamari"], "word"),
    (["frk", "Latin", "eng"], "word"),
    (with_variants("Fraktur"), "glyph"),
    (with_variants(*STOCK), "glyph"),
    *[("abc", "none")] * 2,
]


def fit_weights(pages: list[Sample]) -> Weights:
    start = Weights(np.eye(len(CHOICE))[0], 3 * np.eye(len(SURENESS))[0])
    chance, lessons = random.Random(0), []
    for sample in (page for page in pages if "eng" in page.readings):
        for voters, level in MIXES:
            source = with_noise(sample, chance) if voters == "abc" else sample
            table = VoteTable([Ballot.of(source.page(voter, level), voter) for voter in voters])
            lessons.append(ColumnTruth(Election(table, start), Ballot.of(sample.truth)))
    return fit_sureness(lessons, fit_choice(lessons, start, SPREAD, bounds=BOUNDS), SPREAD)


def results(sample: Sample) -> Iterator[tuple[Page, list[Page]]]:
    """Each result with its witnesses."""
    read = {name: sample.page(name, "word") for name in (*STOCK, "native", "calamari") if name in sample.readings}
    yield read["Fraktur"], [read["frk"]]
    yield read["frk"], [read["Fraktur"], read["Latin"]]
    yield vote_pages([read[name] for name in STOCK]), []
    if "calamari" in read:
        yield read["Latin"], [read["frk"]]
        yield read["native"], [read["calamari"]]
        yield read["calamari"], [read["Fraktur"]]


def judge(pages: list[Sample]) -> Callable[[str], float]:
    """The character model of a corrector that has learned from these pages."""
    spelled = load_profile("ocrd-level2+umlauts").apply
    truths = HashedText([tidy(spelled(page_text(page.truth))) for page in pages])
    return Corrector(Lexicon.total([count_characters(truths)]), [], None).implausibility


def fit_estimate(pages: list[Sample]) -> dict[str, list[float]]:
    """For each combination of evidence. Outliers, which are mostly faults of layout, count little."""
    names = sorted({page.book for page in pages})
    rows: dict[str, list[list[float]]] = {}
    for fold in (names[first::FOLDS] for first in range(FOLDS)):
        implausibility = judge([page for page in pages if page.book not in fold])
        for sample in (page for page in pages if page.book in fold and len(page_text(page.truth)) > 100):
            for page, witnesses in results(sample):
                clues = find_clues(page, witnesses, implausibility)
                truth = log_rate(*count_errors(page_text(sample.truth), page_text(page), load_profile("ocrd-level1")))
                for kinds in (each for size in range(len(KINDS)) for each in combinations(clues.evidence, size + 1)):
                    name, values = features(clues._replace(evidence={kind: clues.evidence[kind] for kind in kinds}))
                    rows.setdefault(name, []).append([*values, truth])
    return {name: _regression(np.array(table), name.split("+")) for name, table in sorted(rows.items())}


def _regression(table: np.ndarray, kinds: list[str]) -> list[float]:
    values, truths = table[:, :-1], table[:, -1]
    least = [-np.inf] + [LEAST_SLOPE] * (values.shape[1] - 1)
    most = np.full(values.shape[1], np.inf)
    if "confidence" in kinds:
        most[1] = MOST_ODDNESS
        most[-1] = MOST_PLAUSIBILITY if "plausibility" in kinds else np.inf
    start = np.full(values.shape[1], LEAST_SLOPE)
    found = least_squares(lambda x: values @ x - truths, start, bounds=(least, most), loss="soft_l1", f_scale=0.2)
    return found.x.round(3).tolist()


def main() -> None:
    quick = arguments(__doc__).parse_args().quick
    pages = list(samples(books("tuning")[: FOLDS if quick else None]))
    weights = fit_weights(pages).json
    if not quick:
        DEFAULTS.write_text(weights)
        default_weights.cache_clear()
    lines = [f"{json.dumps(name)}: {values}" for name, values in fit_estimate(pages).items()]
    coefficients = "{" + ",\n ".join(lines) + "}\n"
    if not quick:
        COEFFICIENTS.write_text(coefficients)
    print(weights, coefficients, sep="")


if __name__ == "__main__":
    main()
