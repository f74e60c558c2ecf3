"""Running Tesseract's lstmtraining for one round."""

from __future__ import annotations

import os
import shutil
import struct
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen
from tempfile import TemporaryDirectory
from typing import NamedTuple

import cv2
import numpy as np

from ocrd_eval.engines.tesseract.layers import read_network
from ocrd_eval.errors import InputError
from ocrd_eval.training.tesseract.model import Trainable, Weights, string, weights_of

WIDEST_SAMPLE = 2560  # pixels at the model's height; lstmtraining passes over wider ones


class TrainingSample(NamedTuple):
    image: np.ndarray
    characters: Sequence[str]  # from left to right


def find_program() -> str:
    if program := shutil.which("lstmtraining"):
        return program
    raise InputError("Training needs the program lstmtraining. On Debian and Ubuntu: apt install tesseract-ocr")


def train_round(model: Trainable, samples: Sequence[TrainingSample], learning_rate: float) -> Weights:
    """The weights after one step on each sample. The optimizer starts afresh, so weights are all the state there is."""
    with TemporaryDirectory(prefix="ocrd-eval-") as name:
        folder = Path(name)
        (folder / "start.lstm").write_bytes(model.network(learning_rate=learning_rate))
        (folder / "start.traineddata").write_bytes(replace(model, alphabet=model.alphabet.disguised()).traineddata())
        records = (_record(sample.image, model.alphabet.disguise(sample.characters)) for sample in samples)
        (folder / "samples.lstmf").write_bytes(struct.pack("<I", len(samples)) + b"".join(records))
        (folder / "samples.txt").write_text("samples.lstmf\n")
        _run(folder, len(samples))
        return weights_of(read_network((folder / "round_checkpoint").read_bytes()))


def _record(image: np.ndarray, text: str) -> bytes:
    """One line of an .lstmf file. Without a box, lstmtraining would try each image inverted as well."""
    height, width = image.shape
    picture = string(cv2.imencode(".pgm", image)[1].tobytes())
    box = struct.pack("<I4hI", 1, 0, 0, width, height, 1) + string(text)
    return b"\1" + string("") + bytes(4) + picture + string("") + string(text) + box + b"\0"


def _run(folder: Path, iterations: int) -> None:
    command = [
        find_program(),
        "--continue_from=start.lstm",
        "--traineddata=start.traineddata",
        "--model_output=./round",
    ]
    command += ["--train_listfile=samples.txt", f"--max_iterations={iterations}", "--target_error_rate=-1"]
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}  # its threads mostly wait for each other
    most_messages = 100 + 10 * iterations  # when it can use no sample, it says so forever
    with Popen(command, cwd=folder, env=environment, stdout=PIPE, stderr=STDOUT) as process:
        messages = list(islice(process.stdout or (), most_messages))
        if len(messages) == most_messages:
            process.kill()
    if process.returncode:
        last = b"".join(messages[-3:]).decode(errors="replace").strip()
        raise InputError(f"lstmtraining failed with status {process.returncode}. Its last words: {last}")
