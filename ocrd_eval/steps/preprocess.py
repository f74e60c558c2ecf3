from dataclasses import asdict, dataclass

from ocrd_eval.document import DerivedImage
from ocrd_eval.imaging.load import save_png
from ocrd_eval.imaging.preprocess import preprocess
from ocrd_eval.steps.pages import open_page, open_view, write_page
from ocrd_eval.workspace.task import Task


@dataclass(frozen=True)
class Preprocess:
    crop: bool = True
    deskew: bool = True
    binarize: bool = False

    @property
    def settings(self) -> dict[str, bool]:
        return asdict(self)

    def __call__(self, task: Task) -> None:
        file = open_page(task)
        page, view, features = preprocess(file.page, open_view(task, file.page), self.crop, self.deskew, self.binarize)
        if features:
            image = task.output("image/png", ".png", id_suffix=".IMG")
            save_png(view.image, image.path, bilevel="binarized" in features)
            page.images = [*page.images, DerivedImage(image.filename, features)]
        file.record_processor("preprocess", self.settings)
        write_page(task, file, page)
