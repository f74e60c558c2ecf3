"""Progress on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ocrd_eval.progress import Progress, unwatched


@contextmanager
def progress_bar(label: str, unit: str = "page") -> Iterator[Progress]:
    """Give a callback for (done, total). It shows the time left once the work has taken half a second."""
    if not sys.stderr.isatty():
        yield unwatched
        return
    from tqdm import tqdm

    with tqdm(desc=label, unit=unit, delay=0.5, leave=False) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance
