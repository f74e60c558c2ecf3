import pytest

import ocrd_eval
from ocrd_eval.engines import load_engine
from ocrd_eval.engines.base import text_of
from ocrd_eval.engines.tesseract import find_traineddata
from ocrd_eval.training.generate import LineGenerator
from ocrd_eval.training.lines import load_ground_truth
from ocrd_eval.training.tesseract.model import Trainable
from ocrd_eval.training.transcriptions import find_transcriptions


@pytest.mark.parametrize(
    ("model", "font", "text"),
    [
        ("eng", "DejaVu Serif", "The keeper (aged 61) trimmed the wick."),
        ("heb", "Noto Serif Hebrew", "הספר נדפס בירושלים (בשנת 1948) ונמכר היטב"),
        ("ara", "Noto Naskh Arabic", "كان في المدينة ملك عظيم وله ثلاثة من الجنود"),
        ("hin", "Noto Serif Devanagari", "किसी गाँव में एक किसान रहता था"),
    ],
)
def test_generated_lines_can_be_read_and_are_labelled_from_left_to_right(train, tmp_path, model, font, text):
    (tmp_path / "text.txt").write_text(text)
    train("generate", tmp_path / "text.txt", "--font", font, "--lines", 4, "-o", tmp_path / "lines")
    lines = load_ground_truth(find_transcriptions([str(tmp_path / "lines")])).lines
    assert [(line.text, line.is_generated) for line in lines] == [(text, True)] * 4
    assert len({line.image.tobytes() for line in lines}) == 4
    engine = load_engine("tesseract", model)
    readings = [engine.read(line.image) for line in lines]
    assert ocrd_eval.cer([text] * 4, list(map(text_of, readings))) < 0.1
    labels = "".join(Trainable.read(find_traineddata(model)).alphabet.split(text))
    seen = [text_of(sorted(symbols, key=lambda symbol: symbol.left)) for symbols in readings]
    assert ocrd_eval.cer([labels] * 4, seen) < 0.1


def test_paragraphs_are_wrapped_and_nothing_is_lost():
    text = " ".join(f"word{number}" for number in range(50)) + "\n" + "x\u0331" * 100
    forms = [form for form, _ in LineGenerator(text, []).texts]
    assert " ".join(forms[:-2]) == text.partition("\n")[0]
    assert forms[-2:] == ["x\u0331" * 70, "x\u0331" * 30]


def test_known_ligatures_are_spelled_out_and_unknown_signs_are_reported(train, tmp_path):
    (tmp_path / "text.txt").write_text("ni\uf502t so \uf8f0ehr")
    printed = train("generate", tmp_path / "text.txt", "--font", "DejaVu Serif", "-o", tmp_path)
    assert "Left out 1 word: no font has <U+F8F0>" in printed
    assert (tmp_path / "000001.generated.gt.txt").read_text() == "ni\uf502t so\n"


def test_a_second_run_replaces_only_generated_lines(train, tmp_path):
    (tmp_path / "mine.gt.txt").write_text("A line of my own")
    for count in (3, 1):
        train("generate", tmp_path / "mine.gt.txt", "--lines", count, "-o", tmp_path)
    assert {path.name for path in tmp_path.glob("[!.]*")} == {
        "mine.gt.txt",
        "000001.generated.gt.txt",
        "000001.generated.png",
    }


def test_a_generated_line_that_was_edited_stays(train, tmp_path):
    (tmp_path / "text.txt").write_text("A line of my own")
    command = ["generate", tmp_path / "text.txt", "--lines", 2, "-o", tmp_path / "lines"]
    train(*command)
    edited = tmp_path / "lines" / "000002.generated.gt.txt"
    edited.write_text("mine")
    assert "was edited" in train(*command, ok=False)
    assert edited.read_text() == "mine" and len(list(edited.parent.glob("*.generated.*"))) == 4
    assert "would overwrite an input" in train("generate", edited, "--overwrite", "-o", edited.parent, ok=False)


def test_unknown_fonts_and_empty_texts_are_refused(train, tmp_path):
    text = tmp_path / "text.txt"
    text.write_text("\n")
    assert "no font 'Nowhere Sans'" in train("generate", text, "--font", "Nowhere Sans", "-o", tmp_path, ok=False)
    assert "not a font file" in train("generate", text, "--font", text, "-o", tmp_path, ok=False)
    assert "no word" in train("generate", text, "-o", tmp_path, ok=False)


def test_a_right_to_left_model_learns_from_generated_lines(train, call, tmp_path):
    text = "דער װאַלד (1948) איז װײַט פֿון דער שטאָט"  # Yiddish, with digraphs and marks that heb hardly knows
    (tmp_path / "text.txt").write_text(text)
    for folder, seed in [("lines", 0), ("test", 1)]:
        options = ["--font", "Noto Serif Hebrew", "--lines", 10, "--seed", seed]
        train("generate", tmp_path / "text.txt", *options, "-o", tmp_path / folder)
    train("tesseract", tmp_path / "lines", "--start", "heb", "--rounds", 1, "-o", tmp_path / "yid")
    line = load_ground_truth(find_transcriptions([str(tmp_path / "test")])).lines[0]
    readings = [load_engine("tesseract", model).read(line.image) for model in ("heb", str(tmp_path / "yid"))]
    before, after = (ocrd_eval.cer(text, text_of(symbols)) for symbols in readings)
    assert before > 0.1 > after
    stock = call("tesseract", tmp_path / "test/000001.generated.png", "-", "--tessdata-dir", tmp_path, "-l", "yid")
    assert ocrd_eval.cer(text, stock.stdout) < 0.15
