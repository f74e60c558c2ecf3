"""The result of an election as a page: one voter's regions and lines, with the words that won."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from ocrd_eval.align import decode
from ocrd_eval.document import Box, Line, Page, Region, Segment, Word
from ocrd_eval.engines.bidi import is_right_to_left
from ocrd_eval.voting.election import Election

NOWHERE = "0,0 1,0 1,1 0,1"  # PAGE demands an outline, also of text that came without positions
_XML_ID = re.compile(r"[^\W\d][\w.-]*")


def voted_page(election: Election) -> Page:
    """A line that only other voters have joins the region that it is in the middle of, or else becomes a region."""
    table = election.table
    source = table.ballots[table.frame].page
    regions = {id(region): replace(region, lines=[]) for region in source.regions}
    added: dict[int | None, list[Line]] = defaultdict(list)  # by the region that they follow
    last = None
    for row, line in zip(table.rows, _lines(election), strict=True):
        if row.owner == table.frame:
            last = id(row.entry.region)
            _take_in(regions[last], added.pop(last, []))
            regions[last].lines.append(line)
        elif line.text:
            added[last].append(line)
    ordered = _as_regions(added[None])
    for key, region in regions.items():
        ordered += [region, *_as_regions(added[key])]
    page = replace(source, regions=ordered)
    _name(page)
    _sum_up(page)
    return page


def _as_regions(lines: list[Line]) -> list[Region]:
    return [Region(points=line.points, lines=[line]) for line in lines]


def _take_in(region: Region, lines: list[Line]) -> None:
    """The region grows around the lines."""
    region.lines += lines
    if any(line.points for line in lines):
        region.points = _around([region, *lines])


def _around(segments: Sequence[Segment]) -> str:
    points = [point for segment in segments for point in segment.polygon]
    return Box.around(points).points if points else ""


def _lines(election: Election) -> Iterator[Line]:
    """One for each row."""
    table, verdict = election.table, election.verdict
    starts, ends = verdict.words.T
    bounds = np.searchsorted(table.row_of[verdict.columns[starts]], np.arange(len(table.rows) + 1)).tolist()
    logs, sums = (np.append(0, each.cumsum()) for each in (np.log(election.confidences), election.confidences))
    chances, shares = np.exp(logs[ends] - logs[starts]).tolist(), (sums[ends] - sums[starts]).tolist()
    texts, lengths = decode(verdict.encoded).replace("\n", " ").split(" "), (ends - starts).tolist()
    outlines = word_outlines(election)
    words = [Word("", *each) for each in zip(filter(None, texts), outlines, chances, strict=True)]
    for row, first, end in zip(table.rows, bounds, bounds[1:], strict=False):
        own = row.entry.line
        line = Line(own.id if row.owner == table.frame else "", points=own.points, words=words[first:end])
        line.baseline, line.images = own.baseline, own.images if row.owner == table.frame else ()
        line.text = line.joined_parts()
        line.right_to_left = is_right_to_left(line.text) if line.text else own.right_to_left
        line.confidence = sum(shares[first:end]) / sum(lengths[first:end]) if line.words else None
        for word in line.words if line.right_to_left or not line.text.isascii() else ():
            word.right_to_left = is_right_to_left(word.text)
        yield line


def _name(page: Page) -> None:
    """Ids stay if XML allows them and they differ."""
    taken: set[str] = set()
    named = [*page.regions, *page.lines]
    for segment in named:
        if segment.id in taken or not _XML_ID.fullmatch(segment.id):
            segment.id = ""
        taken.add(segment.id)
    numbers = count(1)
    for segment in named:
        while not segment.id:
            name = f"{type(segment).__name__.lower()}{next(numbers)}"
            segment.id = "" if name in taken else name


def _sum_up(page: Page) -> None:
    for region in page.regions:
        read = [line for line in region.lines if line.text]
        region.text, region.alternatives, region.confidence = region.joined_parts(), (), None
        if read:
            length = sum(len(line.text) for line in read)
            region.confidence = sum(len(line.text) * (line.confidence or 0) for line in read) / length
        region.points = region.points or _around(region.lines) or NOWHERE
        for line in region.lines:
            line.points = line.points or region.points
            for number, word in enumerate(line.words, 1):
                word.id, word.points = f"{line.id}_w{number}", word.points or line.points
    if not (page.width and page.height):
        box = Box.around([(1, 1), *(point for region in page.regions for point in region.polygon)])
        page.width, page.height = box.right, box.bottom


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
