import numpy as np
import pytest
from PIL import Image

import ocrd_eval
from ocrd_eval.engines import choice
from ocrd_eval.engines.languages import language_of_text
from ocrd_eval.engines.scripts import SCRIPTS, script_of_text
from ocrd_eval.formats.page_schema import _schema
from ocrd_eval.imaging.lines import cut_image

TEXTS = {
    "English": ["The keeper of the light was not at home,", "and it is said that he had a boat with him"],
    "Russian": ["Смотритель маяка не был дома, и говорят,", "что он уехал в город на своей лодке"],
    "Hebrew": ["שומר המגדלור לא היה בבית כל היום", "כי הוא נסע אל העיר עם הסירה של אחיו"],
    "Greek": ["Ο φύλακας του φάρου δεν ήταν στο σπίτι,", "και λένε πως έφυγε με τη βάρκα του"],
}


def lines_in(language, printed):
    return [printed(text, "DejaVu Sans" if language == "Hebrew" else "DejaVu Serif") for text in TEXTS[language]]


@pytest.mark.parametrize("language, model", [("English", "print"), ("Russian", "rus"), ("Hebrew", "heb")])
def test_the_script_decides(printed, monkeypatch, language, model):
    monkeypatch.setattr(choice, "_installed", lambda: ["ara", "eng", "heb", "rus"])
    assert choice.best_model([cut_image(line).image for line in lines_in(language, printed)]) == model


@pytest.mark.parametrize("language, package", [("Russian", "rus"), ("Hebrew", "heb")])
def test_a_missing_model_names_its_package(printed, monkeypatch, language, package):
    monkeypatch.setattr(choice, "_installed", lambda: ["ara", "eng"])
    with pytest.raises(ocrd_eval.InputError, match=f"apt install tesseract-ocr-{package}"):
        choice.best_model([cut_image(line).image for line in lines_in(language, printed)])


def test_a_blank_page_needs_no_other_model():
    assert ocrd_eval.recognize(np.full((300, 200), 230, np.uint8)).text == ""


def test_a_folder_of_lines_is_named_after_the_chosen_model(printed, tmp_path):
    for number, line in enumerate(lines_in("Russian", printed)):
        Image.fromarray(line).save(tmp_path / f"{number}.png")
    done = ocrd_eval.recognize(tmp_path)
    assert ocrd_eval.cer(TEXTS["Russian"][0], (tmp_path / f"0{done.suffix}").read_text()) < 0.05


def test_the_processor_records_its_choice(sample, call):
    call("ocrd-eval-recognize", "-I", "OCR-D-GT-PAGE", "-O", "OCR", "-g", "PHYS_0001", cwd=sample)
    [path] = (sample / "OCR").glob("*.xml")
    page = ocrd_eval.read_page(path)
    assert (page.script, page.language) == ("Latn - Latin", "English")
    assert 'value="print"' in path.read_text()


@pytest.mark.parametrize(
    "text, language",
    [
        *((" ".join(lines), name) for name, lines in TEXTS.items()),
        ("Vnd er ſprach zu dem Volck / das iſt nicht der Weg / ſo wir mit jhm gehen", "German"),
        ("Sed non eſt dubium, quin hoc etiam ad eos pertineat, qui in vrbe cum ſuis viuunt", "Latin"),
        ("Il ne faut pas que les hommes ſe plaignent de la fortune, qui eſt aueugle", "French"),
        ("Kapitel 12", ""),
        ("the keeper of the light and it was his boat der Wärter und das Boot ist nicht mit ihm", ""),
    ],
)
def test_the_language_is_named_only_where_it_is_clear(text, language):
    assert language_of_text(text) == language


def test_scripts_have_the_names_of_the_schema():
    assert {script.page_name for script in SCRIPTS} <= set(_schema().xpath("//@value"))
    assert [script_of_text(text).code for text in ("灯台守は家にいない", "灯塔看守人不在家")] == ["Jpan", "Hani"]


def test_a_single_image_gets_the_model_of_its_script(printed):
    lines = lines_in("Russian", printed)
    sheet = np.full((120 * len(lines) + 100, max(line.shape[1] for line in lines) + 200), 255, np.uint8)
    for number, line in enumerate(lines):
        sheet[60 + 120 * number :, 100:][: len(line), : line.shape[1]] = line
    assert "маяка" in ocrd_eval.recognize(sheet).text
