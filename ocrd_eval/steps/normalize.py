from dataclasses import dataclass

from ocrd_eval.normalization import Profile, normalize_page
from ocrd_eval.steps.pages import open_page, write_page
from ocrd_eval.workspace.task import Task


@dataclass(frozen=True)
class Normalize:
    profile: Profile

    @property
    def settings(self) -> dict[str, str]:
        return {"profile": self.profile.name, "profile-hash": self.profile.hash}

    def __call__(self, task: Task) -> None:
        file = open_page(task)
        file.record_processor("normalize", self.settings)
        write_page(task, file, normalize_page(file.page, self.profile), is_copy=True)
