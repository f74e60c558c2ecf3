"""Many quick jobs, done in this process unless they would take long enough to pay for workers."""

from collections.abc import Callable, Iterator, Sequence
from time import perf_counter
from typing import TypeVar

from ocrd_eval.workspace.workers import Failure, attempt, run_in_batches

Item = TypeVar("Item")
Result = TypeVar("Result")

TRIAL_SECONDS = 0.01  # of work in this process, from which the time of the rest is judged
SECONDS_FOR_A_WORKER = 0.05  # less work does not pay for starting one
BATCH_SECONDS = 0.02  # less work does not pay for a message


def spread(work: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> Iterator[Result | Failure]:
    """The results in order, from up to `jobs` processes."""

    def work_on(indexes: list[int]) -> list[Result | Failure]:  # workers inherit the items, which saves pickling
        return [attempt(work, items[index]) for index in indexes]

    spent = 0.0
    for index, item in enumerate(items):
        if jobs > 1 and spent > TRIAL_SECONDS:
            each, left = spent / (index - 1), len(items) - index
            workers = min(jobs, left, int(each * left / SECONDS_FOR_A_WORKER))
            if workers > 1:
                rest, size = range(index, len(items)), int(BATCH_SECONDS / each) + 1
                yield from (result for _, result in run_in_batches(work_on, rest, size, workers))
                return
        started = perf_counter()
        result = attempt(work, item)
        spent += perf_counter() - started if index else 0  # the first pays for imports, which workers then inherit
        yield result
