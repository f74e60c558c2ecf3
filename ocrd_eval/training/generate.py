"""Training lines made from a text and fonts."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import regex

from ocrd_eval.errors import InputError
from ocrd_eval.imaging.lines import cut_image
from ocrd_eval.inputs.outputs import guard_outputs
from ocrd_eval.training.degrade import aged
from ocrd_eval.training.fonts import DEFAULT_FAMILY, find_font
from ocrd_eval.training.lines import TrainingLine, image_beside, write_pair
from ocrd_eval.training.transcriptions import GENERATED_SUFFIX
from ocrd_eval.training.typeset import Typesetter
from ocrd_eval.workspace.ownership import OutputFolder

LONGEST_LINE = 70  # characters
SPACES = 0.7, 1.8  # of the font's own: justified lines have all widths
_LINE = regex.compile(rf"(?=\S)(?:\X{{1,{LONGEST_LINE}}}(?= |$)|\X{{1,{LONGEST_LINE}}})")


class LineGenerator:
    """Prints the lines of a text in each font. Words that a font and its stand-ins cannot draw are left out."""

    def __init__(self, text: str, fonts: Sequence[str]) -> None:
        self.setters = [Typesetter(find_font(name)) for name in fonts or [DEFAULT_FAMILY]]
        self.words_left_out = 0
        self.texts: list[tuple[str, Typesetter]] = []
        for line in (line for paragraph in text.split("\n") for line in _LINE.findall(paragraph)):
            for setter in self.setters:
                words = line.split(" ")
                drawable = list(filter(setter.can_draw, words))
                self.words_left_out += len(words) - len(drawable)
                if drawable:
                    self.texts.append((" ".join(drawable), setter))
        if not self.texts:
            raise InputError("The text has no word that can be drawn. Give a font that has its characters.")

    def missing(self) -> list[str]:
        return sorted({character for setter in self.setters for character, sort in setter.sorts.items() if not sort})

    def borrowed(self) -> dict[str, list[str]]:
        """For each font, the characters that it lacks, and that were spelled out or taken from another."""
        lacking = {
            setter.font.families[0]: sorted(
                key for key, sort in setter.sorts.items() if sort and not setter.font.has(key)
            )
            for setter in self.setters
        }
        return {family: characters for family, characters in lacking.items() if characters}

    def lines(self, count: int | None = None, seed: int = 0) -> Iterator[TrainingLine]:
        """Each line once in each font, or else `count` lines: a sample, or all of them again with other flaws."""
        random = np.random.default_rng(seed)
        order = random.permutation(len(self.texts))
        for number in range(count or len(order)):
            text, setter = self.texts[order[number % len(order)]]
            clean = cut_image(setter.draw(text, space=random.uniform(*SPACES))).image
            if clean.size:
                yield TrainingLine("generated", f"{number + 1:06}{GENERATED_SUFFIX}", text, aged(clean, random))


def write_lines(
    lines: Iterator[TrainingLine],
    folder: Path,
    sources: Sequence[Path],
    overwrite: bool,
    progress: Callable[[int], None],
) -> int:
    """As line pairs, in place of those generated earlier, which must be unchanged. Gives their number."""
    output = OutputFolder(folder, overwrite)
    stale = [
        path for text in folder.glob(f"*{GENERATED_SUFFIX}") for path in (text, image_beside(text)) if path.exists()
    ]
    guard_outputs(stale, sources)
    for path in stale:
        with output.sparing(path):  # refuses an edited one before any is deleted
            pass
    for path in stale:
        path.unlink()
    done = 0
    for done, line in enumerate(lines, 1):
        with output.sparing(folder / line.id), output.sparing(image_beside(folder / line.id)):
            write_pair(line, folder)
        progress(done)
    return done
