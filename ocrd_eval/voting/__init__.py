"""Several readings of a page to one that is better than any of them."""

from collections.abc import Sequence

from ocrd_eval.document import Page
from ocrd_eval.voting.ballot import Ballot
from ocrd_eval.voting.election import Election
from ocrd_eval.voting.pages import voted_page
from ocrd_eval.voting.screening import check_same_page, without_copies
from ocrd_eval.voting.table import VoteTable
from ocrd_eval.voting.weights import Weights, load_weights

__all__ = ["Weights", "load_weights", "vote_pages"]


def vote_pages(pages: Sequence[Page], weights: Weights | None = None, names: Sequence[str] = ()) -> Page:
    """Read the pages with `words=True`. Learned weights know their voters by `names`."""
    ballots = [Ballot.of(page, name) for page, name in zip(pages, names or [""] * len(pages), strict=True)]
    return voted_page(Election(check_same_page(VoteTable(without_copies(ballots))), weights))
