import re
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

import ocrd_eval
from ocrd_eval.engines import load_engine
from ocrd_eval.engines.base import text_of
from ocrd_eval.engines.tesseract import find_traineddata
from ocrd_eval.errors import InputError
from ocrd_eval.training.tesseract import TesseractTraining, history
from ocrd_eval.training.tesseract.history import History, RoundPlan
from ocrd_eval.training.tesseract.lstmtraining import TrainingSample, train_round
from ocrd_eval.training.tesseract.model import Trainable
from ocrd_eval.training.tesseract.samples import Sampler, stretches
from ocrd_eval.training.tesseract.start import try_installed

# lstmtraining alone would split the ligature, and eng has none of these.
ODD_SPELLING = str.maketrans({"e": "\ue42c", "t": "\ufb01", "n": "ſ"})


@pytest.fixture(scope="module")
def english():
    return find_traineddata("eng")


def test_new_characters_are_learned_and_read_everywhere(call, workspace, lines, tmp_path):
    for page in (workspace / "OCR-D-GT-PAGE").iterdir():
        page.write_text(re.sub("(?<=<Unicode>)[^<]+", lambda text: text[0].translate(ODD_SPELLING), page.read_text()))
    options = ["--mets", workspace / "mets.xml", "--pages", "PHYS_0001,PHYS_0002", "--start", "eng", "--rounds", 1]
    printed = call("ocrd-eval", "train", "tesseract", "OCR-D-GT-PAGE", *options, "-o", tmp_path / "odd").stdout
    assert "<U+E42C>" in printed
    before, after = map(float, re.findall(r"(?:before|after) +([\d.]+)%", printed))
    assert before > 15 > 5 > after
    assert not list(tmp_path.glob("*.resume"))

    unseen = lines[16:]
    truths = [line.text.translate(ODD_SPELLING) for line in unseen]
    for runtime in ("onnx", "native"):
        engine = load_engine("tesseract", str(tmp_path / "odd.traineddata"), runtime)
        assert ocrd_eval.cer(truths, [text_of(engine.read(line.image)) for line in unseen]) < 0.06
    image = workspace / "OCR-D-IMG" / "OCR-D-IMG_0003.png"
    stock = call("tesseract", image, "-", "--tessdata-dir", tmp_path, "-l", "odd", env={"OMP_THREAD_LIMIT": "1"})
    assert ocrd_eval.cer("\n".join(truths), stock.stdout) < 0.06


@pytest.mark.parametrize("name", ["german_print", "frak2021", "GT4HistOCR"])
def test_a_model_for_lines_without_margins_goes_on_with_such(shared, lines, name, tmp_path):
    path = shared / "data" / "tesseract-models" / f"{name}.traineddata"
    model = Trainable.read(path)
    assert (
        ocrd_eval.cer(
            *(
                [text_of(e.read(line.image)) for line in lines[:4]]
                for e in (load_engine("tesseract", str(path)), model.engine())
            )
        )
        < 0.02
    )
    (tmp_path / "new.traineddata").write_bytes(model.traineddata())
    assert Trainable.read(tmp_path / "new.traineddata").is_tight


def test_samples_have_the_margins_that_their_model_knows(short_rounds, lines, english):
    def inked_share(model):
        drawn = Sampler(lines, model).draw(model.engine(), np.random.default_rng(0))
        return np.mean([np.mean(sample.image.min(axis=1) < 128) for sample in drawn])

    roomy = Trainable.read(english)
    assert inked_share(replace(roomy, is_tight=True)) > 1.2 * inked_share(roomy)


def test_a_resumed_run_makes_the_same_model(short_rounds, lines, english, tmp_path):
    whole = TesseractTraining(lines, english, tmp_path / "whole", rounds=3)
    list(whole.run())
    whole.finish()
    list(islice(TesseractTraining(lines, english, tmp_path / "parts", rounds=3).run(), 2))
    resumed = TesseractTraining(lines, english, tmp_path / "parts", rounds=3)
    assert list(resumed.run()) == [(3, 3, whole.history.rates[-1])]
    resumed.finish()
    assert np.array_equal(resumed.history.latest[0], whole.history.latest[0])
    assert (tmp_path / "parts").read_bytes() == (tmp_path / "whole").read_bytes()


def test_corrected_ground_truth_starts_afresh(short_rounds, lines, english, tmp_path):
    next(TesseractTraining(lines, english, tmp_path / "model", rounds=2).run())
    corrected = [replace(lines[0], text="The Lighthouse Hedger"), *lines[1:]]
    assert TesseractTraining(corrected, english, tmp_path / "model", rounds=2).history.rates == []


def test_characters_that_the_lines_lack_keep_their_weights(short_rounds, lines, english, tmp_path):
    training, start = TesseractTraining(lines, english, tmp_path / "model", rounds=1), Trainable.read(english)
    list(training.run())
    moved = np.any(training.history.latest[-1] != start.weights[-1], axis=1)
    assert moved[start.alphabet.spelling("e")]
    assert not moved[start.alphabet.spelling("€")]


def test_it_says_when_nothing_was_gained(short_rounds, train, workspace, tmp_path):
    printed = train("tesseract", workspace / "OCR-D-GT-PAGE", "--start", "eng", "--rounds", 1, "-o", tmp_path / "same")
    assert "no better than eng" in printed


def test_a_model_that_got_worse_fails_and_replaces_no_earlier_one(
    short_rounds, train, workspace, tmp_path, monkeypatch
):
    monkeypatch.setattr(history, "FIRST_LEARNING_RATE", 1.0)
    command = ["tesseract", workspace / "OCR-D-GT-PAGE", "--start", "eng", "--rounds", 1, "-o", tmp_path / "worse"]
    assert "worse than eng" in train(*command, ok=False)
    written = (tmp_path / "worse.traineddata").stat().st_mtime_ns
    assert "left as it was" in train(*command, ok=False)
    assert (tmp_path / "worse.traineddata").stat().st_mtime_ns == written


def test_a_line_with_too_much_text_is_named(lines, english, tmp_path):
    crowded = replace(lines[0], text="word " * 100)
    training = TesseractTraining([crowded, *lines], english, tmp_path / "model")
    assert training.skipped == [(crowded.name, "more text than the image has room for")]


def test_lstmtraining_is_stopped_when_it_can_use_no_sample(lines, english):
    with pytest.raises(InputError, match="lstmtraining failed"):
        train_round(Trainable.read(english), [TrainingSample(lines[0].image[:, :20], "abcdefghijklmnop")], 0.001)


def test_bad_start_models_are_refused(train, workspace, english, tmp_path):
    truth, copy = workspace / "OCR-D-GT-PAGE", tmp_path / "mine.traineddata"
    copy.write_bytes(english.read_bytes())
    assert "another name" in train("tesseract", truth, "--start", copy, "-o", copy, ok=False)
    assert "did not train" in train("tesseract", truth, "--start", "eng", "-o", copy, ok=False)
    assert "cannot be trained" in train("tesseract", truth, "--start", "osd", "-o", tmp_path / "new", ok=False)
    assert "no Tesseract model 'nope'" in train("tesseract", truth, "--start", "nope", "-o", copy, ok=False)


def test_the_best_installed_model_comes_first(lines, tmp_path, monkeypatch):
    for name in ("eng", "heb", "osd"):
        (tmp_path / f"{name}.traineddata").symlink_to(find_traineddata(name))
    monkeypatch.setattr("ocrd_eval.training.tesseract.start.model_folders", lambda: [tmp_path])
    assert [trial.path.stem for trial in try_installed(lines[:4])] == ["eng", "heb"]


def test_stretches_show_their_own_words(lines):
    engine, random = load_engine("tesseract", "eng"), np.random.default_rng(0)
    for line in lines[1:4]:
        parts = [sample for sample, _ in stretches(line.image, line.text, engine.read(line.image), random)]
        assert len(parts) > 2
        assert " ".join(part.characters for part in parts) == line.text
        assert [text_of(engine.read(part.image)) for part in parts] == [part.characters for part in parts]


@pytest.mark.parametrize(("characters", "best"), [(100, 3), (10_000, 2)])
def test_the_last_round_that_is_not_clearly_worse_is_kept(characters, best):
    rounds, means = History("key", [np.zeros(1)], characters), []
    for number, rate in enumerate([0.3, 0.02, 0.03, 0.2], 1):
        rounds.add([np.array([number])], lambda mean, rate=rate: means.append(mean) or rate)
    assert [mean[0][0] for mean in means] == pytest.approx([1, 1.8, 2.6, 3.4])
    assert (rounds.best_round, rounds.best) == (best, means[best - 1])


@pytest.mark.parametrize(
    ("rates", "left"), [([], 10), ([0.05] * 10, 0), ([0.9, 0.6, 0.3, 0.1], 9), ([0.9] * 14, 0), ([0.9] * 5, 9)]
)
def test_a_run_grows_only_while_a_new_script_is_being_learned(rates, left):
    assert RoundPlan(10, may_grow=True).rounds_left(rates) == left
    assert RoundPlan(20).rounds_left(rates) == 20 - len(rates)


def test_saved_rounds_that_are_newer_or_damaged_are_refused(tmp_path, monkeypatch):
    rounds, path = History("key", [], 1), tmp_path / "model.resume"
    with monkeypatch.context() as patch:
        patch.setattr(history, "FORMAT", 2)
        rounds.save(path)
    with pytest.raises(InputError, match="format 2"):
        rounds.resume(path)
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(InputError, match="damaged"):
        rounds.resume(path)
