from dataclasses import dataclass

from ocrd_eval.files import digest
from ocrd_eval.steps.evaluate import text_sources
from ocrd_eval.voting.files import as_page_file, elect, read_ballots
from ocrd_eval.voting.screening import without_copies
from ocrd_eval.voting.weights import Weights
from ocrd_eval.workspace.mets import PAGE_TYPE
from ocrd_eval.workspace.task import Task


@dataclass(frozen=True)
class Vote:
    voters: list[str]
    weights: Weights

    @property
    def settings(self) -> object:
        return [self.voters, digest(self.weights.json)]

    def __call__(self, task: Task) -> None:
        sources = text_sources(task)
        ballots = without_copies(list(filter(None, read_ballots(sources, self.voters, None))))
        file = as_page_file(elect(ballots, self.weights), sources, self.voters)
        task.write(PAGE_TYPE, ".xml", file.to_bytes(task.file_id))
