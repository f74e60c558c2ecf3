"""Voting over files: learning from those with ground truth, writing the winners, and counting what changed."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from ocrd_eval.document import Page
from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.scoring import Settings
from ocrd_eval.files import write_atomically
from ocrd_eval.formats import page_text, tsv
from ocrd_eval.formats.page_file import PageFile
from ocrd_eval.inputs.pairing import PageSet, Source
from ocrd_eval.parallel import Failure, Progress, attempt, process
from ocrd_eval.voting.audit import VotedPage, VoteResult, audit
from ocrd_eval.voting.ballot import Ballot
from ocrd_eval.voting.election import Election
from ocrd_eval.voting.pages import voted_page
from ocrd_eval.voting.screening import check_same_page, find_copies
from ocrd_eval.voting.table import VoteTable
from ocrd_eval.voting.truth import ColumnTruth
from ocrd_eval.voting.weights import Weights
from ocrd_eval.workspace.ownership import OutputFolder

MOST_LEARNED = 100_000  # characters of ground truth; more add little
FOLDS = 4


def read_ballots(sources: Sequence[Source | None], names: Sequence[str], encoding: str | None) -> list[Ballot | None]:
    named = zip(sources, names, strict=True)
    return [source and Ballot.of(source.page(encoding=encoding, words=True), name) for source, name in named]


def elect(ballots: Sequence[Ballot | None], weights: Weights) -> Election:
    return Election(check_same_page(VoteTable(list(filter(None, ballots)))), weights)


def as_page_file(election: Election, sources: Sequence[Source | None], names: Sequence[str]) -> PageFile:
    """If the voter that gives the lines is PAGE, all else in its file stays: its other regions, images and history."""
    page, layout = voted_page(election), election.names[election.table.frame]
    source = sources[names.index(layout)]
    assert source
    file = _own_file(source) or PageFile.new(Page())
    file.update(page)
    file.record_processor("vote", {"voters": ",".join(sorted(election.names)), "layout": layout})
    return file


def _own_file(source: Source) -> PageFile | None:
    """None for the other formats. The file has been read once, so it has no other fault."""
    with suppress(InputError):
        return PageFile.open(Path(source.path), text=False) if source.row is None else None
    return None


@dataclass
class Voting:
    voters: list[str]
    pages: list[PageSet]
    weights: Weights
    scoring: Settings
    held_out: dict[str, Weights] = field(default_factory=dict)  # by page: weights that were learned without it
    copies: dict[str, str] = field(default_factory=dict)  # each result that was left out, with the one it repeats

    def drop_copies(self) -> None:
        """Reading ends with the first page on which all results differ."""
        read = (attempt(lambda ocr: read_ballots(ocr, self.voters, self.scoring.encoding), p.ocr) for p in self.pages)
        copies = find_copies((ballots for ballots in read if not isinstance(ballots, Failure)), len(self.voters))
        self.copies = {self.voters[copy]: self.voters[first] for copy, first in copies.items()}
        if copies:
            kept = [voter for voter in range(len(self.voters)) if voter not in copies]
            self.voters = [self.voters[voter] for voter in kept]
            self.pages = [page._replace(ocr=[page.ocr[voter] for voter in kept]) for page in self.pages]

    def learn(self) -> None:
        """No page is voted on by weights that know its ground truth, so its errors say what other pages will gain."""
        from ocrd_eval.voting.learning import learn

        examples = self._examples()
        ids = list(examples)
        for fold in (set(ids[first::FOLDS]) for first in range(min(FOLDS, len(ids)))):
            rest = [example for page, example in examples.items() if page not in fold]
            self.held_out |= dict.fromkeys(fold, learn(rest, self.weights, self.voters))
        self.weights = learn(list(examples.values()), self.weights, [*self.voters, *self.copies])

    def _examples(self) -> dict[str, ColumnTruth]:
        """Enough of the pages with ground truth, taken at random."""
        candidates = [page for page in self.pages if page.gt]
        Random(0).shuffle(candidates)
        examples, size = {}, 0
        for page in candidates:
            example = attempt(lambda page: ColumnTruth(self._elect(page), Ballot.of(self._truth(page))), page)
            if isinstance(example, ColumnTruth):  # the vote itself names a page that fails
                examples[page.id] = example
                size += len(example.codes)
            if size > MOST_LEARNED:
                break
        return examples

    def targets(self, output: Path, as_text: bool) -> dict[str, Path]:
        """The file of each page; none if they become the rows of a table."""
        if tsv.is_table(output):
            return {}
        if output.suffix.lower() not in (".xml", ".txt") or output.is_dir():
            return {page.id: output / f"{page.id}{'.txt' if as_text else '.xml'}" for page in self.pages}
        if len(self.pages) > 1:
            raise InputError(
                f"{len(self.pages):,} pages cannot go into {output}. Name a folder or a .tsv file with -o."
            )
        return {self.pages[0].id: output}

    def run(self, output: Path, as_text: bool, overwrite: bool, jobs: int, progress: Progress) -> VoteResult:
        targets, folder, failed = self.targets(output, as_text), OutputFolder(output, overwrite), {}

        def vote(page: PageSet) -> tuple[VotedPage, str]:
            target = targets.get(page.id)
            with folder.sparing(target) if target and target != output else nullcontext():
                return self._vote(page, target, as_text)

        def fail(page: PageSet, failure: Failure) -> None:
            failed[page.id] = failure.message

        done = [outcome for _, outcome in process(vote, self.pages, fail, jobs, progress)]
        if not targets and not failed:
            tsv.write_rows(output, (text for _, text in done))
        pages = [page for page, _ in done]
        return VoteResult(self.voters, self.scoring.signature, len(self.held_out), pages, failed, self.copies)

    def _elect(self, page: PageSet) -> Election:
        weights = self.held_out.get(page.id, self.weights)
        return elect(read_ballots(page.ocr, self.voters, self.scoring.encoding), weights)

    def _truth(self, page: PageSet) -> Page:
        assert page.gt
        return page.gt.page(encoding=self.scoring.encoding)

    def _vote(self, page: PageSet, target: Path | None, as_text: bool) -> tuple[VotedPage, str]:
        """What became of the page, and its text unless that went into a file."""
        election, names = self._elect(page), self.voters
        text = election.verdict.text
        if target and as_text:
            write_atomically(target, text and f"{text}\n")
        elif target:
            as_page_file(election, page.ocr, names).save(target)
        counts = None
        if page.gt:
            truth = self._truth(page)
            texts = {ballot.name: page_text(ballot.page) for ballot in election.table.ballots}
            best = ColumnTruth(election, Ballot.of(truth)).best_text()
            counts = audit(page_text(truth), [texts.get(name, "") for name in names], text, best, self.scoring.profile)
        shares = dict(zip(election.names, election.reliability.tolist(), strict=True))
        return VotedPage(page.id, [shares.get(name) for name in names], counts), "" if target else text
