"""Quick steps get their pages in batches, as a message to a worker costs about a tenth of such a page."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Protocol, runtime_checkable

from ocrd_eval.workspace.task import Step, Task
from ocrd_eval.workspace.workers import Failure, attempt, run_all


@runtime_checkable
class Anticipating(Protocol):
    """A step that is faster when it knows the next pages. Its results must not depend on that."""

    def expect(self, tasks: list[Task]) -> None: ...


def perform_all(
    step: Step, tasks: Iterable[Task], size: int, jobs: int, timeout: float
) -> Iterator[tuple[Task, Task | Failure]]:
    """Each task with what became of it, in order. A batch that crashes or hangs is done again page by page."""

    def perform(batch: list[Task]) -> list[Task | Failure]:
        if isinstance(step, Anticipating):
            attempt(step.expect, batch)  # a page that is at fault fails again below, by its name
        return [attempt(task.perform, step) for task in batch]

    pending = iter(tasks)
    for batch, results in run_all(perform, iter(lambda: list(islice(pending, size)), []), jobs, timeout):
        if not isinstance(results, Failure):
            yield from zip(batch, results, strict=True)
        elif len(batch) == 1:
            yield batch[0], results
        else:
            yield from perform_all(step, batch, 1, jobs, timeout)
