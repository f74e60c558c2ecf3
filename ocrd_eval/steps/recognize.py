from dataclasses import dataclass

from ocrd_eval.engines.base import Engine
from ocrd_eval.engines.page import recognize_page
from ocrd_eval.imaging.preprocess import preprocess
from ocrd_eval.steps.pages import open_page, open_view, write_page
from ocrd_eval.voting.ensemble import Ensemble
from ocrd_eval.workspace.task import Task


@dataclass(frozen=True)
class Recognize:
    engine: Engine | Ensemble
    level: str = "word"
    preprocessing: bool = False  # done in memory: Border and orientation say all that a derived image would

    @property
    def settings(self) -> dict[str, object]:
        return {**self.engine.provenance, "textequiv_level": self.level, "preprocessing": self.preprocessing}

    def __call__(self, task: Task) -> None:
        file = open_page(task, text=False)
        page, view = file.page, open_view(task, file.page)
        if self.preprocessing:
            page, view, _ = preprocess(page, view)
        file.record_processor("recognize", self.settings)
        if isinstance(self.engine, Ensemble):
            write_page(task, file, self.engine.recognize(page, view, self.level))
        else:
            write_page(task, file, recognize_page(page, view, self.engine, self.level))
