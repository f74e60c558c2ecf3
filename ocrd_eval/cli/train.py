"""`ocrd-eval train`: the group of training commands."""

from ocrd_eval.cli import LazyGroup

command = LazyGroup(
    "train",
    {name: f"train_{name}" for name in ["tesseract", "calamari", "corrector", "generate", "curve", "suggest"]},
    help="Train recognition models and correctors from ground truth.",
)
