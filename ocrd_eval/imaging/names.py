"""Which files are images, by their names alone."""

from collections.abc import Iterable
from pathlib import PureWindowsPath

IMAGE_TYPES = {
    **dict.fromkeys((".tif", ".tiff", ".ptif"), "image/tiff"),
    **dict.fromkeys((".jpg", ".jpeg", ".jpe", ".jfif"), "image/jpeg"),
    **dict.fromkeys((".jp2", ".j2k", ".j2c", ".jpc", ".jpf", ".jpx"), "image/jp2"),
    **dict.fromkeys((".pbm", ".pgm", ".ppm", ".pnm"), "image/x-portable-pixmap"),
    **{f".{kind}": f"image/{kind}" for kind in ("png", "bmp", "gif", "webp", "avif")},
}
MARKERS = (".raw", ".nrm", ".bin")  # as in OCRopus's x.bin.png; the less processed, the better


def best_line_images(names: Iterable[str]) -> dict[str, str]:
    """Of the file names, the best image of each line, by its name less suffix and marker."""
    ranked = []
    for name in names:
        stem, _, ending = name.rpartition(".")
        if stem and f".{ending.lower()}" in IMAGE_TYPES:
            rank = next((rank for rank, marker in enumerate(MARKERS, 1) if stem.endswith(marker)), 0)
            ranked.append((rank, stem.rpartition(".")[0] if rank else stem, name))
    return {stem: name for _, stem, name in sorted(ranked, reverse=True)}


def possible_line_images(stem: str) -> list[str]:
    """The names that a line's image may have, best first. Trying them is cheaper than listing a huge folder."""
    suffixes = [*sorted(IMAGE_TYPES), *sorted(map(str.upper, IMAGE_TYPES))]
    return [stem + marker + suffix for marker in ("", *MARKERS) for suffix in suffixes]


def bare_name(name: str) -> str:
    """The last part of a URL, or of a path on any system."""
    return PureWindowsPath(name).name
