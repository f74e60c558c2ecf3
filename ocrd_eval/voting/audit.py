"""What a vote did to the errors of the pages with ground truth."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ocrd_eval.evaluation.alignment import Alignment, Text
from ocrd_eval.normalization import Profile


class Audit(NamedTuple):
    """Counts of characters, which add up over pages."""

    reference: int
    voted: int  # errors of the vote
    least: int  # of the best possible choice among the voters' characters
    errors: Sequence[int]  # of each voter
    corrected: Sequence[int]  # for each voter, its errors that the vote does not have

    def introduced(self, voter: int) -> int:
        return self.voted - self.errors[voter] + self.corrected[voter]

    @classmethod
    def sum(cls, audits: Sequence[Audit]) -> Audit:
        reference, voted, least, *by_voter = zip(*audits, strict=True)
        errors, corrected = ([sum(own) for own in zip(*pages, strict=True)] for pages in by_voter)
        return cls(sum(reference), sum(voted), sum(least), errors, corrected)


class VotedPage(NamedTuple):
    id: str
    reliability: Sequence[float | None]  # each voter's share of the weight; None where it lacks the page
    audit: Audit | None


class VoteResult(NamedTuple):
    voters: list[str]
    signature: str
    learned_from: int  # pages
    pages: list[VotedPage]
    failed: dict[str, str]
    copies: dict[str, str]  # each result that repeats another, and so was left out


def audit(truth: str, voters: Sequence[str], voted: str, best: str, profile: Profile) -> Audit:
    """An error is corrected if the vote has none at that place of the truth."""
    gt = Text(profile.apply(truth), profile)
    paths = [Alignment(gt, Text(profile.apply(text), profile), profile).path for text in (voted, best, *voters)]
    of_vote, _, *of_voters = (Counter((edit.src_pos, edit.tag == "insert") for edit in path) for path in paths)
    errors, corrected = [len(path) for path in paths[2:]], [(own - of_vote).total() for own in of_voters]
    return Audit(paths[0].src_len, len(paths[0]), min(map(len, paths)), errors, corrected)
