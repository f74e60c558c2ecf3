"""Voting and estimation on the 36 pages of the nine held-out books, read on the lines of their ground truth.

The weights and coefficients were fitted to the other books. Errors are counted in the profile ocrd-level1, since the
stock models write none of the ground truth's ligatures. The Calamari model has seen all books, which flatters it.
"""

import json
import random
import time
from pathlib import Path

import numpy as np
from harness import DATA, WORK, arguments, books, figure, measure, ours, scratch, workspace
from scipy.stats import spearmanr

import ocrd_eval
from ocrd_eval.formats import read_page, read_text
from ocrd_eval.voting import vote_pages
from ocrd_eval.workspace.mets import read_groups

GT, PROFILE = "OCR-D-GT-PAGE", "ocrd-level1"
STOCK = ["Fraktur", "frk", "Latin"]
CALAMARI = DATA / "calamari-model"
# Left by the benchmarks of training and correction. Without them, their rows are left out.
TRAINED = WORK / "scratch" / "training-books" / "books.traineddata"
CORRECTOR = WORK / "scratch" / "correction-fraktur" / "fraktur.corrector"


class Study:
    """A workspace with a group for each model. Results are folders in it."""

    def __init__(self, mets: Path) -> None:
        self.mets, self.folder = mets, mets.parent
        self.seconds: dict[str, float] = {}

    def call(self, *arguments: object) -> str:
        cost = measure(ours("ocrd-eval"), *arguments, cwd=self.folder)
        self.seconds["last"] = cost.cpu
        return cost.stdout

    def recognize(self, group: str, **parameters: str) -> None:
        arguments = ["-m", self.mets, "-I", GT, "-O", group, "-p", json.dumps({"model": group} | parameters)]
        self.seconds[group] = measure(ours("ocrd-eval-recognize"), *arguments).cpu

    def score(self, *results: str, **options: object) -> list:
        return ocrd_eval.compare(
            self.folder / GT, [self.folder / name for name in results], profile=PROFILE, **options
        ).systems

    def rate(self, result: str) -> float:
        return self.score(result)[0].total.characters.rate

    def vote(self, name: str, *arguments: object) -> float:
        self.call("vote", *arguments, "-o", name)
        return self.rate(name)

    def show(self, what: str, rate: float, voters: list[str]) -> None:
        best, name = min((self.rate(voter), voter) for voter in voters)
        figure(f"CER, {what}", f"{rate:.2%}", f"{best:.2%} ({name})", f"{1 - rate / best:.1%} fewer errors")

    def as_text(self, group: str, shuffled: bool) -> str:
        folder = self.folder / f"text-{group}-{shuffled}"
        folder.mkdir()
        for file in (self.folder / group).glob("*.xml"):
            lines = read_text(file).split("\n")
            text = " ".join(random.Random(0).sample(lines, len(lines))) if shuffled else "\n".join(lines)
            (folder / f"{file.stem.removeprefix(f'{group}_')}.txt").write_text(text, encoding="utf-8")
        return folder.name


def voting(study: Study) -> None:
    rate = study.vote("voted", *STOCK)
    study.show("vote of Fraktur, frk and Latin (target: 10% fewer)", rate, STOCK)
    poorer = study.vote("with-eng", *STOCK, "eng")
    figure(
        "CER, with eng added (target: at most +0.1 points)",
        f"{poorer:.2%}",
        f"{rate:.2%}",
        f"{100 * (poorer - rate):+.2f} points",
    )
    texts = [study.as_text(group, False) for group in (*STOCK, "eng")]
    study.show("the three as plain text", study.vote("plain", *texts[:3]), STOCK)
    study.show("the three and eng as plain text", study.vote("plain-eng", *texts), STOCK)
    jumbled = study.vote("jumbled", "Fraktur", *(study.as_text(group, True) for group in STOCK[1:]))
    study.show("two of the three as plain text, their lines shuffled and joined into one", jumbled, STOCK)
    saved = json.loads(study.call("vote", *STOCK, "--gt", GT, "--profile", PROFILE, "-o", "learned", "--json", "-"))
    study.show("the three, each page by weights learned from 27 others", saved["total"]["vote"]["rate"], STOCK)
    study.show("the best that a vote of the three could reach", saved["total"]["best_possible"]["rate"], STOCK)
    words = study.score("voted", details=True)[0].measures["confidence"]["word"]
    own = study.score("Fraktur", details=True)[0].measures["confidence"]["word"]
    for name in ("calibration_error", "roc_area"):
        figure(
            f"Word confidences of the vote, {name.replace('_', ' ')}",
            f"{words[name]:.3f}",
            f"{own[name]:.3f} (Fraktur)",
        )


def speed(study: Study) -> None:
    study.call("vote", *STOCK, "-o", "timed", "-j", 1)
    seconds, other = study.seconds["last"], study.seconds["Fraktur"]
    figure(
        "CPU time of `vote` on three results, with start-up",
        f"{seconds:.2f} s",
        f"{other:.2f} s (one recognition)",
        f"{seconds / other:.0%}",
    )
    index = read_groups(study.mets)
    pages = [[read_page(index.files(group)[page].path, words=True) for group in STOCK] for page in index.page_ids]
    started = time.process_time()
    for voters in pages:
        vote_pages(voters)
    seconds = time.process_time() - started
    figure(
        "The same without files and start-up (target: under 10%)",
        f"{seconds:.2f} s",
        f"{other:.2f} s",
        f"{seconds / other:.0%}",
    )


def accuracy_mode(study: Study, what: str, models: list[object], voters: list[str]) -> None:
    accurate = scratch("voting-accurate")
    options = [f"--model={model}" for model in models]
    study.call("run", study.mets, *options, "--accurate", "--lines-from", GT, "-o", accurate)
    result = ocrd_eval.compare(GT, "OCR", mets=accurate / "mets.xml", profile=PROFILE)
    study.show(what, result.systems[0].total.characters.rate, voters)


def trained(study: Study, model: Path) -> None:
    study.recognize("trained", model=str(model))
    pair = ["trained", "calamari"]
    study.show("trained Tesseract and Calamari (target: 50% fewer)", study.vote("pair", *pair), pair)
    accuracy_mode(study, "these two in the accuracy mode", [model, CALAMARI], pair)
    five = [*pair, *STOCK]
    study.show("these two and the three", study.vote("five", *five), five)
    study.show("these five, with learned weights", study.vote("five-learned", *five, "--gt", GT), five)


def estimation(study: Study, corrector: Path | None) -> None:
    study.recognize("libtesseract", model="frk", runtime="native")
    cases = {
        "Fraktur": ["Fraktur"],
        "frk": ["frk"],
        "libtesseract's frk": ["libtesseract"],
        "Calamari": ["calamari"],
        "the vote of three": ["voted"],
        "Fraktur beside frk and Latin": STOCK,
        "Fraktur beside frk, as plain text": [f"text-{group}-False" for group in STOCK[:2]],
    } | ({"Fraktur with a corrector": ["Fraktur", "--model", corrector.resolve()]} if corrector else {})
    for what, given in cases.items():
        truth = {page.id: page.characters.rate for page in study.score(given[0])[0].pages}
        pages = json.loads(study.call("estimate", *given, "--json", "-"))["pages"]
        rows = [(truth[page["id"]], page["estimated_cer"], page["mean_confidence"]) for page in pages]
        true, estimated, confidence = np.array([row for row in rows if None not in row[:2]], float).T
        plain = "" if np.isnan(confidence).any() else f"{-spearmanr(true, confidence)[0]:.2f} (mean confidence)"
        level = f"median estimate / truth {np.median(estimated / np.maximum(true, 1e-4)):.2f}"
        figure(
            f"Spearman of estimated and true page CER, {what} (target: 0.8)",
            f"{spearmanr(true, estimated)[0]:.2f}",
            plain,
            level,
        )
    intervals(study)


def intervals(study: Study) -> None:
    few = study.folder / "few" / GT
    few.mkdir(parents=True)
    for file in sorted((study.folder / GT).iterdir())[:6]:
        (few / file.name).symlink_to(file)
    truth = {page.id: page.characters.rate for page in study.score("Fraktur")[0].pages}
    pages = json.loads(study.call("estimate", "Fraktur", "--gt", few, "--profile", PROFILE, "--json", "-"))["pages"]
    others = [(truth[page["id"]], *page["interval"]) for page in pages if "interval" in page and "true_cer" not in page]
    inside, width = (
        np.mean([low <= true <= high for true, low, high in others]),
        np.median([high / low for _, low, high in others]),
    )
    figure(
        "Pages inside their 90% interval, calibrated on six others",
        f"{inside:.0%}",
        "",
        f"upper / lower end {width:.1f}",
    )


def main() -> None:
    options = arguments(__doc__).parse_args()
    study = Study(workspace("voting", books("held-out"), 8 if options.quick else 36))
    for model in (*STOCK, "eng"):
        study.recognize(model)
    voting(study)
    speed(study)
    study.recognize("calamari", engine="calamari", model=str(CALAMARI))
    study.show("the three and Calamari", study.vote("mixed", *STOCK, "calamari"), [*STOCK, "calamari"])
    if TRAINED.exists():
        trained(study, TRAINED.resolve())
    estimation(study, CORRECTOR if CORRECTOR.exists() else None)
    accuracy_mode(study, "the three in the accuracy mode (target: 25% fewer)", [*STOCK], STOCK)


if __name__ == "__main__":
    main()
