"""What a page gives away about its errors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import log
from typing import NamedTuple

import numpy as np

from ocrd_eval.document import Page
from ocrd_eval.formats import page_text
from ocrd_eval.vote.ballot import Ballot
from ocrd_eval.vote.election import Election
from ocrd_eval.vote.table import Table

KINDS = ("confidence", "disagreement", "plausibility")


class Clues(NamedTuple):
    characters: int
    mean_confidence: float | None  # plain, over the words or else the lines
    evidence: dict[str, list[float]]  # the features of each of the KINDS that the page offers


def find_clues(page: Page, others: Sequence[Page] = (), implausibility: Callable[[str], float] | None = None) -> Clues:
    """`others` are further results for the same page."""
    ballot = Ballot.of(page, "subject")
    witnesses = [witness for witness in map(Ballot.of, others) if not witness.is_empty]
    evidence = {}
    if ballot.doubt is not None:
        evidence["confidence"] = _doubts(ballot)
    if witnesses:
        evidence["disagreement"] = _disagreement(ballot, witnesses)
    if implausibility and not ballot.is_empty:
        evidence["plausibility"] = [log(implausibility(page_text(page)))]
    return Clues(len(ballot.text.strip()), _mean_confidence(ballot), evidence)


def _mean_confidence(ballot: Ballot) -> float | None:
    if ballot.doubt is None:
        return None
    words = [word for entry in ballot.entries for word in entry.words]
    for parts in (words, ballot.tokens):
        if stated := [part.confidence for part in parts if part.confidence is not None and part.text]:
            return sum(stated) / len(stated) / (100 if max(stated) > 1 else 1)
    return None


def _doubts(ballot: Ballot) -> list[float]:
    return [log((ballot.doubt or 0) + 0.003)]


def _disagreement(ballot: Ballot, witnesses: list[Ballot]) -> list[float]:
    election = Election(Table([ballot, *witnesses]))
    agrees = election.table.said[election.names.index(ballot.name)] == election.winners
    return [log(np.where(agrees, 1 - election.chances, election.chances).mean() + 0.003)]
