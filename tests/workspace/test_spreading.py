import os
import time

import pytest

from ocrd_eval.errors import InputError
from ocrd_eval.parallel import Failure, spread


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
