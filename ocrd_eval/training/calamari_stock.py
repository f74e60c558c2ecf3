"""Trains one model with Calamari's own trainer. It runs as a process of its own, in the training's work folder."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

from ocrd_eval.engines.calamari.checkpoint import Checkpoint, read_checkpoint
from ocrd_eval.engines.calamari.native import model_parameters

ANY_WIDTH = 10**6
LATEST = "latest"  # the folder with the state after the last epoch


def train(folder: str, arguments: list[str], start: str | None, characters: list[str], right_to_left: bool) -> None:
    from calamari_ocr.ocr.training.trainer import Trainer
    from calamari_ocr.scripts.train import main, parse_args

    if Path(folder, LATEST, "trainer_params.json").exists():
        Trainer.restore_trainer(str(Path(folder, LATEST))).train()
        return
    parameters = parse_args(["--trainer.output_dir", folder, *arguments])
    parameters.checkpoint_sub_dir = LATEST
    parameters.codec.include = characters
    parameters.scenario.print_eval_limit = 0
    _keep_text(parameters.scenario.data, right_to_left)
    if start:
        checkpoint = read_checkpoint(Path(start))
        parameters.scenario.model = model_parameters(checkpoint)
        parameters.warmstart.model = _rebuilt(checkpoint, parameters)
    main(parameters)


def _keep_text(data: Any, right_to_left: bool) -> None:
    """Take out the steps that rewrite text. Even the reordering does: it drops soft hyphens and joiners."""
    data.pre_proc.processors = [step for step in data.pre_proc.processors if "Text" not in type(step).__name__]
    unwanted = ("TextRegularizer",) if right_to_left else ("TextRegularizer", "BidiText")
    data.post_proc.processors = [
        step for step in data.post_proc.processors if not type(step).__name__.startswith(unwanted)
    ]
    data.pre_proc.processors[-1].max_line_width = ANY_WIDTH


def _rebuilt(checkpoint: Checkpoint, parameters: Any) -> str:
    """Calamari runs code from the checkpoint that it starts from, so it gets a new one with the same numbers."""
    import tensorflow as tf
    from calamari_ocr.ocr.dataset.codec import Codec
    from calamari_ocr.ocr.scenario import CalamariScenario

    copy = type(parameters).from_dict(parameters.to_dict())
    copy.scenario.data.codec = Codec(checkpoint.description.charset)
    scenario = CalamariScenario(copy.scenario)
    scenario.setup_training(tf.keras.optimizers.legacy.SGD(), skip_model_load_test=True)
    scenario.graph.set_weights(checkpoint.weights)
    scenario.export("start", copy, export_resources=False)
    tf.keras.backend.clear_session()
    return "start/best.ckpt.json"


if __name__ == "__main__":
    train(**json.loads(Path(sys.argv[1]).read_bytes()))
