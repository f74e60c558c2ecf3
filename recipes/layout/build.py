"""Rebuilds the layout model: build.py CORPORA BOOKS WORK. It resumes from what WORK holds."""

from __future__ import annotations

import pickle
import random
import sys
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch
from composing import Composer
from corpora import read_sheet, truth_files
from exporting import export
from sheets import Sheet
from training import train

COMPOSED_PAGES = 1200
FIRST_STEPS, SECOND_STEPS = 15_000, 15_300


def kept(path: Path, make: Callable[[], list[Sheet]]) -> list[Sheet]:
    if not path.exists():
        path.with_suffix(".part").write_bytes(pickle.dumps(make()))
        path.with_suffix(".part").replace(path)
    return pickle.loads(path.read_bytes())


def compose(real: list[Sheet], seed: int) -> list[Sheet]:
    random.seed(seed)
    np.random.seed(seed)
    composer = Composer(real)
    return [composer.page() for _ in range(COMPOSED_PAGES)]


def main(corpora: Path, books: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    cv2.setNumThreads(0)
    real = kept(work / "real.pickle", lambda: [s for page in truth_files(corpora, books) if (s := read_sheet(*page))])
    print(len(real), "real pages", flush=True)
    composed = kept(work / "composed.pickle", lambda: compose(real, 1))
    train(real + composed, work / "first.pt", FIRST_STEPS)
    composed += kept(work / "more.pickle", lambda: compose(real, 2))
    train(real + composed, work / "second.pt", SECOND_STEPS, start=work / "first.pt", rate=0.6)
    export(work / "second.pt", work / "layout.onnx")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
