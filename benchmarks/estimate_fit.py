"""Fit the estimate from confidences to whole pages that `print` reads from bare scans, and write its coefficients.

Run it after a change to that model or to the clues. It keeps the clues in the benchmarks' working folder.
"""

import json

import numpy as np
from harness import arguments, remembered
from layout_pages import Scan, materials
from scipy.optimize import least_squares

from ocrd_eval import recognize
from ocrd_eval.estimation.clues import Clues, find_clues
from ocrd_eval.estimation.estimates import COEFFICIENTS, log_rate

PAGES = {"early books": 24, "newspapers": 3}  # and 5 of each other kind
MOST_SLOPE = 1.5  # these pages are mostly good, and a steeper line would overshoot on bad ones


def observed(scan: Scan) -> list:
    page = recognize(scan.image, model="print")
    return [find_clues(page), *scan.errors(page.text)]


def main() -> None:
    quick = arguments(__doc__).parse_args().quick
    rows = []
    for kind, scans in materials("tuning").items():
        for scan in scans[:: max(1, len(scans) // PAGES.get(kind, 5))][: 1 if quick else PAGES.get(kind, 5)]:
            clues, errors, length = remembered(f"clues-{'-'.join(scan.image.parts[-3:])}", lambda s=scan: observed(s))
            if length > 100:
                rows.append([1, *Clues(*clues).evidence["confidence"], log_rate(errors, length)])
    values, truths = np.array(rows)[:, :-1], np.array(rows)[:, -1]
    # Outliers count little. Most are pages whose ground truth has another order.
    found = least_squares(
        lambda x: values @ x - truths, [0, 1], bounds=(-np.inf, [np.inf, MOST_SLOPE]), loss="soft_l1", f_scale=0.2
    )
    level, slope = found.x.round(3).tolist()
    print(fitted := [level, 0, slope])  # odd words added nothing to the ranking
    if not quick:
        entries = (json.loads(COEFFICIENTS.read_bytes()) | {"confidence of print": fitted}).items()
        COEFFICIENTS.write_text("{" + ",\n ".join(f"{json.dumps(key)}: {own}" for key, own in entries) + "}\n")


if __name__ == "__main__":
    main()
