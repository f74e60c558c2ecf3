"""What a checkpoint's JSON says, in the same terms for every version of it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ocrd_eval.engines.calamari.prepare import Preparation
from ocrd_eval.engines.calamari.steps import CENTRED, Json, Step, preparation_of, text_steps_of
from ocrd_eval.engines.calamari.text import TextSteps
from ocrd_eval.engines.validation import Unsupported, check_memory, check_size, check_text

OLDEST, NEWEST = 2, 6
OWN_KEY = "ocrd_eval"  # what only we read of the JSON; Calamari passes over it
MOST_CHANNELS, MOST_UNITS, LONGEST_SIDE = 4, 10_000, 64  # of the image, of a layer, and of its kernel or stride
COLDEST, HOTTEST = 0.001, 1000  # the weights are divided by the temperature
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


@dataclass(frozen=True)
class Layer:
    kind: str  # Calamari's class name less "LayerParams"
    settings: Json = field(default_factory=dict)

    def pair(self, name: str) -> list[int]:
        """Rows and columns."""
        return [self.settings[name]["y"], self.settings[name]["x"]]

    @property
    def strides(self) -> list[int]:
        """A pool's strides may be left out or be -1, which means its size."""
        size = self.pair("pool_size") if self.kind == "MaxPool2D" else [1, 1]
        is_stated = self.kind in ("Conv2D", "MaxPool2D") and self.settings.get("strides")
        strides = self.pair("strides") if is_stated else size
        return [stride if stride > 0 else default for stride, default in zip(strides, size, strict=True)]

    @property
    def skips_pixels(self) -> bool:
        """Of a convolution or a pool, whose strides may be longer than its window."""
        window = self.pair("pool_size" if self.kind == "MaxPool2D" else "kernel_size")
        return any(stride > side for stride, side in zip(self.strides, window, strict=True))


@dataclass(frozen=True)
class Description:
    layers: list[Layer]
    charset: list[str]  # the first is the blank
    preparation: Preparation
    text: TextSteps
    channels: int = 1
    temperature: float = 1.0
    language_model: bool = False  # whether that of `print` settles its doubts
    known_lines: tuple[str, ...] = ()  # text that it was fine-tuned on, which the language model learns from too

    @property
    def own_settings(self) -> Json:
        """To be added to the top level of its JSON."""
        own = {"framed": self.preparation.framed, "language_model": self.language_model}
        return {OWN_KEY: own | {"known_lines": list(self.known_lines)}}


def describe(document: Json, path: Path) -> Description:
    version = document.get("version", 0)
    if version > NEWEST:
        raise Unsupported(f"its format version {version} is newer than {NEWEST}. Update ocrd-eval")
    if version < OLDEST:
        raise Unsupported("it has no format version of Calamari 1.0 or later. Take a newer release of the model")
    description = {2: _version_2, 3: _version_3}.get(version, _version_4_to_6)(document, path)
    own = document.get(OWN_KEY, {})
    description = replace(
        description,
        preparation=replace(description.preparation, framed=bool(own.get("framed"))),
        language_model=bool(own.get("language_model")),
        known_lines=tuple(map(check_text, own.get("known_lines", ()))),
    )
    _check_charset(description.charset)
    if not COLDEST <= description.temperature <= HOTTEST:
        raise ValueError(f"its temperature is not between {COLDEST} and {HOTTEST}")
    check_size("number of channels", description.channels, 1, MOST_CHANNELS)
    for layer in description.layers:
        check_layer(layer)
        check_memory(description.preparation.height, layer.settings.get("filters", 0))
    return description


def _check_charset(charset: list[str]) -> None:
    if not isinstance(charset, list) or len(charset) < 2 or "" in charset[1:]:
        raise ValueError("it has no characters, or an empty one")
    for character in charset:
        check_text(character)


def check_layer(layer: Layer) -> None:
    for name, value in layer.settings.items():
        if name in ("filters", "hidden_nodes"):
            check_size(name, value, 1, MOST_UNITS)
        elif name in ("kernel_size", "pool_size") or (name == "strides" and value):
            for side in layer.pair(name):
                check_size(name, side, -1 if name == "strides" else 1, LONGEST_SIDE)


def _version_4_to_6(document: Json, path: Path) -> Description:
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
        preparation_of(before, data["line_height"]),
        text_steps_of(after, path),
        data.get("input_channels", 1),
        float(temperature) if (temperature := model.get("temperature", -1)) > 0 else 1.0,
    )


def _version_3(document: Json, path: Path) -> Description:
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
    preparation = preparation_of(before, data["line_height_"])
    return Description(
        layers, data["codec"]["charset"], preparation, text_steps_of(after, path), data["input_channels"]
    )


def _version_2(document: Json, path: Path) -> Description:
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
    preparation = preparation_of(before, model["lineHeight"], legacy=True)
    channels = network.get("channels") or 1
    return Description(layers, model["codec"]["charset"], preparation, text_steps_of(after, path), channels)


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
