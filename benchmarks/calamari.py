"""`ocrd-eval recognize` against calamari-predict 2.3.1, with one model and with five.

Both read full-size line images of archiscribe-corpus, about 1,700 by 80 pixels; calamari-predict in one process and in
batches of 16, which is its cheapest way. The model is the public test checkpoint, so the CER serves only to compare the
two programs. The five folds are copies of it with noise on the weights.
"""

import json
import shutil

from harness import CLONES, DATA, QUIET_TENSORFLOW, WORK, arguments, figure, measure, ours, peer, scratch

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


def line_folder(count):
    folder = scratch(f"calamari-{count}")
    images = sorted(CLONES.glob("jbaiter+archiscribe-corpus/transcriptions/*/*.png"))
    for number, image in enumerate(images[:: len(images) // count][:count]):
        shutil.copyfile(image, folder / f"{number}.png")
        shutil.copyfile(image.with_suffix(".txt"), folder / f"{number}.gt.txt")
    return folder


def five_folds():
    if not (kept := WORK / "calamari-folds").exists():
        folder = scratch("calamari-folds")
        for fold in range(5):
            shutil.copytree(MODEL / "best.ckpt", folder / f"{fold}.ckpt", copy_function=shutil.copyfile)
            shutil.copyfile(MODEL / "best.ckpt.json", folder / f"{fold}.ckpt.json")
        for inner in folder.glob("*.ckpt/**/"):
            inner.chmod(0o755)
        prefixes = [folder / f"{fold}.ckpt" / "variables" / "variables" for fold in range(5)]
        measure(peer("python", "calamari"), "-c", DISTURB, *prefixes, env=QUIET_TENSORFLOW)
        folder.rename(kept)
    return kept


def recognize(folder, model, *options):
    for earlier in folder.glob("*.ours.txt"):  # the peer replaces no files either
        earlier.unlink()
    options = ["--model", model, "--suffix", ".ours.txt", *options]
    return measure(ours("ocrd-eval"), "recognize", folder, *options).cpu


def predict(folder, model):
    inputs = ["--checkpoint", *sorted(model.glob("*.ckpt.json")), "--data.images", folder / "*.png"]
    options = ["--pipeline.num_processes", 1, "--verbose", "False"]
    return measure(peer("calamari-predict", "calamari"), *inputs, *options, env=QUIET_TENSORFLOW).cpu


def error_rate(folder, suffix):
    scoring = ["compare", folder, folder, "--gt-suffix", ".gt.txt", "--ocr-suffix", suffix, "--json", "-"]
    return json.loads(measure(ours("ocrd-eval"), *scoring).stdout)["systems"][0]["total"]["characters"]["rate"]


def times(what, our, other, unit="s"):
    figure(what, f"{our:.2f} {unit}", f"calamari-predict {other:.2f} {unit}", f"1/{other / our:.1f}")


def errors(what, folder):
    our, other = error_rate(folder, ".ours.txt"), error_rate(folder, ".pred.txt")
    figure(what, f"{our:.2%}", f"calamari-predict {other:.2%}", f"{100 * (our - other):+.2f} points")


def main():
    count, fewer = (20, 5) if arguments(__doc__).parse_args().quick else (800, 100)
    single, folder, folds = line_folder(1), line_folder(count), five_folds()
    for model in MODEL, folds:
        recognize(single, model)  # converts it
    start, other_start, other = recognize(single, MODEL), predict(single, MODEL), predict(folder, MODEL)
    alone = recognize(folder, MODEL, "-j", 1)
    times("CPU time for one line (start-up)", start, other_start)
    times(f"CPU time for {count} lines, default -j", recognize(folder, MODEL), other)
    times(f"CPU time for {count} lines, -j 1", alone, other)
    further = (1000 * seconds / (count - 1) for seconds in (alone - start, other - other_start))
    times("CPU time for each further line, -j 1", *further, unit="ms")
    errors(f"CER on {count} lines", folder)
    folder = line_folder(fewer)
    times(f"CPU time for {fewer} lines, five folds", recognize(folder, folds), predict(folder, folds))
    errors(f"CER on {fewer} lines, five folds", folder)


if __name__ == "__main__":
    main()
