"""What a checkpoint's JSON says, in the same terms for every version of it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ocrd_eval.engines.calamari.prepare import Preparation
from ocrd_eval.engines.calamari.text import TextSteps

Json = dict[str, Any]
Step = tuple[str, Json]  # a processor's name, as in version 6 less "ProcessorParams", and its settings

OLDEST, NEWEST = 2, 6
TALLEST = 512  # pixels, for a model's line height and padding
CENTRED = ["CenterNormalizer", "FinalPreparation"]
WITHOUT_EFFECT = {
    *("DataRange", "PrepareSample", "Augmentation", "Noop", "NoopText"),
    *("ReshapeOutputs", "CTCDecoder", "StripText", "StrToCharList"),
}
TEXT_STEPS = {"BidiText", "TextNormalizer", "TextRegularizer"}
VERSION_2_STEPS = {
    "NOOP_NORMALIZER": [],
    "RANGE_NORMALIZER": [],
    "CENTER_NORMALIZER": ["CenterNormalizer"],
    "FINAL_PREPARATION": ["FinalPreparation"],
    "SCALE_TO_HEIGHT": ["ScaleToHeight"],
    "DEFAULT_PRE_NORMALIZER": ["BidiText"],
    "DEFAULT_POST_NORMALIZER": ["BidiText"],
    "STRIP_NORMALIZER": [],
    "STR_TO_CHAR_LIST": [],
    "BIDI_NORMALIZER": ["BidiText"],
    "TEXT_NORMALIZER": ["TextNormalizer"],
    "TEXT_REGULARIZER": ["TextRegularizer"],
}


class Unsupported(Exception):
    """Something in a sound checkpoint that cannot be run."""


@dataclass(frozen=True)
class Layer:
    kind: str  # Calamari's class name less "LayerParams"
    settings: Json = field(default_factory=dict)

    def pair(self, name: str) -> list[int]:
        """Rows and columns."""
        return [int(self.settings[name]["y"]), int(self.settings[name]["x"])]

    @property
    def strides(self) -> list[int]:
        """A pool's strides may be left out or be -1, which means its size."""
        size = self.pair("pool_size") if self.kind == "MaxPool2D" else [1, 1]
        strides = self.pair("strides") if self.settings.get("strides") else size
        return [stride if stride > 0 else default for stride, default in zip(strides, size, strict=True)]


@dataclass(frozen=True)
class Description:
    layers: list[Layer]
    charset: list[str]  # the first is the blank
    preparation: Preparation
    text: TextSteps
    channels: int = 1
    temperature: float = 1.0


def describe(document: Json) -> Description:
    version = document.get("version", 0)
    if version > NEWEST:
        raise Unsupported(f"its format version {version} is newer than {NEWEST}. Update ocrd-eval")
    if version < OLDEST:
        raise Unsupported("it has no format version of Calamari 1.0 or later. Take a newer release of the model")
    description = {2: _version_2, 3: _version_3}.get(version, _version_4_to_6)(document)
    if not all(isinstance(text, str) for text in description.charset):
        raise ValueError("its characters are not text")
    return description


def _version_4_to_6(document: Json) -> Description:
    model, data = document["scenario"]["model"], document["scenario"]["data"]
    _check_model(model)
    layers = [Layer(_class_name(layer).removesuffix("LayerParams"), layer) for layer in model["layers"]]
    before, after = (
        [(_step_name(_class_name(step)), step) for step in data[name]["processors"] if _predicts(step)]
        for name in ("pre_proc", "post_proc")
    )
    return Description(
        layers,
        data["codec"]["charset"],
        _preparation(before, data["line_height"]),
        _text_steps(after),
        data.get("input_channels", 1),
        temperature if (temperature := model.get("temperature", -1)) > 0 else 1.0,
    )


def _version_3(document: Json) -> Description:
    model, data = document["scenario_params"]["model_params"], document["scenario_params"]["data_params"]
    _check_model(model)
    before, after = (
        [
            (_step_name(step["name"]), step.get("args") or {})
            for step in data[name]["sample_processors"]
            if _predicts(step)
        ]
        for name in ("pre_processors_", "post_processors_")
    )
    layers = [_old_layer(layer["type"], layer, "kernel_size", "hidden_nodes") for layer in model["layers"]]
    preparation = _preparation(before, data["line_height_"])
    return Description(layers, data["codec"]["charset"], preparation, _text_steps(after), data["input_channels"])


def _version_2(document: Json) -> Description:
    """Protobuf as JSON, which leaves out whatever has its default value."""
    model = document["model"]
    network = model["network"]
    _check_model({"ctc_merge_repeated": network.get("ctcMergeRepeated", False)})
    layers = [
        _old_layer(layer.get("type", "convolutional"), layer, "kernelSize", "hiddenNodes")
        for layer in network["layers"]
    ]
    layers.sort(key=lambda layer: layer.kind == "BiLSTM")  # wherever they were listed, LSTMs came last
    if network.get("dropout"):
        layers.append(Layer("Dropout", {"rate": network["dropout"]}))
    before = list(_version_2_steps(model.get("dataPreprocessor", {}), CENTRED))
    after = list(_version_2_steps(model.get("textPostprocessor", {}), ["BidiText"]))
    preparation = _preparation(before, model["lineHeight"], legacy=True)
    return Description(layers, model["codec"]["charset"], preparation, _text_steps(after), network.get("channels") or 1)


def _version_2_steps(step: Json, default: list[str]) -> Iterator[Step]:
    kind = step.get("type", "DEFAULT_NORMALIZER")
    if kind == "MULTI_NORMALIZER":
        for child in step.get("children", []):
            yield from _version_2_steps(child, default)
        return
    settings = {
        "normalize": not step.get("noNormalize"),
        "invert": not step.get("noInvert"),
        "transpose": not step.get("noTranspose"),
        "pad": step.get("pad", 0),
        "pad_value": step.get("padValue", 0),
        "unicode_normalization": step.get("unicodeNormalization", "NFC"),
        "replacements": step.get("replacements"),
    }
    for name in default if kind == "DEFAULT_NORMALIZER" else VERSION_2_STEPS.get(kind, [kind]):
        yield name, settings


def _old_layer(kind: str, layer: Json, size: str, units: str) -> Layer:
    match kind.lower():
        case "convolutional":
            shape = {"filters": layer["filters"], "kernel_size": layer[size], "strides": {"x": 1, "y": 1}}
            return Layer("Conv2D", shape | {"padding": "same", "activation": "relu"})
        case "max_pooling":
            return Layer("MaxPool2D", {"pool_size": layer[size], "strides": layer["stride"], "padding": "same"})
        case "lstm":
            return Layer("BiLSTM", {"hidden_nodes": layer[units], "merge_mode": "concat"})
    raise Unsupported(f"a {kind} layer needs a checkpoint of Calamari 2.1 or later")


def _check_model(model: Json) -> None:
    if model.get("ensemble", 0) > 0:
        raise Unsupported("it is an ensemble in one network. Take a cross-fold set")
    if not model.get("ctc_merge_repeated", True):
        raise Unsupported("it was trained without merging repeated labels")


def _class_name(node: Json) -> str:
    return node["__cls__"].rpartition(":")[2]


def _step_name(name: str) -> str:
    return name.removesuffix("Params").removesuffix("Processor").replace("DataRangeNormalizer", "DataRange")


def _predicts(step: Json) -> bool:
    return "prediction" in step.get("modes", ["prediction"])


def _preparation(steps: list[Step], height: int, legacy: bool = False) -> Preparation:
    acting = [(name, settings) for name, settings in steps if name not in WITHOUT_EFFECT | TEXT_STEPS]
    names = [name for name, _ in acting]
    if names not in (CENTRED, ["ScaleToHeight", "FinalPreparation"]) or not acting[1][1].get("transpose", True):
        raise Unsupported(f"its line preparation ({', '.join(names) or 'none'}) is not one of Calamari's usual two")
    (_, scaling), (_, final) = acting
    reach, ink_blur, line_blur = map(float, scaling.get("extra_params", (4, 1.0, 0.3)))
    pad = int(final.get("pad", 0))
    if not (0 < height <= TALLEST and 0 <= pad <= TALLEST and all(0 < x <= 16 for x in (reach, ink_blur, line_blur))):
        raise ValueError("its line preparation has impossible sizes")
    return Preparation(
        height=int(height),
        centring=(reach, ink_blur, line_blur) if names == CENTRED else None,
        normalize=bool(final.get("normalize", True)),
        invert=bool(final.get("invert", True)),
        pad=pad,
        pad_value=float(final.get("pad_value", 0)),
        legacy=legacy,
    )


def _text_steps(steps: list[Step]) -> TextSteps:
    text = TextSteps()
    for name, settings in steps:
        if name == "BidiText":
            text.reorders = True
        elif name == "TextNormalizer":
            text.add_normalization(settings.get("unicode_normalization", "NFC"))
        elif name == "TextRegularizer":
            for rule in settings.get("replacements") or []:
                text.add_replacement(rule.get("old", ""), rule.get("new", ""), rule.get("regex", False))
        elif name not in WITHOUT_EFFECT:
            raise Unsupported(f"its text step {name} is unknown")
    return text
