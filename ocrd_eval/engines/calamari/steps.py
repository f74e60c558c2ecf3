"""What a checkpoint says must be done to a line before its network, and to the text after it."""

from __future__ import annotations

from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import Any

from ocrd_eval.engines.calamari.prepare import Preparation
from ocrd_eval.engines.calamari.text import TextSteps
from ocrd_eval.engines.validation import Unsupported, check_size, check_text
from ocrd_eval.errors import InputError
from ocrd_eval.normalization.rules import Rule, build_rule

Json = dict[str, Any]
Step = tuple[str, Json]  # a processor's name, as in version 6 less "ProcessorParams", and its settings

TALLEST = 512  # pixels, for a model's line height and padding
LEAST_CENTRING, MOST_CENTRING = 0.01, 16  # for the reach and the two blurs
WHITE = 255
CENTRED = ["CenterNormalizer", "FinalPreparation"]
SCALED = ["ScaleToHeight", "FinalPreparation"]
WITHOUT_EFFECT = {
    *("DataRange", "PrepareSample", "Augmentation", "Noop", "NoopText"),
    *("ReshapeOutputs", "CTCDecoder", "StripText", "StrToCharList"),
}
TEXT_STEPS = {"BidiText", "TextNormalizer", "TextRegularizer"}


def preparation_of(steps: list[Step], height: int, legacy: bool = False) -> Preparation:
    acting = [(name, settings) for name, settings in steps if name not in WITHOUT_EFFECT | TEXT_STEPS]
    names = [name for name, _ in acting]
    if names not in (CENTRED, SCALED) or not acting[1][1].get("transpose", True):
        raise Unsupported(f"its line preparation ({', '.join(names) or 'none'}) is not one of Calamari's usual two")
    (_, scaling), (_, final) = acting
    reach, ink_blur, line_blur = centring = tuple(map(float, scaling.get("extra_params", (4, 1.0, 0.3))))
    pad_value = float(final.get("pad_value", 0))
    if not (0 <= pad_value <= WHITE and all(LEAST_CENTRING <= size <= MOST_CENTRING for size in centring)):
        raise ValueError("its line preparation has impossible settings")
    return Preparation(
        height=check_size("line height", height, 1, TALLEST),
        centring=(reach, ink_blur, line_blur) if names == CENTRED else None,
        normalize=bool(final.get("normalize", True)),
        invert=bool(final.get("invert", True)),
        pad=check_size("padding", final.get("pad", 0), 0, TALLEST),
        pad_value=pad_value,
        legacy=legacy,
    )


def text_steps_of(steps: list[Step], path: Path) -> TextSteps:
    text = TextSteps()
    for name, settings in steps:
        if name == "BidiText":
            text.reorders = True
        elif name == "TextNormalizer":
            text.add_normalization(settings.get("unicode_normalization", "NFC"))
        elif name == "TextRegularizer":
            text.rules += [partial(_replace, _rule(entry, path)) for entry in settings.get("replacements") or []]
        elif name not in WITHOUT_EFFECT:
            raise Unsupported(f"its text step {name} is unknown")
    return text


def _rule(entry: Json, path: Path) -> Rule:
    """As in a profile, where a pattern that runs away is stopped."""
    old, new = check_text(entry.get("old", "")), check_text(entry.get("new", ""))
    source = f"{path}, replacement of {old!r}"
    if not entry.get("regex"):
        return Rule("", source, "", methodcaller("replace", old, new), only_prints=False)
    try:
        return build_rule({"pattern": old, "with": new}, "", source, "none")
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _replace(rule: Rule, text: str) -> str:
    changed = rule.apply(text)
    rule.check_growth("", changed)  # a line is short, whatever the rules before have made of it
    return changed
