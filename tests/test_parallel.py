import os
import signal
import time

import pytest

from ocrd_eval.errors import InputError
from ocrd_eval.files import sweep, write_atomically, writing
from ocrd_eval.parallel import Failure, _quotas, process
from ocrd_eval.workspace.task import Task


def troubled(item):
    if item == "crash":
        os.kill(os.getpid(), signal.SIGSEGV)
    if item == "hang":
        os.kill(os.getpid(), signal.SIGSTOP)
    if item == "refuse":
        raise InputError("page.xml is broken")
    return item.upper()


def outcomes(work, items, jobs=2, **options):
    results = {}
    for item, result in process(work, items, results.__setitem__, jobs, **options):
        results[item] = result
    return results


def test_a_fault_costs_only_its_item():
    results = outcomes(troubled, ["a", "crash", "b", "hang", "refuse", "c"], timeout=2)
    assert [results[item] for item in "abc"] == ["A", "B", "C"]
    assert results["crash"] == Failure("the worker crashed (Segmentation fault)")
    assert results["hang"] == Failure("gave up after 2 seconds")
    assert results["refuse"].message == "page.xml is broken"


def test_a_fault_in_a_batch_costs_only_its_page(tmp_path):
    class Step:
        settings = None

        def expect(self, pages):
            self.batch = "+".join(pages)

        def __call__(self, task):
            task.write("text/plain", ".txt", f"{troubled(task.page_id)} of {self.batch}")

    pages = ["a", "refuse", "b", "c", "crash", "d", "e"]
    step = Step()
    results = outcomes(
        lambda page: Task(tmp_path, page, [], "OUT", page).perform(step), pages, batch=3, timeout=60, expect=step.expect
    )
    assert list(results) == pages
    assert [page for page in pages if isinstance(results[page], Failure)] == ["refuse", "crash"]
    assert [results[page].outputs[0].path.read_text() for page in "bd"] == ["B of a+refuse+b", "D of d"]


def test_results_keep_their_order_and_workers_are_reused():
    def work(number):
        time.sleep(0.2 * (number == 0))
        return os.getpid()

    numbers, workers = zip(*outcomes(work, range(20), timeout=0).items(), strict=True)
    assert numbers == tuple(range(20))
    assert len(set(workers)) == 2


def test_sweeping_spares_a_file_that_is_being_written(tmp_path):
    (tmp_path / ".0a1b2c3d.partial.old.xml").write_text("<half")
    with writing(tmp_path / "new.xml") as stream:
        stream.write(b"<whole/>")
        sweep(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("new.xml", "<whole/>")]


def slowly(number):
    time.sleep(0.004)
    if number == 70:
        raise InputError("seventy")
    return number, os.getpid()


@pytest.mark.parametrize(("jobs", "processes"), [(1, 1), (2, 3)])
def test_long_work_goes_to_workers_and_keeps_its_order(jobs, processes):
    results = list(outcomes(slowly, range(100), jobs).values())
    assert results.pop(70).message == "seventy"
    assert [number for number, _ in results] == [*range(70), *range(71, 100)]
    assert len({process for _, process in results}) == processes


def test_two_items_need_no_worker():
    assert list(outcomes(slowly, range(2), 8).values()) == [(0, os.getpid()), (1, os.getpid())]


def test_a_crash_costs_one_item():
    parent = os.getpid()
    results = outcomes(lambda n: os._exit(3) if n == 90 and os.getpid() != parent else slowly(0), range(100)).values()
    failed = [number for number, result in enumerate(results) if isinstance(result, Failure)]
    assert len(results) == 100 and failed == [90]


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, [2]),
        ("0::/pod/job", {"pod/job/cpu.max": "max 100000", "pod/cpu.max": "400000 100000"}, [4]),
        ("3:cpu,cpuacct:/", {"cpu,cpuacct/cpu.cfs_quota_us": "50000", "cpu,cpuacct/cpu.cfs_period_us": "100000"}, [1]),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, []),
    ],
)
def test_the_quota_of_a_control_group_limits_the_cores(tmp_path, membership, files, cores):
    for name, content in {"membership": membership, **files}.items():
        write_atomically(tmp_path / name, f"{content}\n")
    assert list(_quotas(tmp_path / "membership", tmp_path)) == cores
