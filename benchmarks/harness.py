"""What all benchmarks share: the peers' environments, the public books, timing and the table of figures."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"
WORK = Path(os.environ.get("BENCHMARK_DIR") or ROOT / "benchmarks" / ".work")
CLONES = Path(os.environ.get("CLONES") or ROOT.parent / "corpora")  # of public repositories, each named OWNER+NAME
ONE_THREAD = {"OMP_THREAD_LIMIT": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
COLUMNS = ["What", "Ours", "Against", "Ratio"]
QUIET_TENSORFLOW = {"TF_NUM_INTRAOP_THREADS": "1", "TF_NUM_INTEROP_THREADS": "1", "TF_CPP_MIN_LOG_LEVEL": "3"}
PEERS = {
    "peers": ["dinglehopper", "ocrd_tesserocr", "jiwer", "setuptools"],
    "segment": ["ocrd_segment", "setuptools"],
    "pdf": ["ocrd_pagetopdf", "ocrmypdf"],
    "calamari": ["calamari-ocr==2.3.1", "numpy<2", "opencv-python-headless<4.12", "tensorflow>=2.15,<2.16"],
}


def arguments(description: str) -> argparse.ArgumentParser:
    """The options of every benchmark. Without the public data, the benchmark is skipped visibly."""
    if not DATA.is_dir():
        print(f"skipped: needs the public data in {DATA}")
        sys.exit(0)
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="tiny inputs, only to see that the script runs")
    return parser


def ours(program: str) -> Path:
    return Path(sys.executable).parent / program


def peer(program: str, environment: str = "peers") -> Path:
    """A program of the peers, which are installed from PyPI in an environment of their own on first use."""
    folder = WORK / environment
    with FileLock(WORK / f"{environment}.lock"):
        if not (folder / "installed").exists():
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
            subprocess.run([folder / "bin" / "pip", "install", "--quiet", *PEERS[environment]], check=True)
            (folder / "installed").touch()
    return folder / "bin" / program


def remembered(name: str, read: Callable[[], Any]) -> Any:
    """What a peer reads on a fixed input, kept as JSON. Never a time: both sides of a ratio are timed in one run."""
    path = WORK / "readings" / f"{name}.json"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(read()))
    return json.loads(path.read_text())


def books(part: str = "all") -> list[Path]:
    """The books with text, not to be changed: `all` 45, the 9 `held-out` ones, or the 36 `tuning` ones."""
    folders = []
    for archive in sorted((DATA / "books").glob("*.tar.xz")):
        folder = WORK / "books" / archive.name.removesuffix(".tar.xz")
        if not folder.exists():
            shutil.unpack_archive(archive, folder.parent)
        if not folder.name.startswith("humbphys"):
            folders.append(folder)
    held_out = folders[2::5]
    return {"all": folders, "held-out": held_out, "tuning": [book for book in folders if book not in held_out]}[part]


def scratch(name: str) -> Path:
    """An empty folder."""
    folder = WORK / "scratch" / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def workspace(name: str, sources: list[Path], pages: int) -> Path:
    """A new workspace of so many pages, taken from the books in turn and repeated if need be. Gives its METS."""
    from ocrd_eval.workspace.mets import read_groups
    from ocrd_eval.workspace.mets_file import MetsDocument

    supply = []
    for rank, book in enumerate(sources):
        index = read_groups(book / "mets.xml")
        images, truths = index.files("OCR-D-IMG"), index.files("OCR-D-GT-PAGE")
        supply += [(number, rank, images[page], truths[page]) for number, page in enumerate(truths)]
    supply.sort()
    folder = scratch(name)
    mets = MetsDocument.new(folder / "mets.xml", name)
    for number in range(pages):
        _, rank, image, truth = supply[number % len(supply)]
        page_id = f"PHYS_{number + 1:05}"
        mets.add_page(page_id)
        image_name = f"{image.group}/{rank}_{image.path.name}"
        truth_name = f"{truth.group}/{truth.group}_{number + 1:05}.xml"
        for file, filename in [(image, image_name), (truth, truth_name)]:
            (folder / file.group).mkdir(exist_ok=True)
            mets.add(file._replace(id=f"{file.group}_{number + 1:05}", page_id=page_id, filename=filename))
        if number < len(supply):
            shutil.copyfile(image.path, folder / image_name)
            content = truth.path.read_bytes().replace(f'"{image.filename}"'.encode(), f'"{image_name}"'.encode())
            (folder / truth_name).write_bytes(content)
        else:
            os.link(folder / truth.group / f"{truth.group}_{number % len(supply) + 1:05}.xml", folder / truth_name)
    mets.save()
    return mets.index.path


@dataclass(frozen=True)
class Cost:
    cpu: float  # seconds, start-up and child processes included
    wall: float
    megabytes: float  # peak of the largest process
    stdout: str


def measure(*command: object, cwd: Path | None = None, env: dict[str, str] | None = None) -> Cost:
    """Run a command, with one thread for numeric libraries, and say what it cost."""
    WORK.mkdir(parents=True, exist_ok=True)
    out, err, usage = (WORK / f"{os.getpid()}.{name}" for name in ("out", "err", "usage"))
    path = f"{Path(str(command[0])).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | ONE_THREAD | {"PATH": path} | (env or {})
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # installed programs have their bytecode
    # A child of this process would report our peak memory as its own, so GNU time starts it.
    timed = ["time", "--format=%M", f"--output={usage}", *map(str, command)]
    with out.open("w") as stdout, err.open("w") as stderr:
        started = time.perf_counter()
        process = subprocess.Popen(timed, cwd=cwd, env=environment, stdout=stdout, stderr=stderr)
        _, status, used = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
    process.returncode = status
    if status:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{err.read_text()[-3000:]}")
    cost = Cost(used.ru_utime + used.ru_stime, wall, int(usage.read_text()) / 1024, out.read_text())
    for file in (out, err, usage):
        file.unlink()
    return cost


def figure(*cells: str) -> None:
    """One row of figures. Unless `table` has named other columns, they are what, ours, against and ratio."""
    _keep([*cells, *[""] * (len(COLUMNS) - len(cells))])


def table(*headings: str) -> None:
    """Start a table with four or more columns of its own."""
    for row in ([], headings, ["---"] * len(headings)):
        _keep(row)


def _keep(row: Sequence[str]) -> None:
    """Print a row, and keep it for docs/figures.md."""
    print(markdown(row), flush=True)
    if path := os.environ.get("BENCHMARK_ROWS"):
        with open(path, "a", encoding="utf-8") as rows:
            print(json.dumps(row), file=rows)


def markdown(row: Sequence[str]) -> str:
    """An empty row stands before each table."""
    return f"| {' | '.join(row)} |" if row else ""
