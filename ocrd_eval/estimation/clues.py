"""What a page gives away about its errors. All features are logarithms of shares."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import log
from typing import NamedTuple

import numpy as np
import regex

from ocrd_eval.document import Page
from ocrd_eval.formats import page_text
from ocrd_eval.voting.ballot import Ballot
from ocrd_eval.voting.election import Election
from ocrd_eval.voting.table import VoteTable

KINDS = ("confidence", "disagreement", "plausibility")
FEW_CHARACTERS, FEW_WORDS = 0.003, 0.02  # added to shares, so that a spotless page has a logarithm
LONGEST_WORD = 16  # text without blanks counts as words of this length
# A capital, digit or punctuation mark inside a word, or a symbol. Scripts without case or blanks allow more.
_ODD = regex.compile(r"\p{Ll}\p{Lu}|\p{LC}\p{N}|\p{N}\p{LC}|\p{LC}[^\p{L}\p{M}\p{Co}'’-]+\p{LC}|\p{S}")


class Clues(NamedTuple):
    characters: int
    mean_confidence: float | None  # plain, over the words or else the lines
    oddness: float  # it sharpens other evidence, but says too little by itself
    evidence: dict[str, list[float]]  # the features of each of the KINDS that the page offers
    admitted: float = 0  # the error rate that its own confidences imply
    unread: int = 0  # characters on its image that lie in no line
    misplaced: float = 0  # the share of errors that breaks in its order account for
    model: str = ""  # that read it; confidences mean different things from model to model

    @property
    def size(self) -> int:
        """The characters that it should have, which is its weight in its book."""
        return max(1, self.characters + self.unread)

    @property
    def lost(self) -> float:
        """The error rate that it would have if every line were read right."""
        return (self.unread + self.misplaced * self.characters) / self.size


def find_clues(page: Page, others: Sequence[Page] = (), implausibility: Callable[[str], float] | None = None) -> Clues:
    """`others` are further results for the same page."""
    ballot, text = Ballot.of(page, "subject"), page_text(page)
    witnesses = [witness for witness in map(Ballot.of, others) if not witness.is_empty]
    evidence, admitted = {}, 0.0
    if ballot.doubt is not None:
        evidence["confidence"] = [log(_doubt_of_words(ballot) + FEW_WORDS)]
        admitted = float(np.nanmean(ballot.doubts))
    if witnesses:
        evidence["disagreement"] = _disagreement(ballot, witnesses)
    if implausibility and not ballot.is_empty:
        evidence["plausibility"] = [log(max(0.1, implausibility(text)))]
    odd = [bool(_ODD.search(word)) for word in text.split()]
    oddness = log(sum(odd) / max(1, len(odd)) + FEW_WORDS)
    model = next((step.model for step in reversed(page.history) if step.model), "")
    return Clues(len(ballot.text.strip()), _mean_confidence(ballot), oddness, evidence, admitted, model=model)


def _mean_confidence(ballot: Ballot) -> float | None:
    for parts in (ballot.words, ballot.tokens) if ballot.doubt is not None else ():
        if stated := [part.confidence for part in parts if part.confidence is not None and part.text]:
            return sum(stated) / len(stated) / (100 if max(stated) > 1 else 1)
    return None


def _doubt_of_words(ballot: Ballot) -> float:
    """The mean chance that a word is wrong, from confidences of any level."""
    known = ~np.isnan(ballot.doubts)
    places = np.arange(len(known))
    in_word = places - np.maximum.accumulate(np.where(ballot.blanks, places, -1))
    _, words = np.unique((in_word % LONGEST_WORD == 1).cumsum()[known], return_inverse=True)
    return float(1 - np.exp(np.bincount(words, np.log1p(-ballot.doubts[known]))).mean())


def _disagreement(ballot: Ballot, witnesses: list[Ballot]) -> list[float]:
    """The errors that a vote expects of this result, and how far the nearest other one is from it."""
    election = Election(VoteTable([ballot, *witnesses]))
    said, voter = election.table.said, election.names.index(ballot.name)
    expected = np.where(said[voter] == election.winners, 1 - election.chances, election.chances).mean()
    nearest = np.delete((said != said[voter]).mean(axis=1), voter).min()
    return [log(expected + FEW_CHARACTERS), log(nearest + FEW_CHARACTERS)]
