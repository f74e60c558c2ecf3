"""Whole pages from bare scans against plain Tesseract with the best of its models, and the estimate of their errors.

The layout model learned from none of these pages, but a few guided the rules of the reading order. `print` has learned
lines of the French and English books, which flatters those rows. Letter forms, dashes and quotation marks are folded.
Most of Tesseract's errors on the newspapers are of reading order. The bitonal scans are a magazine page and nine
thresholded pages of early books. Times are of every eighth page.
"""

import json
import shutil
from math import prod
from pathlib import Path

import numpy as np
from harness import arguments, figure, measure, ours, remembered, scratch
from layout_pages import GERMAN_PRINT, Scan, materials
from scipy.stats import spearmanr

from ocrd_eval.formats import read_text

PEER_MODELS = {"French books": ("german_print", "fra"), "English books": ("german_print", "eng")}
GIVEN_LINES = ("early books", "newspapers")
MOST_PAGES = {"French books": 8, "English books": 5}


def tesseract(image: Path, model: str, *outputs: object) -> list[object]:
    folder = ["--tessdata-dir", GERMAN_PRINT.parent] if model == GERMAN_PRINT.stem else []
    return [shutil.which("tesseract"), image, *outputs[:1], *folder, "-l", model, *outputs[1:]]


def peer_text(scan: Scan, model: str) -> str:
    name = f"page-{model}-{'-'.join(scan.image.parts[-3:])}"
    return remembered(name, lambda: measure(*tesseract(scan.image, model, "-")).stdout)


def copies(scans: list[Scan], name: str) -> Path:
    folder = scratch(name)
    for number, scan in enumerate(scans):
        shutil.copyfile(scan.image, folder / f"{number:04}{scan.image.suffix}")
    return folder


def run(scans: list[Scan], name: str, *options: object) -> tuple[list[str], list[dict], float]:
    """The texts, the estimates, and the peak of memory."""
    out = scratch(f"layout-{name}-out") / "out"
    cost = measure(ours("ocrd-eval"), "run", copies(scans, f"layout-{name}"), "-o", out, *options)
    texts = [read_text(path) for path in sorted((out / "TEXT").iterdir())]
    return texts, json.loads((out / "report.json").read_bytes())["pages"], cost.megabytes


def on_true_lines(scans: list[Scan]) -> list[str]:
    truths = scratch("layout-truth")
    for number, scan in enumerate(scans):
        shutil.copyfile(scan.truth, truths / f"{number:04}.xml")
    return run(scans, "given", "--lines-from", truths)[0]


def rate(scans: list[Scan], texts: list[str]) -> float:
    errors, length = np.sum([scan.errors(text) for scan, text in zip(scans, texts, strict=True)], axis=0)
    return errors / length


def compare_times(scans: list[Scan]) -> None:
    out = scratch("layout-time-out")
    own = measure(ours("ocrd-eval"), "run", copies(scans, "layout-time"), "-j", "1", "-o", out / "out").cpu
    formats = [part for name in ("alto", "txt") for part in ("-c", f"tessedit_create_{name}=1")]
    peer = sum(measure(*tesseract(scan.image, GERMAN_PRINT.stem, out / "peer", *formats)).cpu for scan in scans)
    what = f"CPU time of `run` on {len(scans)} pages, to PAGE, ALTO, text and report"
    figure(what, f"{own:.1f} s", f"Tesseract {peer:.1f} s, to ALTO and text", f"{peer / own:.1f}x")


def samples(quick: bool) -> dict[str, list[Scan]]:
    sets = {}
    for kind, scans in materials().items():
        most = 1 if quick else MOST_PAGES.get(kind, len(scans))
        sets[kind] = [scans[at] for at in np.linspace(0, len(scans) - 1, most).round().astype(int)] if scans else []
    return {kind: scans for kind, scans in sets.items() if scans}


def main() -> None:
    quick = arguments(__doc__).parse_args().quick
    sets = samples(quick)
    every = [scan for scans in sets.values() for scan in scans]
    texts, pages, megabytes = run(every, "bare")
    read, ratios = dict(zip(every, texts, strict=True)), []
    for kind, scans in sets.items():
        own = rate(scans, [read[scan] for scan in scans])
        models = PEER_MODELS.get(kind, [GERMAN_PRINT.stem])
        peer, model = min((rate(scans, [peer_text(scan, model) for scan in scans]), model) for model in models)
        given = f" ({rate(scans, on_true_lines(scans)):.2%} on the true lines)" if kind in GIVEN_LINES else ""
        ratios.append(peer / own)
        what = f"CER on {len(scans)} pages of {kind}"
        figure(what, f"{own:.2%}{given}", f"Tesseract with {model} {peer:.2%}", f"{peer / own:.1f}x")
    figure(
        "Geometric mean of these ratios; peak memory",
        f"{megabytes:.0f} MB",
        "",
        f"{prod(ratios) ** (1 / len(ratios)):.1f}x",
    )
    compare_times(every[::8][: 1 if quick else None])
    known = [
        (page, scan.errors(read[scan])) for scan, page in zip(every, pages, strict=True) if page["mean_confidence"]
    ]
    rows = [
        (errors / length, page["estimated_cer"], -page["mean_confidence"]) for page, (errors, length) in known if length
    ]
    estimate, confidence = spearmanr(rows).statistic[0, 1:]
    what = f"Rank correlation of the estimate with the CER of {len(rows)} pages"
    figure(what, f"{estimate:.2f}", f"mean confidence {confidence:.2f}")


if __name__ == "__main__":
    main()
