from pathlib import Path

from ocrd_eval.correct import correct_page, load_corrector
from ocrd_eval.files import digest
from ocrd_eval.workspace.steps.pages import open_page, record, write_page
from ocrd_eval.workspace.task import Task


class Correct:
    def __init__(self, model: Path, detect: bool, min_confidence: float) -> None:
        self.corrector, self.detect, self.min_confidence = load_corrector(model), detect, min_confidence
        self.settings = {
            "model": model.name,
            "model-hash": digest(model),
            "detect": detect,
            "min_confidence": min_confidence,
        }

    def __call__(self, task: Task) -> None:
        file = open_page(task)
        record(file, "correct", self.settings)
        write_page(task, file, correct_page(file.page, self.corrector, self.detect, self.min_confidence))
