"""Line pairs to train on, from scans and the plain text of whole pages."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ocrd_eval.batch.pages import OCR, Inputs
from ocrd_eval.batch.pipeline import PageJob
from ocrd_eval.batch.plan import not_found, plan_book
from ocrd_eval.batch.sources import Book, find_books
from ocrd_eval.engines import load_engine, recognize_page
from ocrd_eval.engines.base import Engine
from ocrd_eval.engines.calamari.lookup import BUILT_IN
from ocrd_eval.errors import InputError
from ocrd_eval.formats import read_text
from ocrd_eval.formats.proofread import is_proofread
from ocrd_eval.imaging.lines import cut_page
from ocrd_eval.imaging.preprocess import preprocess
from ocrd_eval.inputs.outputs import guard_outputs
from ocrd_eval.normalization import load_profile
from ocrd_eval.parallel import PAGE_SECONDS, Failure, process
from ocrd_eval.steps.pages import open_page, open_view
from ocrd_eval.steps.recognize import choose_model
from ocrd_eval.training.lines import is_worked_on, write_page_pairs
from ocrd_eval.training.matching import FoundLine, match_lines
from ocrd_eval.training.transcriptions import TEXT_SUFFIX
from ocrd_eval.workspace.download import local_path
from ocrd_eval.workspace.mets import safe_id
from ocrd_eval.workspace.task import Task


class Aligned(NamedTuple):
    found: int
    paired: int
    by_shape: bool


def _transcribed_pages(books: Sequence[Book], gt: str, scratch: Path) -> Iterator[PageJob]:
    """Ground truth pairs with pages as in `run`. Their images will be fetched into `scratch`."""
    plans = {scratch / book.name: plan_book(book, scratch / book.name, Inputs(gt)) for book in books}
    if not any(page.truth and page.image for plan in plans.values() for page in plan.pages):
        raise not_found(gt, {group for plan in plans.values() for group in plan.groups})
    for folder, plan in plans.items():
        yield from (PageJob(folder, page, scored=False) for page in plan.pages if page.truth)


def _suitable_engine(jobs: Sequence[PageJob]) -> Engine:
    def task_of(job: PageJob) -> Task:
        job.fetch()
        return job.task(OCR, job.page.image)

    try:
        return load_engine("auto", choose_model(jobs, task_of, preprocessing=True))
    except InputError:  # no installed model knows the script, so the lines are paired by their word gaps
        return load_engine("auto", BUILT_IN)


@dataclass(frozen=True)
class Aligner:
    engine: Engine | None  # by default the one that suits the pages
    encoding: str | None = None

    def align(
        self, source: Path, gt: str, output: Path, jobs: int, failed: Callable[[Path, str], object]
    ) -> Iterator[tuple[Path, Aligned | None]]:
        """Each transcribed page's folder of line pairs. None stands for one that is left as it is."""
        guard_outputs([output / f"*{TEXT_SUFFIX}"], [], [gt] if Path(gt).is_dir() else [])

        def fail(folder: Path, failure: Failure) -> None:
            failed(folder, pages[folder].page.blame_source(failure.message))

        with TemporaryDirectory() as scratch:
            pages = {
                output / job.folder.relative_to(scratch) / safe_id(job.page.page_id): job
                for job in _transcribed_pages(find_books([source], output), gt, Path(scratch))
            }
            taken = {folder for folder in pages if is_worked_on(folder)}
            yield from ((folder, None) for folder in pages if folder in taken)
            free = [folder for folder in pages if folder not in taken]
            engine = self.engine or _suitable_engine([pages[folder] for folder in free])
            yield from process(
                lambda folder: self._write(pages[folder], engine, folder), free, fail, jobs, timeout=PAGE_SECONDS
            )

    def _write(self, job: PageJob, engine: Engine, folder: Path) -> Aligned:
        """Every line that is found becomes a pair; its text is empty where none is known to belong to it."""
        assert job.page.truth
        job.fetch()
        path = local_path(job.page.truth)
        if not job.page.image:
            raise InputError(f"No page image goes with {path}. Rename it, or move it away.")
        if is_proofread(path):
            raise InputError(f"{path} has the places of its lines already. Give it to the trainer as it is.")
        transcription = load_profile("default").apply(read_text(path, encoding=self.encoding))
        task = job.task(OCR, job.page.image)
        page = open_page(task).page
        page, view, _ = preprocess(page, open_view(task, page))
        page = recognize_page(page, view, engine, "line")
        cuts = cut_page(page, view, engine.cut)
        lines = [FoundLine(line.text, cut.image) for line, cut in cuts if cut.image.size]
        texts, by_shape = match_lines(lines, transcription)
        write_page_pairs(zip(texts, (line.image for line in lines), strict=True), folder)
        if not any(texts):
            raise InputError(
                f"None of the page's {len(lines)} lines could be paired with {path}. Is it the right page? In a "
                "PDF, pages count from the cover, whatever is printed on them. If the model cannot read the script, "
                f"copy each line's text into its file in {folder}."
            )
        return Aligned(len(lines), sum(map(bool, texts)), by_shape)
