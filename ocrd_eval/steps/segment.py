from dataclasses import dataclass

from ocrd_eval.layout import segment_page
from ocrd_eval.layout.network import model_hash
from ocrd_eval.steps.pages import open_page, open_view, write_page
from ocrd_eval.workspace.task import Task


@dataclass(frozen=True)
class FindLayout:
    @property
    def settings(self) -> dict[str, str]:
        return {"layout-hash": model_hash()}

    def __call__(self, task: Task) -> None:
        file = open_page(task)
        page = segment_page(file.page, open_view(task, file.page))
        file.record_processor("segment", self.settings)
        write_page(task, file, page)
