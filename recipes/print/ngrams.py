"""The language model: character n-grams with Kneser-Ney smoothing, in the form that the engine reads."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

import numpy as np
import texts
from transcription import level_2

from ocrd_eval.engines.calamari.language import EDGE, FOLDING, NATS, ORDER

DISCOUNT = 0.85
LEAST_COUNTS = (1, 1, 1, 1, 2, 2)  # by length; rarer n-grams are not kept
WORDS = 22_000  # of made-up prose, for each unit of a language's weight


def corpus(transcripts: dict[str, list[str]], transcribed: Iterable[str]) -> Iterator[str]:
    chance = Random(0)
    lines = [*transcribed, *(line for own in transcripts.values() for line in own)]
    yield from dict.fromkeys(lines)  # running heads and forms count once
    for line in transcripts["latin"] + transcripts["early"]:
        yield level_2(texts.abbreviated(line.replace("ſ", "s"), chance))
    for language, weight in texts.LANGUAGES.items():
        for line in textwrap.wrap(texts.prose(language, round(WORDS * weight), chance, power=0.85), 60):
            lines.append(line)
            yield texts.abbreviated(line, chance) if language in ("es", "nl", "it") and chance.random() < 0.15 else line
    yield from (line.upper() for line in chance.sample(lines, len(lines) // 30))


def write(lines: Iterable[str], path: Path) -> None:
    text = (EDGE + EDGE.join(lines) + EDGE).translate(FOLDING)
    alphabet = sorted(map(ord, set(text)))
    coded = text.translate({point: code for code, point in enumerate(alphabet, 1)}).encode("latin-1")
    keys, chances, backoffs = _smoothed(np.frombuffer(coded, np.uint8))
    costs, backoffs = (np.rint(-np.log(values) / NATS).clip(0, 255).astype(np.uint8) for values in (chances, backoffs))
    backwards, rest = np.zeros_like(keys), keys
    for _ in range(ORDER):
        backwards, rest = np.where(rest, backwards << 8 | rest & 255, backwards), rest >> 8
    order = np.r_[0, backwards.argsort()]  # the root takes its unused values from any node
    nodes = np.r_[0, backwards[order[1:]]]
    inner = nodes.searchsorted(1 << 8 * (ORDER - 1))
    np.savez(
        path,
        alphabet=np.array(alphabet, np.uint32),
        characters=(nodes & 255).astype(np.uint8),
        children=np.diff(nodes.searchsorted(nodes[:inner] << 8 | 1), prepend=0, append=len(nodes)).astype(np.uint8),
        costs=costs[order],
        backoffs=backoffs[order[:inner]],
    )


def _smoothed(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The n-grams in order, with the probability of the last character, and what is left for unseen followers."""
    longest = np.zeros(len(codes), np.int64)
    for back in reversed(range(ORDER)):
        longest = longest << 8 | np.roll(codes, back)
    keys, seen = np.unique(longest, return_counts=True)
    levels = [(keys, seen, seen)]
    for length in reversed(range(1, ORDER)):
        keys, shorter, variety = np.unique(keys & (1 << 8 * length) - 1, return_inverse=True, return_counts=True)
        seen = np.bincount(shorter, seen)
        levels.insert(0, (keys, seen, variety))  # a shorter one counts by how many characters it follows
    lower_keys, lower_chances, table, backoffs = np.zeros(1, np.int64), np.array([1 / len(levels[0][0])]), [], []
    for length, (keys, seen, counts) in enumerate(levels):
        kept = seen >= LEAST_COUNTS[length]
        contexts = lower_keys.searchsorted(keys >> 8)
        shares = kept * (counts - DISCOUNT) / np.bincount(contexts, counts)[contexts]
        left = 1 - np.bincount(contexts, shares, len(lower_keys))
        chances = shares + left[contexts] * lower_chances[lower_keys.searchsorted(keys & (1 << 8 * length) - 1)]
        table.append((keys, chances, kept))
        backoffs.append(left)
        lower_keys, lower_chances = keys, chances
    keys, chances, kept = map(np.concatenate, zip(*table, strict=True))
    return keys[kept], chances[kept], np.concatenate([*backoffs[1:], np.ones(len(lower_keys))])[kept]
