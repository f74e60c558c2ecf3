"""Skewed and turned scans of the held-out books: what they add to the errors, and how many end upright."""

import numpy as np
from harness import arguments, figure
from layout_pages import book_scans
from PIL import Image, ImageOps

from ocrd_eval import recognize
from ocrd_eval.document import Page
from ocrd_eval.imaging.load import load_gray
from ocrd_eval.imaging.preprocess import preprocess
from ocrd_eval.imaging.view import View

ANGLES = (5, -5, 3.3, -2, 0.8, -4.1)


def skewed(gray: np.ndarray, angle: float) -> Image.Image:
    return ImageOps.expand(Image.fromarray(gray).rotate(angle, Image.Resampling.BICUBIC, expand=True), 60)


def ends_upright(gray: np.ndarray, quarters: int) -> bool:
    view = View(np.ascontiguousarray(np.rot90(gray, quarters)))
    return round(preprocess(Page([], "", *view.box[2:]), view).page.orientation / 90) % 4 == quarters


def main() -> None:
    scans = book_scans("held-out")[: 1 if arguments(__doc__).parse_args().quick else None : 2]
    counts, upright = np.zeros((2, 2)), np.zeros(4, int)
    for number, scan in enumerate(scans):
        gray = load_gray(scan.image)
        images = skewed(gray, ANGLES[number % len(ANGLES)]), gray
        counts += [scan.errors(recognize(image, model="print").text) for image in images]
        upright += [ends_upright(gray, quarters) for quarters in range(4)]
    turned, straight = counts[:, 0] / counts[:, 1]
    figure(
        f"CER on {len(scans)} pages skewed by up to 5°, with black edges", f"{turned:.2%}", f"as scanned {straight:.2%}"
    )
    figure("Of these, upright after 0, 1, 2 and 3 quarter turns", ", ".join(map(str, upright)))


if __name__ == "__main__":
    main()
