"""Work in forked processes, so that a crash or a hang costs one item and not the job."""

from __future__ import annotations

import gc
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ocrd_eval.errors import describe

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

PAGE_SECONDS = 600  # after which a page counts as hung
TRIAL_SECONDS = 0.01  # of work in this process, from which the time of the rest is judged
SECONDS_FOR_A_WORKER = 0.05  # less work does not pay for starting one
BATCH_SECONDS = 0.02  # less work does not pay for a message

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[int, int], None]  # done, total


def unwatched(done: int, total: int) -> None:
    """The progress of work that nobody watches."""


@dataclass(frozen=True)
class Failure:
    """Stands in for the result of an item that raised, crashed or hung."""

    message: str
    traceback: str = ""


def available_cores() -> int:
    """Those that this process may use, and that a container's quota pays for."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cores, *_quotas(Path("/proc/self/cgroup"), Path("/sys/fs/cgroup"))])


def _quotas(membership: Path, root: Path) -> Iterator[int]:
    """In cores, of our control groups and of those above them, in cgroup's versions 2 and 1."""
    for entry in membership.read_text().splitlines() if membership.exists() else ():
        _, controllers, group = entry.split(":", 2)
        files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
        for level in (Path(group), *Path(group).parents):
            with suppress(OSError, ValueError):  # no such group here, or its quota is "max"
                folder = root / controllers / level.relative_to("/")
                quota, period = map(int, " ".join((folder / name).read_text() for name in files).split())
                if quota > 0:
                    yield -(-quota // period)


def attempt(work: Callable[[Item], Result], item: Item) -> Result | Failure:
    try:
        return work(item)
    except Exception as error:
        from traceback import format_exc

        return Failure(describe(error), format_exc())


def process(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    failed: Callable[[Item, Failure], object],
    jobs: int = 1,
    progress: Progress = unwatched,
    *,
    timeout: float | None = None,
    total: int | None = None,
    batch: int = 1,
    expect: Callable[[list[Item]], object] | None = None,
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, in order. One that raises, crashes or hangs goes to `failed` in its turn.

    Without a `timeout` the work counts as quick and safe, and stays in this process unless it lasts long enough to pay
    for workers. With one (0 for no limit) it always goes to workers, `batch` items at a time, which `expect` is shown
    first. Items are then pickled and taken only when due, so a generator needs a `total` for the progress.
    """

    def work_on(some: list[Item]) -> list[Result | Failure]:
        if expect:
            attempt(expect, some)  # an item that is at fault fails again below, by its name
        return [attempt(work, item) for item in some]

    outcomes: Iterable[tuple[Item, Result | Failure]]
    if timeout is None:
        items = items if isinstance(items, Sequence) else list(items)
        outcomes = zip(items, _spread(work, items, jobs), strict=True)
    else:
        outcomes = _run_in_batches(work_on, items, batch, jobs, timeout)
    total = len(items) if isinstance(items, Sized) else total or 0
    for done, (item, outcome) in enumerate(outcomes, 1):
        if isinstance(outcome, Failure):
            failed(item, outcome)
        else:
            yield item, outcome
        progress(done, total)


def _run_all(
    work: Callable[[Item], Result], items: Iterable[Item], jobs: int = 1, timeout: float | None = None
) -> Iterator[tuple[Item, Result | Failure]]:
    """Yield each item with its result, in order. Items and results are pickled; `work` is inherited."""
    from multiprocessing.connection import wait

    pending = enumerate(items)
    workers: list[_Worker] = []
    finished: dict[int, tuple[Item, Result | Failure]] = {}
    due = 0
    try:
        while True:
            while sum(worker.busy for worker in workers) < max(1, jobs) and (numbered := next(pending, None)):
                _idle_worker(workers, work).start(*numbered, timeout)
            while due in finished:
                yield finished.pop(due)
                due += 1
            busy = [worker for worker in workers if worker.busy]
            if not busy:
                return
            patience = min(worker.deadline for worker in busy) - time.monotonic()
            ready = wait([worker.connection for worker in busy], max(0, patience) if timeout else None)
            for worker in busy:
                if worker.connection in ready:
                    finished[worker.number] = worker.item, worker.collect()
                elif time.monotonic() > worker.deadline:
                    worker.stop()
                    finished[worker.number] = worker.item, Failure(f"gave up after {timeout:g} seconds")
    finally:
        for worker in workers:
            worker.stop()


def _run_in_batches(
    work: Callable[[list[Item]], list[Result | Failure]],
    items: Iterable[Item],
    size: int,
    jobs: int,
    timeout: float | None = None,
) -> Iterator[tuple[Item, Result | Failure]]:
    """As `_run_all`, with fewer messages. A batch that crashes or hangs is done again item by item."""
    pending = iter(items)
    for batch, results in _run_all(work, iter(lambda: list(islice(pending, size)), []), jobs, timeout):
        if not isinstance(results, Failure):
            yield from zip(batch, results, strict=True)
        elif len(batch) == 1:
            yield batch[0], results
        else:
            yield from _run_in_batches(work, batch, 1, jobs, timeout)


def _spread(work: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> Iterator[Result | Failure]:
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
                yield from (result for _, result in _run_in_batches(work_on, rest, size, workers))
                return
        started = time.perf_counter()
        result = attempt(work, item)
        spent += time.perf_counter() - started if index else 0  # the first pays for imports, which workers then inherit
        yield result


def _idle_worker(workers: list[_Worker], work: Callable[[Any], Any]) -> _Worker:
    for worker in [worker for worker in workers if not worker.busy]:
        if not worker.connection.closed and not worker.connection.poll():  # an idle pipe is readable only at its end
            return worker
        worker.stop()
        workers.remove(worker)
    workers.append(_Worker(work, workers))
    return workers[-1]


class _Worker:
    def __init__(self, work: Callable[[Any], Any], siblings: list[_Worker]) -> None:
        from multiprocessing import get_context

        context = get_context("fork")
        self.connection, far_end = context.Pipe()
        inherited = [self.connection, *(sibling.connection for sibling in siblings)]
        self.process = context.Process(target=_serve, args=(work, far_end, inherited))
        with _without_opencv_threads():
            self.process.start()
        far_end.close()
        self.busy = False

    def start(self, number: int, item: Any, timeout: float | None) -> None:
        self.number, self.item, self.busy = number, item, True
        self.deadline = time.monotonic() + (timeout or float("inf"))
        self.connection.send(item)

    def collect(self) -> Any:
        self.busy = False
        try:
            return self.connection.recv()
        except (EOFError, OSError):
            self.stop()
            code = self.process.exitcode or 0
            return Failure(f"the worker crashed ({signal.strsignal(-code) if code < 0 else f'exit status {code}'})")

    def stop(self) -> None:
        self.busy = False
        self.connection.close()
        self.process.kill()
        self.process.join()


@contextmanager
def _without_opencv_threads() -> Iterator[None]:
    """A fork can hang on threads that it has lost. The host process gets its own setting back."""
    cv2 = sys.modules.get("cv2")
    threads = cv2.getNumThreads() if cv2 else 1
    if cv2:
        cv2.setNumThreads(1)
    try:
        yield
    finally:
        if cv2:
            cv2.setNumThreads(threads)


def _serve(work: Callable[[Any], Any], connection: Connection, inherited: list[Connection]) -> None:
    for end in inherited:  # then the parent's death ends our pipe, and no worker lingers
        end.close()
    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"  # if it is imported only now
    gc.freeze()  # collecting would touch, and so copy, all memory that is shared with the parent
    gc.set_threshold(20_000)  # a page makes thousands of small objects, and hardly any cycles
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for fatal in (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGTERM):
        signal.signal(fatal, signal.SIG_DFL)  # cysignals, which ocrd and tesserocr load, would start a debugger
    try:
        while True:
            connection.send(attempt(work, connection.recv()))
    except (EOFError, OSError):
        return
