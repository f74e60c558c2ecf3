"""Where the winning words are: a voter's own word wherever one is the same, else a part or a union of its words."""

from __future__ import annotations

import numpy as np

from ocrd_eval.document import Line, Word
from ocrd_eval.engines.bidi import is_right_to_left
from ocrd_eval.voting.election import Election


def word_outlines(election: Election) -> list[str]:
    """For each word of the verdict; empty where its line has no outline."""
    table, verdict = election.table, election.verdict
    firsts, lasts = verdict.columns[verdict.words[:, 0]], verdict.columns[verdict.words[:, 1] - 1]
    rows = [table.rows[row] for row in table.row_of[firsts].tolist()]
    outlines = [""] * len(rows)
    lacking = {word for word, row in enumerate(rows) if row.entry.line.points}
    for voter in sorted(range(len(table.ballots)), key=lambda voter: voter != table.frame) if lacking else ():
        ballot = table.ballots[voter]
        lines = [entry.line for entry in ballot.entries for _ in range(len(entry.words) or 1)]
        for word, own in _same_words(election, voter, firsts, lasts):
            if word in lacking and ballot.words[own].points and lines[own].points == rows[word].entry.line.points:
                outlines[word] = ballot.words[own].points
                lacking.remove(word)
        if not lacking:
            break
    for word in lacking:
        outlines[word] = _made(election, rows[word].owner, rows[word].entry.line, firsts[word], lasts[word])
    return outlines


def _same_words(election: Election, voter: int, firsts: np.ndarray, lasts: np.ndarray) -> list[list[int]]:
    """The pairs of a winning word and a word of this voter that share columns with each other alone."""
    positions, ballot = election.table.positions[voter], election.table.ballots[voter]
    columns = np.flatnonzero((positions >= 0) & ~np.append(ballot.blanks, True)[positions])
    winning = np.searchsorted(lasts, columns)
    inside = columns >= np.append(firsts, len(positions))[winning]
    pairs = np.unique(winning[inside] * len(ballot.words) + ballot.word_at[positions[columns[inside]]])
    winning, own = np.divmod(pairs, max(1, len(ballot.words)))
    alone = (np.bincount(winning)[winning] == 1) & (np.bincount(own)[own] == 1)
    return list(np.column_stack([winning, own])[alone].tolist())


def _made(election: Election, voter: int, line: Line, first: int, last: int) -> str:
    """From the words of the voter whose line it is, in proportion to their characters."""
    from ocrd_eval.normalization.outlines import joined, narrowed

    table, ballot = election.table, election.table.ballots[voter]
    row = table.columns_of(table.row_of[first])
    positions = table.positions[voter, row]
    owners = np.where(positions >= 0, ballot.word_at[positions], -1)
    first, last = first - row.start, last - row.start
    pieces = []
    for index in dict.fromkeys(owners[first : last + 1].tolist()):
        if index >= 0 and ballot.words[index].points:
            word, columns = ballot.words[index], np.flatnonzero(owners == index)
            begin, stop = (np.searchsorted(columns, [first, last + 1]) / len(columns)).tolist()
            piece = Word(points=word.points, right_to_left=is_right_to_left(word.text))
            pieces.append(piece if stop - begin == 1 else Word(points=narrowed(piece, line, begin, stop)))
    if pieces:
        return pieces[0].points if len(pieces) == 1 else joined(pieces, line)
    whole, width = Word(points=line.points, right_to_left=is_right_to_left(line.text)), len(positions) - 1
    return narrowed(whole, line, first / width, (last + 1) / width)
