"""From the clues of pages to their estimated error rates, and those of their books."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from functools import cache
from math import exp, log
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ocrd_eval.estimation.clues import KINDS, Clues
from ocrd_eval.files import evenly

COEFFICIENTS = Path(__file__).with_name("coefficients.json")
MOST_CALIBRATING = 500  # pages
LEAST_PROOFREAD = 1000  # characters; the first lines that someone corrects are the few that are plainly wrong
AT_ONCE = 1000  # pages, which bounds the memory of calibration

Interval = tuple[float, float]


class Observation(NamedTuple):
    id: str  # "book/page" where there are several books
    clues: Clues
    truth: tuple[int, int] | None = None  # errors and reference characters
    sample: tuple[Clues, int, int] | None = None  # of its proofread lines alone: their clues, errors and characters

    @property
    def book(self) -> str:
        return self.id.rpartition("/")[0]


class Estimate(NamedTuple):
    rate: float
    interval: Interval | None = None

    @classmethod
    def around(cls, centre: float, reach: float) -> Estimate:
        """From logarithms. No estimate passes 100%."""
        rate, low, high = (exp(min(0, value)) for value in (centre, centre - reach, centre + reach))
        return cls(rate, (low, high))


@dataclass
class Estimates:
    observations: list[Observation]
    pages: dict[str, Estimate] = field(default_factory=dict)  # of those that offer evidence
    books: dict[str, Estimate] = field(default_factory=dict)
    calibrated_on: int = 0  # pages

    def by_book(self) -> dict[str, Estimates]:
        """Each book by itself, its pages without its name."""
        found: dict[str, Estimates] = {}
        for page in self.observations:
            book, _, name = page.id.rpartition("/")
            own = found.setdefault(book, Estimates([], calibrated_on=self.calibrated_on))
            own.observations.append(page._replace(id=name))
            if page.id in self.pages:
                own.pages[name], own.books[""] = self.pages[page.id], self.books[book]
        return found


def log_rate(errors: int, reference: int) -> float:
    """What is predicted. A page without errors has half of one."""
    return log(min(1, (errors + 0.5) / (reference + 1)))


def features(clues: Clues) -> tuple[str, list[float]]:
    """The name of the page's combination of evidence, which has its own coefficients, and what they multiply."""
    kinds = [kind for kind in KINDS if kind in clues.evidence]
    return "+".join(kinds), [1, clues.oddness, *(value for kind in kinds for value in clues.evidence[kind])]


@cache
def _coefficients() -> dict[str, list[float]]:
    return dict(json.loads(COEFFICIENTS.read_bytes()))


def _default_log(clues: Clues) -> float:
    if not clues.characters:  # and yet another result or the image has text
        return 0
    name, values = features(clues)
    fitted = float(np.dot(_coefficients().get(f"{name} of {clues.model}") or _coefficients()[name], values))
    if clues.admitted and "disagreement" not in clues.evidence:
        fitted = max(fitted, log(clues.admitted))  # the share of wrong words levels off on unreadable pages
    return log(clues.lost + (1 - clues.lost) * exp(min(0, fitted)))


def estimate(observations: list[Observation]) -> Estimates:
    """Pages with ground truth calibrate all estimates, and give them intervals."""
    pages = [page for page in observations if page.clues.evidence or (page.clues.unread and not page.clues.characters)]
    logs = np.array([_default_log(page.clues) for page in pages])
    result = Estimates(observations, {page.id: Estimate(exp(own)) for page, own in zip(pages, logs, strict=True)})
    books: dict[str, list[int]] = {}
    for index, page in enumerate(pages):
        books.setdefault(page.book, []).append(index)
    sizes = np.array([page.clues.size for page in pages])
    known = [(bool(page.truth), own[2]) for page in pages if (own := _known(page))]
    if any(whole for whole, _ in known) or sum(length for _, length in known) >= LEAST_PROOFREAD:
        _calibrate(result, pages, logs, sizes, books)
    else:
        result.books = {book: Estimate(np.average(np.exp(logs[at]), weights=sizes[at])) for book, at in books.items()}
    return result


def _known(page: Observation) -> tuple[Clues, int, int] | None:
    """The clues, errors and reference characters of as much of the page as has ground truth."""
    known = (page.clues, *page.truth) if page.truth else page.sample
    return known if known and known[2] and known[0].evidence else None


def _calibrate(
    result: Estimates, pages: list[Observation], logs: np.ndarray, sizes: np.ndarray, books: dict[str, list[int]]
) -> None:
    from ocrd_eval.estimation.calibration import Calibration, Guesses

    guesses = Guesses(logs, sizes, np.zeros(len(logs), int))
    for number, members in enumerate(books.values()):
        guesses.books[members] = number
    known = [(index, *own) for index, page in enumerate(pages) if (own := _known(page))]
    known = list(evenly(known, MOST_CALIBRATING))
    chosen = np.array([index for index, *_ in known])
    own_logs, own_sizes, true_logs = np.array(
        [(_default_log(clues), clues.size, log_rate(errors, length)) for _, clues, errors, length in known]
    ).T
    calibration = Calibration(Guesses(own_logs, own_sizes, guesses.books[chosen]), true_logs)
    parts = [calibration.pages(guesses.at(slice(start, start + AT_ONCE))) for start in range(0, len(logs), AT_ONCE)]
    centres, reaches = np.concatenate(parts, axis=1)
    whole = np.array([bool(pages[index].truth) for index in chosen])
    centres[chosen[whole]], reaches[chosen[whole]] = np.array(calibration.known_pages())[:, whole]
    # Lines that are read better than expected bring back none that were lost.
    centres = np.maximum(centres, [log(page.clues.lost) if page.clues.lost else -np.inf for page in pages])
    result.calibrated_on = len(chosen)
    result.pages = dict(zip((page.id for page in pages), map(Estimate.around, centres, reaches), strict=True))
    centres[chosen[whole]] = true_logs[whole]  # a book's sum needs no estimate of these
    for book, members in books.items():
        errors = np.exp(np.minimum(0, centres[members])) * sizes[members]
        reach = calibration.book_reach(guesses.at(np.array(members)), errors)
        result.books[book] = Estimate.around(log(errors.sum() / sizes[members].sum()), reach)
