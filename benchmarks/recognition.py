"""The processor ocrd-eval-recognize with the model Fraktur, against ocrd-tesserocr-recognize: time and errors.

Both run as installed commands on the same workspace and write words; CPU time includes start-up, with the converted
network in the cache. "Given lines" are those of the ground truth. Whole pages are scored, with the profile
dinglehopper. The 200 pages include the books on which line cutting and decoding were tuned.
"""

import json

from harness import arguments, books, figure, measure, ours, peer, workspace

from ocrd_eval.engines.tesseract import find_traineddata

MODEL, TRUTH, IMAGES, PEER = "Fraktur", "OCR-D-GT-PAGE", "OCR-D-IMG", "ocrd-tesserocr-recognize"


def recognize(mets, source, output, runtime="auto", jobs=1):
    parameters = ["-P", "model", MODEL, "-P", "runtime", runtime]
    environment = {"OCRD_MAX_PARALLEL_PAGES": str(jobs)}
    return measure(
        ours("ocrd-eval-recognize"), "-I", source, "-O", output, *parameters, cwd=mets.parent, env=environment
    )


def recognize_with_peer(mets, source):
    """It finds words anew, as we do. Else it would read the ground truth's words one by one."""
    level = "region" if source == IMAGES else "word"
    parameters = ["-P", "model", MODEL, "-P", "segmentation_level", level, "-P", "overwrite_segments", "true"]
    models = {"TESSDATA_PREFIX": str(find_traineddata(MODEL).parent)}
    return measure(peer(PEER), "-I", source, "-O", "PEER", *parameters, cwd=mets.parent, env=models)


def error_rates(mets, *groups):
    scoring = ["compare", TRUTH, *groups, "--mets", mets, "--profile", "dinglehopper", "--json", "-"]
    systems = json.loads(measure(ours("ocrd-eval"), *scoring).stdout)["systems"]
    return [system["total"]["characters"]["rate"] for system in systems]


def against_peer(mets, what, source=TRUTH, runtimes=("onnx",)):
    costs = [recognize(mets, source, runtime.upper(), runtime) for runtime in runtimes]
    other = recognize_with_peer(mets, source)
    *rates, other_rate = error_rates(mets, *map(str.upper, runtimes), "PEER")
    for runtime, cost, rate in zip(runtimes, costs, rates, strict=True):
        case = f"{MODEL} on {runtime}, {what}"
        figure(f"CPU time, {case}", f"{cost.cpu:.1f} s", f"{PEER} {other.cpu:.1f} s", f"1/{other.cpu / cost.cpu:.1f}")
        gain = f"{1 - rate / other_rate:.0%} fewer errors"
        figure(f"CER (profile dinglehopper), {case}", f"{rate:.2%}", f"{PEER} {other_rate:.2%}", gain)
    return costs[0]


def main():
    quick = arguments(__doc__).parse_args().quick
    few, many = (1, 2) if quick else (15, 200)
    held_out = books("held-out")
    recognize(workspace("recognition", held_out, 1), TRUTH, "WARM")  # converts the model, and compiles the modules
    mets = workspace("recognition", held_out, few)
    against_peer(mets, f"given lines of {few} held-out pages", runtimes=("onnx", "native"))
    against_peer(workspace("recognition", held_out, few), f"{few} bare held-out pages", IMAGES)
    mets = workspace("recognition", books(), many)
    what = f"given lines of {many} pages of all books"
    one, two = against_peer(mets, what), recognize(mets, TRUTH, "TWO", jobs=2)
    figure(
        f"Wall time on two cores, {what}",
        f"{two.wall:.1f} s",
        f"one core {one.wall:.1f} s",
        f"{one.wall / two.wall:.2f}x",
    )


if __name__ == "__main__":
    main()
