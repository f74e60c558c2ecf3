"""Which of the lines that were found are noise, judged by how they were read."""

from collections.abc import Sequence

import numpy as np

from ocrd_eval.document import Line


def legible(lines: Sequence[Line]) -> list[bool]:
    return [any(c.isalnum() for c in line.text) for line in lines]
