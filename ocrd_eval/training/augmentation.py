"""Making one line look like many: other cuts, other type, worse presses and worse scans. Ink is bright throughout."""

from __future__ import annotations

from functools import cache
from random import Random

import cv2
import numpy as np

GRAINS = (0.6, 1.1, 2.2, 5.0)  # pixels; from a scanner's noise to uneven inking
NOISE_SIDE = 256, 2048
WOBBLE = 0.4  # of the height: the distance between the knots of the elastic warp


def augmented(
    image: np.ndarray, other: np.ndarray, size: tuple[int, int], strength: float, chance: Random
) -> np.ndarray:
    """`image` as floats of 0 to 1 with `size` rows and columns. `other` lends the ink of neighbouring lines.

    `strength` is 0 for no change, and 1 for what a model of all print should bear.
    """
    if chance.random() > 1.8 * strength or chance.random() < 0.1:
        return _resized(image, size).astype(np.float32) / 255
    line = _warped(image, size, strength, chance).astype(np.float32) / 255
    _cut_carelessly(line, other, strength, chance)
    if chance.random() < 0.2 * strength:
        share = chance.uniform(0.45, 0.8) * min(1, 32 / size[0])
        line = _resized(_resized(line, (round(size[0] * share), max(1, round(size[1] * share)))), size)
    if chance.random() < 0.6 * strength:
        line = _reinked(line, chance)
    if chance.random() < 0.15 * strength:
        line = np.maximum(line, (_noise(size, chance.choice(GRAINS[1:3]), chance) - chance.uniform(2.2, 3.2)) * 4)
    if chance.random() < 0.15 * strength:
        line *= 1 - np.clip(_noise(size, chance.choice(GRAINS), chance) - chance.uniform(0.3, 1.5), 0, 0.9)
    if chance.random() < 0.13 * strength:
        _fade_part(line, chance)
    elif chance.random() < 0.1 * strength:  # the back of the leaf shows through
        back = cv2.blur(_piece(other, size, chance)[:, ::-1], (3, 3))
        line = np.maximum(line, np.roll(back, chance.randrange(size[0]), axis=0) * chance.uniform(0.1, 0.45))
    if chance.random() < 0.2 * strength:
        line += _noise(size, chance.choice(GRAINS), chance) * chance.uniform(0.02, 0.12)
    line = np.clip(line, 0, 1, out=line)
    if chance.random() < 0.08 * strength:  # gray paper, as in lines that nothing has cleaned
        line = line * chance.uniform(0.5, 0.8) + chance.uniform(0.03, 0.2)
    return line


def stretch(strength: float, chance: Random) -> float:
    """A factor for a line's width: narrow and wide type, and the smaller letters of a loose cut."""
    return float(np.exp(strength * chance.triangular(-0.3, 0.18, 0)))


def _resized(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return cv2.resize(image, size[::-1], interpolation=cv2.INTER_AREA if size[0] < len(image) else cv2.INTER_LINEAR)


def _warped(image: np.ndarray, size: tuple[int, int], strength: float, chance: Random) -> np.ndarray:
    rows, columns = size
    height, width = image.shape
    is_loose = chance.random() < 0.15 * strength
    zoom = chance.uniform(0.65, 0.95) if is_loose else 1 + strength * chance.triangular(-0.14, 0.1, 0)
    room = abs(1 - zoom) / 2 + 0.03 * strength
    shift = height * chance.uniform(-room, room) * 0.8
    tilt = height * strength * chance.gauss(0, 0.03)
    slant = strength * chance.gauss(0, 0.07)
    across, down = np.arange(columns, dtype=np.float32) + 0.5, np.arange(rows, dtype=np.float32)[:, None] + 0.5
    down = (down - rows / 2) * (height / rows / zoom)
    xs = across * (width / columns) - 0.5 + slant * down
    ys = down + (height / 2 - 0.5 + shift + tilt * (2 * across / columns - 1))
    if chance.random() < 0.6:
        knots, reach = (4, int(columns / rows / WOBBLE) + 2), height * strength * chance.uniform(0.005, 0.025)
        xs += _resized(_noise(knots, 0, chance) * reach, size)
        ys += _resized(_noise(knots, 0, chance) * reach, size)
    return cv2.remap(image, xs, ys, cv2.INTER_LINEAR)


def _cut_carelessly(line: np.ndarray, other: np.ndarray, strength: float, chance: Random) -> None:
    if chance.random() < 0.25 * strength:
        _add_neighbours(line, other, chance)
    if chance.random() < 0.1 * strength:
        _clip(line, chance)
    if chance.random() < 0.04 * strength:
        _add_rule(line, chance)


def _add_neighbours(line: np.ndarray, other: np.ndarray, chance: Random) -> None:
    """Descenders of the line above, and ascenders of the one below."""
    rows, columns = line.shape
    for is_above in chance.choice([(True,), (False,), (True, False)]):
        neighbour, depth = _piece(other, (rows, columns), chance), max(1, round(rows * chance.uniform(0.06, 0.26)))
        edge, part = (line[:depth], neighbour[-depth:]) if is_above else (line[-depth:], neighbour[:depth])
        np.maximum(edge, part, out=edge)


def _piece(other: np.ndarray, size: tuple[int, int], chance: Random) -> np.ndarray:
    scaled = _resized(other, (size[0], max(1, other.shape[1] * size[0] // len(other))))
    return scaled.take(np.arange(size[1]) + chance.randrange(1000), axis=1, mode="wrap").astype(np.float32) / 255


def _clip(line: np.ndarray, chance: Random) -> None:
    """An outline that cuts off ascenders or descenders."""
    rows, columns = line.shape
    depths = np.linspace(rows * chance.uniform(0, 0.22), rows * chance.uniform(0, 0.22), columns)
    (line if chance.random() < 0.3 else line[::-1])[np.arange(rows)[:, None] < depths] = 0


def _fade_part(line: np.ndarray, chance: Random) -> None:
    """Red words among black ones, or a light type beside a bold one. Else they pass for the back showing through."""
    start, end = sorted(round(line.shape[1] * min(1, max(0, chance.uniform(-0.3, 1.3)))) for _ in "ab")
    if (part := line[:, start:end]).size and part.shape[1] < 0.85 * line.shape[1]:
        part[:] = part.clip(0, 1) ** chance.uniform(1, 2.5) * chance.uniform(0.3, 0.75)


def _add_rule(line: np.ndarray, chance: Random) -> None:
    """An underline, or a piece of a rule."""
    rows, columns = line.shape
    level = chance.choice([0.03, 0.85, 0.92, 0.97])
    start, end = ((round(columns * chance.uniform(-0.5, 1.5)), round(rows * chance.gauss(level, 0.02))) for _ in "ab")
    cv2.line(line, start, end, (chance.uniform(0.6, 1),), chance.choice([1, 1, 2]))


def _reinked(line: np.ndarray, chance: Random) -> np.ndarray:
    """Fatter or thinner strokes with ragged edges, up to the blots and breaks of binarized microfilm."""
    size, unit = (line.shape[0], line.shape[1]), len(line) / 32
    blurred = cv2.GaussianBlur(line, (0, 0), unit * chance.triangular(0.3, 1.2, 0.5))
    rough = _noise(size, chance.choice(GRAINS[:2]), chance) * chance.uniform(0, 0.14)
    uneven = _noise(size, GRAINS[3], chance) * chance.uniform(0, 0.1)
    peak = float(blurred.max()) or 1
    level = peak * chance.triangular(0.18, 0.62, 0.42)
    values = blurred + (rough + uneven) * np.minimum(1, 0.3 + 4 * blurred) - level
    return np.clip(0.5 + values * (chance.choice([1.3, 2, 3, 5, 12]) / peak) - 0.5 * (blurred < 0.02), 0, 1)


def _noise(size: tuple[int, int], grain: float, chance: Random) -> np.ndarray:
    """Of deviation 1."""
    bank = _noise_bank(grain)
    if size[0] > bank.shape[0] or size[1] > bank.shape[1]:
        bank = np.pad(bank, [(0, size[0]), (0, size[1])], "wrap")
    top, left = (chance.randint(0, whole - part) for whole, part in zip(bank.shape, size, strict=True))
    return bank[top : top + size[0], left : left + size[1]]


@cache
def _noise_bank(grain: float) -> np.ndarray:
    noise: np.ndarray = np.random.default_rng(0).standard_normal(NOISE_SIDE, np.float32)
    if grain:
        noise = cv2.GaussianBlur(noise, (0, 0), grain)
    return noise / noise.std()
