"""Builds the model `print` from a folder of clones. After an interruption, the same command goes on."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

import corpora
import fonts
import labelling
import mixture
import ngrams
import numpy as np
import packs
import recutting
import rendering
import texts
import torch
from transcription import CHARSET, is_writable, level_2

from ocrd_eval.engines.calamari.description import Description
from ocrd_eval.engines.calamari.language import TABLE
from ocrd_eval.engines.calamari.lookup import BUILT_IN, BUILT_IN_FOLDER, SUFFIX
from ocrd_eval.engines.calamari.text import TextSteps
from ocrd_eval.training.architectures import ARCHITECTURES, FRAMED
from ocrd_eval.training.checkpoints import write_checkpoint
from ocrd_eval.training.fitting import Fitting, Schedule
from ocrd_eval.training.network import LineNetwork

HEIGHT, LAYERS = ARCHITECTURES[BUILT_IN]
STEPS = 48_000
RENDERED_PACKS, PACK_LINES = 11, 10_000
RECUT_LINES, RARE_LINES = 40_000, 20_000
SAVE_EVERY = 100  # steps


def pack_lines(clones: Path, work: Path, transcripts: dict[str, list[str]]) -> None:
    for corpus in corpora.CORPORA:
        if not (path := work / "packs" / f"{corpus.name}.json").exists():
            packs.write(path, corpora.lines_of(corpus, clones))
    if not (path := work / "packs" / "pionier.json").exists():
        packs.write(path, labelling.labelled(clones))
    fonts.fetch(work / "fonts")
    styles = fonts.find(work / "fonts")
    for seed in range(RENDERED_PACKS):
        if not (path := work / "packs" / f"rendered.{seed}.json").exists():
            packs.write(path, rendering.rendered(styles, transcripts, PACK_LINES, seed))
    if not (path := work / "packs" / "rare.json").exists():
        packs.write(path, rendering.rendered(styles, transcripts, RARE_LINES, 99, rendering.RARE_PROGRAMME))
    if not (path := work / "packs" / "recut.json").exists():
        packs.write(path, recutting.recut(path.parent, RECUT_LINES))


def train(work: Path, steps: int) -> LineNetwork:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    network, state = LineNetwork(LAYERS, HEIGHT, CHARSET, batch_norm=True), work / "state.pt"
    schedule = Schedule(steps, rate=0.0022, batch=28, warm_up=100, steady=0.25, weight_decay=0.07)
    fitting = Fitting(network, mixture.training_lines(work / "packs"), schedule)
    if state.exists():
        fitting.resume(state)
    for loss in fitting:
        if fitting.step % SAVE_EVERY == 0 or fitting.step == steps:
            fitting.save(state)
            print(f"step {fitting.step} of {steps}: loss {loss:.3f}", flush=True)
    return network


def write_network(weights: Sequence[np.ndarray], output: Path) -> None:
    """In 16-bit floats, which halve the file and change no reading."""
    description = Description(LAYERS, CHARSET, FRAMED, TextSteps(), language_model=True)
    write_checkpoint(output / f"{BUILT_IN}{SUFFIX}", description, [array.astype(np.float16) for array in weights])


def write_language(work: Path, transcripts: dict[str, list[str]], output: Path) -> None:
    transcribed = (
        level_2(text, corpus.name)
        for corpus in corpora.CORPORA
        for _, text, _ in packs.read(work / "packs" / f"{corpus.name}.json")
    )
    ngrams.write(ngrams.corpus(transcripts, filter(is_writable, transcribed)), output / TABLE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="holds each repository as OWNER+NAME, and the books in books/")
    parser.add_argument("work", type=Path, help="for the cut lines, the fonts and the state of the training")
    parser.add_argument("--output", type=Path, default=BUILT_IN_FOLDER)
    parser.add_argument("--steps", type=int, default=STEPS)
    options = parser.parse_args()
    needed = {corpus.folder for corpus in corpora.CORPORA} | {folder for folder, _ in texts.TRANSCRIPTS.values()}
    needed |= {labelling.NEWSPAPER, labelling.TEACHER}
    if missing := sorted(name for name in needed if not (options.clones / name).exists()):
        parser.error(f"{options.clones} lacks {', '.join(missing)}. The model's card names their sources.")
    (options.work / "packs").mkdir(parents=True, exist_ok=True)
    transcripts = texts.transcripts(options.clones, options.work / "transcripts.json")
    pack_lines(options.clones, options.work, transcripts)
    write_network(train(options.work, options.steps).weights(), options.output)
    write_language(options.work, transcripts, options.output)


if __name__ == "__main__":
    main()
