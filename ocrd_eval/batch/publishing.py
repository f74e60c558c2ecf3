"""`run --pdf` and `--url-prefix`: the files of a whole book, made again only if one of its pages has changed."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from ocrd_eval.batch.notices import Remark, Topic
from ocrd_eval.batch.options import RunOptions
from ocrd_eval.batch.runner import BookRun
from ocrd_eval.delivery.export import RUN_METS, RUN_PDF, deliver
from ocrd_eval.files import digest
from ocrd_eval.parallel import Failure, process
from ocrd_eval.tool import version
from ocrd_eval.workspace.mets import PAGE_TYPE, read_groups
from ocrd_eval.workspace.ownership import OutputFolder


class _Published(NamedTuple):
    remarks: list[Remark]
    failed: dict[str, str] = {}  # by page id


def publish(runs: Sequence[BookRun], options: RunOptions, fail: Callable[[BookRun, str, str], None]) -> None:
    def failed(run: BookRun, failure: Failure) -> None:
        fail(run, RUN_PDF, failure.message)

    finished = [run for run in runs if run.texts]
    jobs = 1 if len(finished) > options.jobs else options.jobs  # for the pages of a book, or else for the books
    for run, done in process(lambda run: _publish(run, options, jobs), finished, failed, options.jobs // jobs):
        run.remarks += done.remarks
        for page_id, message in done.failed.items():
            if page_id not in run.failed:
                fail(run, page_id, message)


def _publish(run: BookRun, options: RunOptions, jobs: int) -> _Published:
    folder, written = run.folder, OutputFolder(run.folder)
    prefix = options.url_prefix and f"{options.url_prefix.rstrip('/')}/{quote(run.book.name)}"
    wanted = [RUN_PDF, RUN_METS] if prefix else [RUN_PDF] if options.pdf else []
    present = [name for name in (RUN_PDF, RUN_METS) if (folder / name).is_file() and written.hashes(f"{name} of")]
    if not wanted and not present:
        return _Published([])
    texts = [file.path for file in read_groups(folder / "mets.xml").by_id.values() if file.mimetype == PAGE_TYPE]
    state = digest(version(), folder / "mets.xml", *filter(Path.is_file, texts))
    # One that `export` has written since may be of another group, and is made anew. An edited one stays.
    fresh = [
        name
        for name in present
        for made_of, *_, made in [written.hashes(f"{name} of")]
        if made_of == state and ([made] == written.hashes(name) or not written.is_ours(folder / name))
    ]
    remarks = [(Topic.NOT_RENEWED, str(folder / name)) for name in present if name not in (*wanted, *fresh)]
    same_prefix = not prefix or written.hashes(f"{RUN_METS} of")[1:2] == [digest(prefix)]
    if same_prefix and set(wanted) <= set(fresh):
        return _Published(
            remarks + [(Topic.EDITED, str(folder / name)) for name in wanted if not written.is_ours(folder / name)]
        )
    with written.replacing(wanted) as moved:
        result = deliver(folder / "mets.xml", prefix, jobs)
    for name in wanted:
        written.note(
            f"{name} of", "incomplete" if result.failed else state, digest(prefix or ""), *written.hashes(name)
        )
    return _Published(remarks + [(Topic.SET_ASIDE, str(path)) for path in moved], result.failed)
