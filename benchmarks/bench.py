"""Runs the commands of `features` on the inputs."""

import argparse
import os
import re
import shutil
from functools import cache
from pathlib import Path

from features import Task
from harness import DATA, Cost, arguments, measure, ours, peer, scratch
from inputs import KINDS, build

from ocrd_eval.engines.tesseract import find_traineddata

SCRIPTS = {"devanagari": "hin", "arabic": "ara"}  # the peers' model for each; ours is chosen by the product
PEERS_MODELS = ("eng", "osd", *SCRIPTS.values())
CORRECTOR_PAGES = 28


def options(description: str) -> argparse.ArgumentParser:
    parser = arguments(description)
    parser.add_argument("--only", type=re.compile, default="", help="a pattern for the names of the features")
    return parser


def seconds(cost: Cost | None) -> str:
    return f"{cost.cpu:.{2 if cost.cpu < 10 else 1}f}" if cost else "–"


@cache
def corrector(kind: str) -> Path:
    source = build(kind, CORRECTOR_PAGES)
    model = scratch(f"corrector-{kind}") / "model.corrector"
    measure(ours("ocrd-eval"), "train", "corrector", source / "GT", source / "OCR1", "-o", model)
    return model


@cache
def tessdata() -> Path:
    """The peers look in one folder for all their models."""
    folder = scratch("tessdata")
    for model in (DATA / "tesseract-models/german_print.traineddata", *map(find_traineddata, PEERS_MODELS)):
        (folder / model.name).symlink_to(model.resolve())
    return folder


class Bench:
    """A folder with links to one input, in which each command runs once."""

    def __init__(self, kind: str, pages: int) -> None:
        self._kind = kind
        self._folder = scratch(f"bench-{kind}-{pages}")
        for part in build(kind, pages).resolve().iterdir():
            if part.name == "LINES":  # recognition writes beside the images
                shutil.copytree(part, self._folder / part.name, copy_function=os.link)
            else:
                (self._folder / part.name).symlink_to(part)
        self._costs: dict[str, Cost] = {}

    def cost(self, task: Task) -> Cost | None:
        """None if the task does not read this input's format."""
        if KINDS[self._kind].format not in task.formats:
            return None
        if task.after:
            self.cost(task.after)
        if task.command not in self._costs:
            variables = self._variables(task.command)
            self._costs[task.command] = measure("sh", "-c", task.command, cwd=self._folder, env=variables)
        return self._costs[task.command]

    def _variables(self, command: str) -> dict[str, str]:
        variables = {
            "PATH": f"{ours('')}{os.pathsep}{os.environ['PATH']}",
            "PEERS": peer(""),
            "MODEL": SCRIPTS.get(self._kind, "german_print"),
            "TESSDATA_PREFIX": tessdata(),
        }
        if "$CORRECTOR" in command:
            variables["CORRECTOR"] = corrector(self._kind if self._kind in SCRIPTS else "other-book")
        return {name: str(value) for name, value in variables.items()}


bench = cache(Bench)
