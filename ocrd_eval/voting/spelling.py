"""How the winners are written, where their voters differ in convention."""

from collections import Counter, defaultdict

import numpy as np

from ocrd_eval.voting.arrays import NOTHING, characters
from ocrd_eval.voting.conventions import FOLDED
from ocrd_eval.voting.table import VoteTable

HABITUAL = 2  # uses on a page that make a spelling a voter's convention, and not a slip


def spelled(table: VoteTable, winners: np.ndarray, reliability: np.ndarray) -> np.ndarray:
    """A voter that never writes ſ has no say against one that does, since ſ can be folded later but not restored."""
    agreeing = (table.said == winners) & (winners != NOTHING)
    special = table.spellings != table.said
    backers: dict[tuple[int, int], list[int]] = defaultdict(list)
    voters, columns = np.nonzero(special & agreeing)
    signs = table.spellings[voters, columns].tolist()
    for voter, column, sign in zip(voters.tolist(), columns.tolist(), signs, strict=True):
        backers[column, sign].append(voter)
    uses = [Counter(own[marked].tolist()) for own, marked in zip(table.spellings, special, strict=True)]
    weights, agrees, text = reliability.tolist(), agreeing.T.tolist() if backers else [], characters(winners)
    accepted = []
    for (column, sign), those in backers.items():
        against = [voter for voter, agreed in enumerate(agrees[column]) if agreed and voter not in those]
        if against and any(uses[voter][sign] >= HABITUAL for voter in those):
            against = [voter for voter in against if uses[voter][sign] >= HABITUAL]
        support = sum([weights[voter] for voter in those])
        if support >= sum([weights[voter] for voter in against]) - 1e-9:
            accepted.append((-len(FOLDED[sign]), -support, those[0], column, sign))
    return _written(winners, text, [each[-2:] for each in sorted(accepted)])


def _written(winners: np.ndarray, text: str, spellings: list[tuple[int, int]]) -> np.ndarray:
    """Each spelling that the winners still spell out, and whose columns no earlier one has taken."""
    signs, taken = winners.copy(), bytearray(len(text))
    for column, sign in spellings:
        letters, end = FOLDED[sign], column + len(FOLDED[sign])
        while len(found := text[column:end].replace("\0", "")) < len(letters) and end < len(text):
            end += 1
        if found == letters and not taken.count(1, column, end):
            taken[column:end] = b"\1" * (end - column)
            signs[column:end] = NOTHING
            signs[column] = sign
    return signs
