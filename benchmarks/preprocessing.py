"""From bare scans: errors against ocrd-tesserocr-recognize, turned pages, and what preprocessing costs.

`run` and the peer both start from the images alone, and whole pages are scored with the profile dinglehopper. Layout
was tuned on the other books, but some general faults were found on these pages, so they are not strictly unseen.
"""

import json
import shutil
from pathlib import Path

from harness import arguments, books, figure, measure, ours, peer, scratch, workspace
from PIL import Image, ImageOps

from ocrd_eval.document import Page
from ocrd_eval.engines.tesseract import find_traineddata
from ocrd_eval.imaging.load import image_size
from ocrd_eval.imaging.preprocess import preprocess
from ocrd_eval.imaging.view import View, page_view

MODEL, PROFILE, TRUTH, IMAGES = "Fraktur", "dinglehopper", "OCR-D-GT-PAGE", "OCR-D-IMG"
ANGLES = (5, -5, 3.3, -2, 0.8, -4.1)


def rate(result: str) -> float:
    return json.loads(result)["systems"][0]["total"]["characters"]["rate"]


def our_rate(mets: Path, *options: str) -> float:
    out = scratch("preprocessing-run")
    measure(ours("ocrd-eval"), "run", mets, "--model", MODEL, "--gt", TRUTH, "--profile", PROFILE, "-o", out, *options)
    return rate((out / "report.json").read_text())


def peer_rate(mets: Path) -> float:
    models = {"TESSDATA_PREFIX": str(find_traineddata(MODEL).parent)}
    parameters = ["-P", "model", MODEL, "-P", "segmentation_level", "region"]
    measure(peer("ocrd-tesserocr-recognize"), "-I", IMAGES, "-O", "PEER", *parameters, cwd=mets.parent, env=models)
    scoring = ["compare", TRUTH, "PEER", "--mets", mets, "--profile", PROFILE, "--json", "-"]
    return rate(measure(ours("ocrd-eval"), *scoring).stdout)


def turned_copy(mets: Path) -> Path:
    folder = scratch("preprocessing-turned")
    shutil.copytree(mets.parent, folder, dirs_exist_ok=True)
    for number, path in enumerate(sorted((folder / IMAGES).iterdir())):
        scan = Image.open(path).rotate(ANGLES[number % len(ANGLES)], Image.Resampling.BICUBIC, expand=True)
        ImageOps.expand(scan, 60).save(path)
    return folder / mets.name


def quarter_turns(images: list[Path]) -> list[int]:
    """How many pages end upright after 0, 1, 2 and 3 quarter turns."""
    right = [0] * 4
    for path in images:
        view = page_view(Page([], path.name, *image_size(path)), path.parent)
        for quarters in range(4):
            turned = View(view.turned(-90 * quarters, view.corners).image)
            found = preprocess(Page([], "", *turned.box[2:]), turned).page.orientation
            right[quarters] += round(found / 90) % 4 == quarters
    return right


def processor_cpu(pages: int) -> float:
    mets = workspace("preprocessing-cost", books("held-out"), pages)
    return measure(ours("ocrd-eval-preprocess"), "-I", IMAGES, "-O", "PRE", cwd=mets.parent).cpu


def main() -> None:
    pages = 2 if arguments(__doc__).parse_args().quick else 36
    mets = workspace("preprocessing", books("held-out"), pages)
    what = f"CER with {MODEL} on {pages} held-out pages"
    straight, turned = our_rate(mets), our_rate(turned_copy(mets))
    given, other = our_rate(mets, "--lines-from", TRUTH), peer_rate(mets)
    gain = f"{1 - straight / other:.0%} fewer errors"
    figure(f"{what}, from bare images", f"{straight:.2%}", f"ocrd-tesserocr-recognize {other:.2%}", gain)
    for name, value in (("turned by up to 5° with black edges", turned), ("on the ground truth's lines", given)):
        figure(
            f"{what}, {name}",
            f"{value:.2%}",
            f"bare and straight {straight:.2%}",
            f"{100 * (value - straight):+.2f} points",
        )
    right = quarter_turns(sorted((mets.parent / IMAGES).iterdir()))
    figure(f"Pages of {pages} that end upright after 0, 1, 2 and 3 quarter turns", ", ".join(map(str, right)))
    one, all_pages = processor_cpu(1), processor_cpu(pages)
    each = (all_pages - one) / (pages - 1)
    figure(
        "CPU time of ocrd-eval-preprocess for each page, PNG included",
        f"{each:.3f} s, after {one - each:.1f} s to start",
    )


if __name__ == "__main__":
    main()
