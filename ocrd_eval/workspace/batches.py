"""Quick steps get their pages in batches, as a message to a worker costs about a tenth of such a page."""

from collections.abc import Iterable, Iterator
from typing import Protocol, runtime_checkable

from ocrd_eval.parallel import Failure, attempt, run_in_batches
from ocrd_eval.workspace.task import Step, Task


@runtime_checkable
class Anticipating(Protocol):
    """A step that is faster when it knows the next pages. Its results must not depend on that."""

    def expect(self, tasks: list[Task]) -> None: ...


def perform_all(
    step: Step, tasks: Iterable[Task], size: int, jobs: int, timeout: float
) -> Iterator[tuple[Task, Task | Failure]]:
    """Each task with what became of it, in order."""

    def perform(batch: list[Task]) -> list[Task | Failure]:
        if isinstance(step, Anticipating):
            attempt(step.expect, batch)  # a page that is at fault fails again below, by its name
        return [attempt(task.perform, step) for task in batch]

    return run_in_batches(perform, tasks, size, jobs, timeout)
