import os
import time

import pytest

from ocrd_eval.errors import InputError
from ocrd_eval.files import write_atomically
from ocrd_eval.parallel import Failure, _quotas, spread


def slowly(number):
    time.sleep(0.004)
    if number == 70:
        raise InputError("seventy")
    return number, os.getpid()


@pytest.mark.parametrize(("jobs", "processes"), [(1, 1), (2, 3)])
def test_long_work_goes_to_workers_and_keeps_its_order(jobs, processes):
    results = list(spread(slowly, range(100), jobs))
    assert results.pop(70).message == "seventy"
    assert [number for number, _ in results] == [*range(70), *range(71, 100)]
    assert len({process for _, process in results}) == processes


def test_two_items_need_no_worker():
    assert list(spread(slowly, range(2), 8)) == [(0, os.getpid()), (1, os.getpid())]


def test_a_crash_costs_one_item():
    parent = os.getpid()
    results = list(spread(lambda n: os._exit(3) if n == 90 and os.getpid() != parent else slowly(0), range(100), 2))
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
