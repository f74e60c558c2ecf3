"""`ocrd-eval train`: the group of training commands."""

from ocrd_eval.cli import LazyGroup

COMMANDS = ["tesseract", "calamari", "corrector", "align", "generate", "curve", "suggest"]

command = LazyGroup(
    "train",
    {name: f"train_{name}" for name in COMMANDS},
    help="Train recognition models and correctors from ground truth.",
)
