"""Which results may vote together: those of the same page, and each only once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from ocrd_eval.errors import InputError
from ocrd_eval.voting.ballot import Ballot
from ocrd_eval.voting.conventions import BLANK
from ocrd_eval.voting.table import ABSENT, VoteTable

LEAST_AGREEMENT = 0.4  # of the shorter text; unrelated pages reach a quarter by chance, and very poor OCR a half
SHORTEST_JUDGED = 40  # characters; a few words can be misread beyond recognition
SHORTEST_COPY = 100  # characters; on fewer, independent engines often agree


def find_copies(pages: Iterable[Sequence[Ballot | None]], voters: int) -> dict[int, int]:
    """Each voter that has the texts and confidences of an earlier one on all pages, with that one."""
    sizes = dict.fromkeys(combinations(range(voters), 2), 0)
    for ballots in pages:
        for one, other in list(sizes):
            first, second = ballots[one], ballots[other]
            if first and second and _are_equal(first, second):
                sizes[one, other] += len(first.text)
            elif first or second:
                del sizes[one, other]
        if not sizes:
            break
    return {other: one for (one, other), size in reversed(sizes.items()) if size >= SHORTEST_COPY}


def without_copies(ballots: Sequence[Ballot]) -> list[Ballot]:
    """For a page that is voted on by itself."""
    copies = find_copies([ballots], len(ballots))
    return [ballot for voter, ballot in enumerate(ballots) if voter not in copies]


def _are_equal(one: Ballot, other: Ballot) -> bool:
    same_text = one.text == other.text and np.array_equal(one.spellings, other.spellings)
    return same_text and np.array_equal(one.confidences, other.confidences, equal_nan=True)


def check_same_page(table: VoteTable) -> VoteTable:
    """A mixture of two pages would be a text that is on neither."""
    written = (table.said > BLANK) & (table.said != ABSENT)
    sizes = written.sum(axis=1)
    judged = [voter for voter, size in enumerate(sizes) if size >= SHORTEST_JUDGED]
    for voter in judged[1:]:
        central, ballot = table.ballots[judged[0]], table.ballots[voter]
        agreed = np.count_nonzero(written[voter] & (table.said[voter] == table.said[judged[0]]))
        share = agreed / min(sizes[voter], sizes[judged[0]])
        if share < LEAST_AGREEMENT and not _share_lines(central, ballot):
            which = f"{central.name} and {ballot.name}" if ballot.name else "The results"
            raise InputError(
                f"{which} agree in only {share:.0%} of their text, so they are not the same page. "
                "Check the names and numbers of their files, or leave out a result that is unreadable."
            )
    return table


def _share_lines(one: Ballot, other: Ballot) -> bool:
    """Then one of them merely has a model that cannot read the page."""
    ours, theirs = ([entry.line.points for entry in ballot.entries] for ballot in (one, other))
    return all(ours) and ours == theirs and one.page.image_filename == other.page.image_filename != ""
