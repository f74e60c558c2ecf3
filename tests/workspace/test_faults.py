"""Whatever goes wrong, the METS and finished pages stay whole, and the same command again completes the job."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
from workspaces import GT, files_of, repeated, report, rewritten, texts, versions

from ocrd_eval.formats import read_text
from ocrd_eval.workspace.mets import read_groups

RECOGNIZE = ["ocrd-eval-recognize", "-I", GT, "-O", "OCR", "-P", "model", "eng", "--overwrite"]
RUN = ["ocrd-eval", "run", "mets.xml", "--model", "eng", "--lines-from", GT, "--gt", GT, "-o", "out"]
DOORS = pytest.mark.parametrize(("command", "output"), [(RECOGNIZE, "."), (RUN, "out")], ids=["processor", "run"])


def assert_whole(folder):
    if (folder / "mets.xml").exists():
        for file in read_groups(folder / "mets.xml").by_id.values():
            if file.group in ("OCR", "FULLTEXT", "TEXT"):
                assert read_text(file.path)


@pytest.mark.parametrize(("command", "output", "group"), [(RECOGNIZE, ".", "OCR-D-IMG"), (RUN, "out", GT)])
def test_a_lost_image_or_truncated_page_is_named_and_costs_no_result(sample, call, command, output, group):
    call(*command, cwd=sample)
    expected, first = texts(sample / output, "OCR"), versions(sample / output, "OCR")
    path = files_of(sample, group)["PHYS_0002"]
    content = path.read_bytes()
    path.unlink()
    if group == GT:
        path.write_bytes(content[:900])
    message = call(*command, cwd=sample, ok=False).stderr
    assert "PHYS_0002 failed" in message
    assert path.name in message
    assert texts(sample / output, "OCR") == expected
    path.write_bytes(content)
    call(*command, cwd=sample)
    assert texts(sample / output, "OCR") == expected
    assert rewritten(first, versions(sample / output, "OCR")) == []


def test_an_unreadable_page_is_left_out_of_the_total(sample, call):
    files_of(sample, GT)["PHYS_0002"].write_text("")
    call("ocrd-eval-evaluate", "-I", f"{GT},{GT}", "-O", "EVAL", cwd=sample, ok=False)
    result = report(sample / "EVAL" / "report.json")
    assert [page["id"] for page in result["failed"]] == ["PHYS_0002"]
    assert [page["id"] for page in result["systems"][0]["pages"]] == ["PHYS_0001", "PHYS_0003"]


def test_a_damaged_page_result_is_left_out_of_the_report(sample, call):
    call("ocrd-eval-evaluate", "-I", f"{GT},{GT}", "-O", "EVAL", cwd=sample)
    files_of(sample, "EVAL")["PHYS_0002"].write_text("{")
    assert "Page PHYS_0002 failed" in call("ocrd-eval-report", "-I", "EVAL", "-O", "ALL", cwd=sample, ok=False).stderr
    result = report(sample / "ALL" / "report.json")
    assert [page["id"] for page in result["systems"][0]["pages"]] == ["PHYS_0001", "PHYS_0003"]


@pytest.mark.parametrize(("fault", "message"), [(signal.SIGSEGV, "crashed"), (signal.SIGSTOP, "gave up after 8")])
def test_a_crash_or_hang_costs_one_page(sample, fault, message):
    image = files_of(sample, "OCR-D-IMG")["PHYS_0002"]
    image.unlink()
    os.mkfifo(image)  # holds the worker on this page until we strike
    environment = os.environ | {"OCRD_PROCESSING_PAGE_TIMEOUT": "8"}
    process = subprocess.Popen(RECOGNIZE, cwd=sample, env=environment, stderr=subprocess.PIPE, text=True)
    with image.open("wb"):
        os.kill(int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()), fault)
        errors = process.communicate()[1]
    assert process.returncode == 1
    assert "Page PHYS_0002 failed" in errors
    assert message in errors
    assert list(texts(sample, "OCR")) == ["PHYS_0001", "PHYS_0003"]


@DOORS
@pytest.mark.parametrize("room", [1000, 9000])
def test_when_files_cannot_be_written(sample, call, command, output, room):
    def shrink():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    assert "File too large" in call(*command, cwd=sample, ok=False, preexec_fn=shrink).stderr
    assert_whole(sample / output)
    call(*command, cwd=sample)
    assert len(texts(sample / output, "OCR")) == 3
    assert not list(sample.rglob("*.partial.*"))


def test_processors_side_by_side_lose_no_files(assets, tmp_path):
    folder = repeated(assets / "book", tmp_path / "book", 30)
    runs = [subprocess.Popen(["ocrd-eval-normalize", "-I", GT, "-O", group], cwd=folder) for group in "ABC"]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert [len(texts(folder, group)) for group in "ABC"] == [30, 30, 30]


def test_two_runs_into_one_folder(sample):
    runs = [subprocess.Popen(RUN, cwd=sample) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert [len(files_of(sample / "out", group)) for group in ("OCR", "FULLTEXT", "TEXT", "EVAL")] == [3, 3, 3, 3]


def outcome(folder):
    names = sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.suffix != ".log")
    scores = report(folder / "report.json")["systems"] if (folder / "report.json").exists() else None
    return names, texts(folder, "OCR"), scores


def start_writing(command, folder, output):
    """Start the command and wait until it touches the workspace; a kill before that proves nothing."""
    process = subprocess.Popen(command, cwd=folder, start_new_session=True, stdout=subprocess.DEVNULL)
    while process.poll() is None and not any(
        (folder / output / name).exists() for name in ("OCR", ".ocrd-eval/run.json")
    ):
        time.sleep(0.002)
    return process


@DOORS
def test_random_kills(assets, tmp_path, call, command, output):
    calm = repeated(assets / "book", tmp_path / "calm", 4)
    process, started = start_writing(command, calm, output), time.monotonic()
    assert process.wait() == 0
    duration, expected, chance = time.monotonic() - started, outcome(calm / output), random.Random(1)
    kills = 0
    while kills < int(os.environ.get("KILLS", 1)):
        folder = repeated(assets / "book", tmp_path / "book", 4)
        process = start_writing(command, folder, output)
        time.sleep(chance.uniform(0, duration))
        with suppress(ProcessLookupError):
            chance.choice([os.kill, os.killpg])(
                process.pid, chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM])
            )
        if process.wait():
            kills += 1
            assert_whole(folder / output)
            finished = (folder / output / ".ocrd-eval" / "OCR").glob("[!.]*.json")
            pages = {folder / output / "OCR" / f"{path.stem}.xml" for path in finished}
            before = {path: path.stat().st_mtime_ns for path in pages if path.exists()}
            call(*command, cwd=folder)
            assert outcome(folder / output) == expected
            assert {path: path.stat().st_mtime_ns for path in before} == before
        shutil.rmtree(folder)
