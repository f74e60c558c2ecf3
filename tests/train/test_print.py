"""Fine-tuning the built-in model, with ground truth and without."""

from dataclasses import replace
from importlib.util import find_spec

import pytest

from ocrd_eval import cer
from ocrd_eval.batch import adaptation
from ocrd_eval.engines import load_engine
from ocrd_eval.engines.base import text_of
from ocrd_eval.engines.calamari.checkpoint import read_checkpoint
from ocrd_eval.engines.calamari.engine import Calamari
from ocrd_eval.errors import InputError
from ocrd_eval.formats import read_page
from ocrd_eval.formats.proofread import Proofs, write_proofs
from ocrd_eval.training import calamari
from ocrd_eval.training.calamari import CalamariTraining, Recipe
from ocrd_eval.training.learner import as_written, spellings_for

pytestmark = pytest.mark.skipif(not find_spec("torch"), reason="needs the extra [train]")


def spelled(text):
    """A ligature that a rule can make, and a letter that the network has to learn."""
    return text.replace("st", "\ufb06").replace("e", "ə")


def read(model, lines):
    engine = load_engine("auto", str(model))
    return [text_of(engine.read(line.image)) for line in lines]


def test_new_characters_are_learned_and_the_language_model_stays(lines, tmp_path, monkeypatch):
    monkeypatch.setattr(calamari, "SHORTEST_EPOCH", 40)
    truth = [replace(line, text=spelled(line.text)) for line in lines]
    training = CalamariTraining(truth[:16], Recipe.of("print", epochs=1), tmp_path)
    assert training.added == ["ə", "\ufb06"] and not training.is_new_script
    list(training.run())
    assert training.finish().is_better
    assert cer([line.text for line in truth[16:]], read(tmp_path, truth[16:])) < 0.05
    description = read_checkpoint(tmp_path / "0.ckpt.json").description
    assert description.preparation == training.recipe.description.preparation
    assert description.language_model and len(description.known_lines) == len(training.lines)
    again = Calamari(Recipe.of(str(tmp_path)).starts)  # as `train curve` and `run --adapt` load it
    assert "\ufb06" in text_of(again.read(truth[18].image))
    assert "ə" in description.charset and "\ufb06" not in description.charset


def test_a_rule_spells_only_what_is_nearly_always_joined():
    texts = ["da\ueba6 \ueba2e ſie", "la\ueba6en", "\ueba2nd", "\ueba2eh", *["i\uf502 ich"] * 9, "\ufb01 fi fi"]
    assert spellings_for(texts, Recipe.of("print").description) == [("ſi", "\ueba2"), ("ſſ", "\ueba6")]


def test_a_sign_that_is_always_read_as_the_same_letters_is_spelled_with_them():
    texts, description = ["Fiʃ und Fleiʃ, und ein Tiſtel dazu"], Recipe.of("print").description
    assert spellings_for(texts, description, [("ʃ", "ſch"), ("ʃ", "ſch")]) == [("ſch", "ʃ")]
    assert spellings_for(texts, description, [("ʃ", "ſch"), ("ʃ", "fl")]) == []


def test_the_network_writes_accents_apart_and_from_left_to_right():
    description = Recipe.of("print").description
    assert as_written("ᾧ", description) == "ω\u0314\u0342\u0345"
    assert as_written("باب 12 (أ)", description) == "(\u0654ا) 12 باب"


def test_a_book_teaches_with_its_proofread_lines_unless_it_is_too_short(workspace, lines, tmp_path, monkeypatch):
    files = sorted((workspace / "OCR-D-GT-PAGE").iterdir())
    page, proofs = read_page(files[0]), workspace / "PROOFREAD" / "1.xml"
    write_proofs(proofs, Proofs([replace(line, text=line.text.replace("e", "ə")) for line in page.lines]), page)
    pages, target = [(files[0], proofs), (files[1], None)], tmp_path / "model"
    assert adaptation.adapt("print", pages, workspace, target) is None and not target.exists()
    monkeypatch.setattr(adaptation, "FEWEST_LINES", 10)
    monkeypatch.setattr(adaptation, "STEPS", 3)
    assert adaptation.adapt("print", pages, workspace, target) == target
    assert cer([line.text.replace("e", "ə") for line in lines[16:]], read(target, lines[16:])) < 0.05


def test_tesseract_cannot_adapt():
    with pytest.raises(InputError, match="eng is Tesseract's"):
        adaptation.check("eng")
