"""`ocrd-eval recognize` against calamari-predict 2.3.1, with one model and with five.

Both read the same 2,000 gray line images, from the held-out books and then the others, in one process with one thread.
calamari-predict keeps its default batches of 16. Start-up is a run on one line, with our conversion already cached. The
model is the public test checkpoint, which learned from lines of all the books, so its CER serves only to compare the
two programs. The five folds are copies of it with noise on the weights.
"""

import json
import shutil

import cv2
from harness import DATA, QUIET_TENSORFLOW, arguments, books, figure, measure, ours, peer, scratch

from ocrd_eval.imaging.lines import Cut
from ocrd_eval.training.lines import load_ground_truth
from ocrd_eval.training.transcriptions import find_transcriptions

MODEL = DATA / "calamari-model"
# Five copies of one model would always agree, and leave the voting nothing to do.
DISTURB = """
import sys, numpy, tensorflow as tf
random = numpy.random.default_rng(0)
for prefix in sys.argv[1:]:
    reader = tf.train.load_checkpoint(prefix)
    names = sorted(reader.get_variable_to_shape_map())
    values = [reader.get_tensor(name) for name in names]
    values = [x + random.normal(0, x.std() / 5, x.shape).astype(x.dtype) if numpy.ndim(x) else x for x in values]
    tf.raw_ops.SaveV2(prefix=prefix, tensor_names=names, shape_and_slices=[""] * len(names), tensors=values)
"""


def cut_lines(count):
    """Gray boxes around the lines of the held-out books, then of the others."""
    lines = []
    for book in books("held-out") + books("tuning"):
        if len(lines) < count:
            files = find_transcriptions(["OCR-D-GT-PAGE"], book / "mets.xml", [])
            lines += load_ground_truth(files, Cut.BOX).lines
    return lines[:count]


def write_lines(name, lines):
    folder = scratch(name)
    for number, line in enumerate(lines):
        cv2.imwrite(str(folder / f"{number}.png"), line.image)
        (folder / f"{number}.gt.txt").write_text(line.text, encoding="utf-8")
    return folder


def five_folds():
    folder = scratch("calamari-folds")
    for fold in range(5):
        shutil.copytree(MODEL / "best.ckpt", folder / f"{fold}.ckpt", copy_function=shutil.copyfile)
        shutil.copyfile(MODEL / "best.ckpt.json", folder / f"{fold}.ckpt.json")
    for inner in folder.glob("*.ckpt/**/"):
        inner.chmod(0o755)
    prefixes = [folder / f"{fold}.ckpt" / "variables" / "variables" for fold in range(5)]
    measure(peer("python", "calamari"), "-c", DISTURB, *prefixes, env=QUIET_TENSORFLOW)
    return folder


def recognize(folder, model):
    options = ["--engine", "calamari", "--model", model, "--suffix", ".ours.txt", "--overwrite", "-j", 1]
    return measure(ours("ocrd-eval"), "recognize", folder, *options).cpu


def predict(folder, model):
    """At its cheapest: in one process, and in batches of 16, as by default."""
    inputs = ["--checkpoint", *sorted(model.glob("*.ckpt.json")), "--data.images", folder / "*.png"]
    options = ["--pipeline.num_processes", 1, "--verbose", "False"]
    return measure(peer("calamari-predict", "calamari"), *inputs, *options, env=QUIET_TENSORFLOW).cpu


def error_rate(folder, suffix):
    scoring = ["compare", folder, folder, "--gt-suffix", ".gt.txt", "--ocr-suffix", suffix, "--json", "-"]
    return json.loads(measure(ours("ocrd-eval"), *scoring).stdout)["systems"][0]["total"]["characters"]["rate"]


def against_peer(what, model, single, folder, count):
    def times(name, our, other, unit="s"):
        figure(f"{name}, {what}", f"{our:.2f} {unit}", f"calamari-predict {other:.2f} {unit}", f"1/{other / our:.1f}")

    recognize(single, model)  # converts the model
    starts, totals = ([run(lines, model) for run in (recognize, predict)] for lines in (single, folder))
    times(f"CPU time for {count:,} lines", *totals)
    times("CPU time for one line (start-up)", *starts)
    further = [1000 * (total - start) / (count - 1) for total, start in zip(totals, starts, strict=True)]
    times("CPU time for each further line", *further, unit="ms")
    our, other = error_rate(folder, ".ours.txt"), error_rate(folder, ".pred.txt")
    difference = f"{100 * (our - other):+.2f} points"
    figure(f"CER on {count:,} lines, {what}", f"{our:.2%}", f"calamari-predict {other:.2%}", difference)


def main():
    lines = cut_lines(200 if arguments(__doc__).parse_args().quick else 2000)
    single, folder = write_lines("calamari-line", lines[:1]), write_lines("calamari-lines", lines)
    folds = five_folds()
    against_peer("one Calamari model", MODEL, single, folder, len(lines))
    against_peer("five Calamari models", folds, single, folder, len(lines))


if __name__ == "__main__":
    main()
