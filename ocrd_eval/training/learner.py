"""A Calamari model while it learns: from lines with their text to examples, and from the network to a checkpoint."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from importlib.util import find_spec
from itertools import accumulate, pairwise
from math import log, prod
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING
from unicodedata import bidirectional, normalize

import numpy as np

from ocrd_eval.align import differences, edit_path
from ocrd_eval.engines.base import Symbol, text_of
from ocrd_eval.engines.bidi import RIGHT_TO_LEFT, to_logical
from ocrd_eval.engines.calamari.checkpoint import Checkpoint
from ocrd_eval.engines.calamari.convert import obstacle
from ocrd_eval.engines.calamari.description import Description
from ocrd_eval.engines.calamari.engine import Calamari
from ocrd_eval.engines.calamari.text import TextSteps
from ocrd_eval.errors import InputError
from ocrd_eval.imaging.lines import Cut
from ocrd_eval.normalization import load_profile
from ocrd_eval.training.checkpoints import Spelling
from ocrd_eval.training.lines import TrainingLine

if TYPE_CHECKING:
    from ocrd_eval.training.fitting import Fitting, Schedule

MOST_KNOWN_TEXT = 40_000  # characters for the language model, which counts them anew whenever the model is loaded
COMPARED_LINES = 300  # they suffice to see what a model takes the new characters for
MOST_NEW = 0.25  # of a text's characters; more are another script, whose letters only look like known ones
MOST_EXCEPTIONS = 3  # to a spelling rule; with more, the network has to tell the two forms apart
LAG = 1.0  # of a new character's logit behind an old one that stays in use, which is mostly the commoner


Misreading = tuple[str, str]  # a stretch of the true text, and what a model read there


def has_torch() -> bool:
    return bool(find_spec("torch"))


def require_torch(purpose: str) -> None:
    if not has_torch():
        raise InputError(
            f"{purpose} needs PyTorch. In the folder of ocrd-eval's source, run: pip install '.[train]'. "
            "Without a GPU, PyTorch's much smaller CPU build will do."
        )


def trainable(checkpoint: Checkpoint) -> Checkpoint:
    """The same model, in the terms of the checkpoints that we write."""
    description, weights = checkpoint.description, list(checkpoint.weights)
    preparation = replace(description.preparation, legacy=False)
    reason = obstacle(description)
    if not preparation.invert or preparation.pad_value:
        reason = "its unusual line preparation"
    elif description.channels > 1 and description.layers[0].kind != "Conv2D":
        reason = "its colour channels"
    if reason:
        raise InputError(f"{checkpoint.path} cannot be trained because of {reason}. Start from another model.")
    if description.channels > 1:  # they all get the same gray line
        weights[0] = weights[0].sum(axis=2, keepdims=True)
    plain = replace(description, preparation=preparation, channels=1)
    return Checkpoint(checkpoint.path, plain, weights, "")


def cut_for(description: Description) -> Cut:
    return Cut.CLEAN if description.preparation.framed else Cut.BOX


def as_written(text: str, description: Description) -> str:
    """As the network writes it: from left to right and, in the family of `print`, with each accent by itself."""
    text = normalize("NFD", text) if description.preparation.framed else text
    symbols = [Symbol(character, 0, 0, 1) for character in text]
    return "".join(symbol.text for symbol in to_logical(symbols))  # the reordering is its own inverse


def has_room(line: TrainingLine, description: Description) -> bool:
    """The network needs a frame for each character, and one more between equal ones."""
    text, columns = as_written(line.text, description), description.preparation(line.image).image.shape[1]
    frames = columns // prod(layer.strides[1] for layer in description.layers)
    return len(text) + sum(one == other for one, other in pairwise(text)) <= frames


def spellings_for(
    texts: Sequence[str], description: Description, readings: Sequence[Misreading] = ()
) -> list[Spelling]:
    """The new ligatures and private-use letters that a rule can make of letters which the model knows.

    Where the print always joins ſ and i, a rule is right from the first example on. A new output would need dozens.
    """
    level_2, known = load_profile("ocrd-level2").apply, set(description.charset)
    counts = Counter("".join(texts))
    new = [character for character in sorted(counts) if not known.issuperset(as_written(character, description))]
    is_new_script = sum(counts[character] for character in new) > MOST_NEW * counts.total()
    read_as = {} if is_new_script else _usual_readings(new, readings)
    plain_forms = {character: as_written(level_2(character), description) for character in new}
    found = [
        Spelling(plain if known.issuperset(plain) else read_as.get(character, ""), character)
        for character, plain in plain_forms.items()
    ]
    rules = [rule for rule in found if rule.old and known.issuperset(rule.old)]
    rules.sort(key=lambda rule: (-len(rule.old), -counts[rule.new]))
    written = [as_written(text, description) for text in texts]
    for rule in list(rules):
        table, earlier = _spelling_out(rules), rules[: rules.index(rule) + 1]
        wrong = sum(
            abs(reduce(lambda text, step: step(text), earlier, plain).count(rule.new) - text.count(rule.new))
            for text in written
            if rule.old in (plain := text.translate(table))
        )
        if wrong > MOST_EXCEPTIONS or 2 * wrong >= counts[rule.new]:
            rules.remove(rule)
    return rules


def _usual_readings(characters: Iterable[str], readings: Sequence[Misreading]) -> dict[str, str]:
    """For a sign of the user's own that stands for several letters, those letters."""
    usual = {}
    for character in characters:
        seen = Counter(read if true == character else "" for true, read in readings if character in true)
        for read, count in seen.most_common(1):
            if len(read.strip()) > 1 and count > max(1, seen.total() / 2):
                usual[character] = read
    return usual


def _spelling_out(rules: Iterable[Spelling]) -> dict[int, str]:
    return {ord(rule.new): rule.old for rule in rules}


class Learner:
    """`start` is a trainable checkpoint, or the description of a network that has yet to learn everything."""

    def __init__(self, start: Checkpoint | Description, seed: int = 0) -> None:
        import torch

        from ocrd_eval.training.network import LineNetwork

        torch.manual_seed(seed)
        self._is_new = isinstance(start, Description)
        self._description = description = start if isinstance(start, Description) else start.description
        self.network = LineNetwork(
            description.layers, description.preparation.height, description.charset, batch_norm=self._is_new
        )
        if isinstance(start, Checkpoint):
            self.network.load(start.weights)

    def fitting(self, lines: Sequence[TrainingLine], schedule: Schedule, weights: Sequence[float] = ()) -> Fitting:
        """Going through it trains the network. `weights` say how often each line is drawn."""
        from ocrd_eval.training.fitting import Fitting, LabelledLine

        bare = TextSteps(self._description.text.reorders)  # the lines' spelling replaces the start's rules
        self._description = description = replace(self._description, charset=list(self.network.charset), text=bare)
        plain = None if self._is_new else Calamari([self.checkpoint()])
        suited = plain.suited_to([line.image for line in lines]) if plain else None
        misreadings, read = self._compared(lines, suited) if suited else ([], set())
        rules = spellings_for([line.text for line in lines], description, misreadings)
        texts = [as_written(line.text.translate(_spelling_out(rules)), description) for line in lines]
        characters = set("".join(texts))
        if plain and suited:
            self._add_characters(characters, misreadings)
            # Training would unlearn characters that play no part here: two pages never have all capitals and digits.
            busy = {"", *characters, *read}
            frozen = [label for label, character in enumerate(self.network.charset) if character not in busy]
            # A model that wants its lines binarized learns them both ways, as it may later be given either.
            is_plain = np.array_equal(plain.network_input(lines[0].image), suited.network_input(lines[0].image))
            engines = [plain] if is_plain else [plain, suited]
        else:
            self.network.start_charset(characters)
            frozen, engines = [], [Calamari([self.checkpoint()])]
        examples = [
            LabelledLine(engine.network_input(line.image), text, weight)
            for line, text, weight in zip(lines, texts, weights or [1.0] * len(lines), strict=True)
            for engine in engines
        ]
        # Calamari's reordering drops soft hyphens and joiners, so only a model that needs it gets it.
        reorders = not RIGHT_TO_LEFT.isdisjoint(map(bidirectional, "".join(self.network.charset)))
        self._description = replace(description, text=TextSteps(reorders, [*rules]))  # type: ignore[list-item]
        return Fitting(self.network, examples, schedule, frozen)

    def checkpoint(self, known: Iterable[str] = ()) -> Checkpoint:
        """The model as it is now. Its language model, if it has one, also learns from the `known` texts."""
        description = replace(self._description, charset=list(self.network.charset))
        if description.language_model:
            texts = list(dict.fromkeys([*(as_written(text, description) for text in known), *description.known_lines]))
            fitting = sum(length <= MOST_KNOWN_TEXT for length in accumulate(map(len, texts)))
            description = replace(description, known_lines=tuple(texts[:fitting]))
        return Checkpoint(Path(), description, self.network.weights(), "")

    def _compared(self, lines: Sequence[TrainingLine], engine: Calamari) -> tuple[list[Misreading], set[str]]:
        """Where the model differs from some of the lines, and all characters that it reads in them."""
        misreadings, read = [], set[str]()
        for line in Random(0).sample(lines, min(len(lines), COMPARED_LINES)):
            text, reading = (
                as_written(each, self._description) for each in (line.text, text_of(engine.read(line.image)))
            )
            read.update(reading)
            places = differences(edit_path(list(text), list(reading)))
            misreadings += [
                (text[start:end], reading[read_start:read_end]) for start, end, read_start, read_end in places
            ]
        return misreadings, read

    def _add_characters(self, written: set[str], misreadings: Sequence[Misreading]) -> None:
        """A new character begins as a blend of those that it is taken for."""
        known = set(self.network.charset)
        self.network.add_characters(written)
        for character in written - known:
            taken_for = (other for true, read in misreadings if character in true for other in known.intersection(read))
            if others := Counter(sorted(taken_for)):
                [(nearest, count)] = others.most_common(1)
                lead = -LAG if nearest in written else log(1 + count)  # it takes over, as evidence allows
                self.network.liken(character, others, lead)
