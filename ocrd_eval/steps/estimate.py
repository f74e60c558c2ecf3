import json
from dataclasses import dataclass
from pathlib import Path

from ocrd_eval.errors import InputError
from ocrd_eval.estimation.clues import Clues
from ocrd_eval.estimation.estimates import Observation, estimate
from ocrd_eval.estimation.observer import Observer
from ocrd_eval.inputs.pairing import PageSet
from ocrd_eval.report.estimates import estimates_json
from ocrd_eval.report.standalone import FORMAT
from ocrd_eval.steps.evaluate import text_sources
from ocrd_eval.workspace.mets import JSON_TYPE
from ocrd_eval.workspace.task import Task


@dataclass(frozen=True)
class EstimateQuality:
    """A page's file has its uncalibrated estimate, and the observation from which the report is made."""

    observer: Observer
    model_hash: str
    gt: int | None  # which input is ground truth

    @property
    def settings(self) -> object:
        return [self.observer.scoring.signature, self.model_hash, self.gt]

    def __call__(self, task: Task) -> None:
        sources = text_sources(task)
        truth = None if self.gt is None else sources.pop(self.gt)
        page = self.observer(PageSet(task.page_id, sources, truth))
        saved = {
            "format": FORMAT,
            **estimates_json(estimate([page._replace(truth=None, sample=None)])),
            "observation": page,
        }
        task.write(JSON_TYPE, ".json", json.dumps(saved) + "\n")


def read_observation(path: Path) -> Observation:
    try:
        saved = json.loads(path.read_bytes())
        if saved["format"] != FORMAT:
            raise ValueError(f"it has format {saved['format']}, but this version reads {FORMAT}")
        page = Observation(*saved["observation"])
        return page._replace(
            clues=Clues(*page.clues), sample=page.sample and (Clues(*page.sample[0]), *page.sample[1:])
        )
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a result of ocrd-eval-estimate ({error}); use --overwrite") from error
