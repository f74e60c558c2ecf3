import shutil
import struct
from functools import partial

import cv2
import numpy as np
import pytest
import tesserocr
from PIL import Image

from ocrd_eval import cer, engines
from ocrd_eval.engines import load_engine, model_alphabet
from ocrd_eval.engines.base import Symbol, text_of
from ocrd_eval.engines.tesseract import find_traineddata, onnx
from ocrd_eval.engines.tesseract.layers import INTEGER, read_network
from ocrd_eval.engines.tesseract.onnx import best_words
from ocrd_eval.engines.tesseract.traineddata import Slot, read_components, write_components
from ocrd_eval.errors import InputError
from ocrd_eval.formats.page_file import PageFile
from ocrd_eval.imaging.lines import cut_line
from ocrd_eval.imaging.view import page_view
from ocrd_eval.normalization import load_profile

TEXT = "The printer sold 250 books, and bought paper."
RUNTIMES = pytest.mark.parametrize("runtime", ["onnx", "native"])


@RUNTIMES
@pytest.mark.parametrize(
    ("model", "font", "text"),
    [
        ("eng", "DejaVu Serif", TEXT),
        ("Fraktur", "DejaVu Serif", "Es iſt ſchon ſpät geworden."),
        ("eng+rus", "DejaVu Serif", "The word книга means book"),
        ("deu+lat", "DejaVu Serif", "Über die Bücher: habent sua fata libelli"),
        ("hin", "Noto Sans Devanagari", "यह किताब बहुत पुरानी है"),
        ("heb", "DejaVu Sans", "הספר (הישן) נדפס בשנת 1850 בעיר"),
        ("ara", "Noto Naskh Arabic", "هذا الكتاب قديم جداً في المكتبة"),
        ("chi_sim", "Noto Sans CJK SC", "图书馆里有很多古老的书籍"),
    ],
)
def test_scripts(printed, read, runtime, model, font, text):
    assert read(printed(text, font), model, runtime) == text


@RUNTIMES
def test_very_long_line(printed, read, runtime):
    text = " ".join([TEXT] * 14)
    assert cer(text, read(printed(text, size=24), "eng", runtime)) <= (0 if runtime == "onnx" else 0.01)


def test_long_right_to_left_line_keeps_its_order(printed, read):
    text = " ".join(["ראשון", *["הספר הישן נדפס בעיר הגדולה"] * 14, "אחרון"])
    assert read(printed(text, "DejaVu Sans", 24), "heb") == text


@RUNTIMES
@pytest.mark.parametrize("shape", [(1, 1), (1, 40_000), (3000, 1), (50, 800)])
@pytest.mark.parametrize("level", [0, 255])
def test_blank_images(read, runtime, shape, level):
    assert read(np.full(shape, level, np.uint8), "eng", runtime) == ""


@pytest.mark.parametrize(
    ("model", "text", "expected"),
    [
        ("eng", "Il dit , bonjour ; et puis .", "Il dit, bonjour ; et puis."),
        ("Fraktur", "Il dit , bonjour ; et puis .", "Il dit, bonjour; et puis."),
        ("eng", "about .5 inches", "about .5 inches"),
    ],
)
def test_spaces_before_punctuation(printed, read, model, text, expected):
    assert read(printed(text), model) == expected


@RUNTIMES
def test_blacklist(printed, read, runtime):
    text = read(printed(TEXT), "eng", runtime, variables="tessedit_char_blacklist=o5")
    assert "printer" in text
    assert not {"o", "5"} & set(text)


def test_auto_falls_back_for_other_variables(tesseract):
    assert tesseract("eng", "auto", variables="tessedit_char_whitelist=0123").provenance["runtime"] == "onnx"
    assert tesseract("eng", "auto", variables="lstm_choice_mode=2").provenance["runtime"] == "native"
    with pytest.raises(InputError, match="lstm_choice_mode needs libtesseract"):
        tesseract("eng", "onnx", variables="lstm_choice_mode=2")


@pytest.mark.parametrize(("variables", "message"), [("no_such=1", "no variable 'no_such'"), ("a b", "name=value")])
def test_bad_variables(tesseract, variables, message):
    with pytest.raises(InputError, match=message):
        tesseract("eng", "auto", variables=variables)


def test_provenance_tells_settings_apart(tesseract):
    engines = [tesseract(), tesseract(dictionaries=False), tesseract(variables="tessedit_char_blacklist=x")]
    assert len({str(engine.provenance) for engine in engines}) == 3


@RUNTIMES
def test_float_model(tmp_path, printed, read, runtime):
    components = read_components(find_traineddata("eng"))
    network = bytearray(components[Slot.NETWORK])
    recognizer = read_network(bytes(network))
    struct.pack_into("<i", network, recognizer.flags_offset, recognizer.flags & ~INTEGER)
    for matrix in reversed([matrix for layer in recognizer.root.walk() for matrix in layer.matrices]):
        head = struct.pack("<B2Id", matrix.mode & ~INTEGER, *matrix.values.shape, 0)
        network[matrix.start : matrix.end] = head + matrix.weights.tobytes()
    path = tmp_path / "my+float.traineddata"
    path.write_bytes(write_components({**components, Slot.NETWORK: bytes(network)}))
    assert read(printed(TEXT), str(path), runtime) == TEXT


@pytest.mark.parametrize("runtime", ["auto", "native"])
@pytest.mark.parametrize("kept", [0, 3, 200, 200_000, 3_000_000, -1200, -100])
def test_truncated_model(tmp_path, runtime, kept):
    path = tmp_path / "cut.traineddata"
    path.write_bytes(find_traineddata("eng").read_bytes()[:kept])
    with pytest.raises(InputError, match=r"cut\.traineddata is truncated"):
        load_engine("tesseract", str(path), runtime)


@pytest.mark.parametrize("runtime", ["auto", "native"])
@pytest.mark.parametrize(("name", "offset"), [(b"Input", 4), (b"Convolve", 0), (b"Maxpool", 4)])
def test_a_layer_with_impossible_sizes(tmp_path, runtime, name, offset):
    content = bytearray(find_traineddata("eng").read_bytes())
    shape = content.index(name, content.index(name) + 1) + len(name)  # a layer's kind comes first, then its name
    content[shape + offset : shape + offset + 4] = (70_000).to_bytes(4, "little")
    (tmp_path / "odd.traineddata").write_bytes(content)
    with pytest.raises(InputError, match=r"odd\.traineddata is truncated"):
        load_engine("tesseract", str(tmp_path / "odd.traineddata"), runtime)


def test_missing_model():
    with pytest.raises(InputError, match=r"'nld_old'.*present:.* eng,.*apt install tesseract-ocr-nld-old"):
        load_engine("tesseract", "eng+nld_old")


@pytest.mark.parametrize(
    ("variable", "below"),
    [
        ("TESSDATA_PREFIX", ""),
        ("OCRD_EVAL_RECOGNIZE_PATH", ""),
        ("XDG_DATA_HOME", "ocrd-resources/ocrd-eval-recognize"),
    ],
)
def test_lookup(tmp_path, monkeypatch, variable, below):
    (tmp_path / below).mkdir(parents=True, exist_ok=True)
    own = shutil.copy(find_traineddata("eng"), tmp_path / below / "eng.traineddata")
    monkeypatch.setenv(variable, str(tmp_path))
    assert find_traineddata("eng") == find_traineddata("eng.traineddata") == own


def test_cache_may_be_damaged_or_unwritable(tmp_path, monkeypatch, printed):
    def symbols():
        engines._load.cache_clear()  # as in a new process
        return load_engine("tesseract", "eng").read(printed(TEXT))

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    expected = symbols()
    stored = max(tmp_path.glob("ocrd-eval/networks/*"), key=lambda path: path.stat().st_size)
    whole, written = stored.read_bytes(), stored.stat().st_mtime_ns
    assert (symbols(), stored.stat().st_mtime_ns) == (expected, written)
    stored.write_bytes(whole[:-100])
    assert (symbols(), stored.read_bytes()) == (expected, whole)
    monkeypatch.setenv("XDG_CACHE_HOME", str(stored))  # a file, so nothing can be made below it
    assert symbols() == expected


def test_alphabet():
    assert {"ſ", "я"} <= model_alphabet("frk+rus")
    assert "ſ" not in model_alphabet("eng")


def test_graph_for_gpus_reads_the_same(monkeypatch, printed):
    """It has floats in place of integers, and runs on a CPU as well."""
    monkeypatch.setattr(onnx, "Network", partial(onnx.Network, quantize=False))
    assert text_of(load_engine("tesseract", "eng").read(printed(TEXT))) == TEXT


@pytest.mark.parametrize(("sure", "expected"), [([0.9, 0.9], "a ä"), ([0.9, 0.5], "a ä"), ([0.5, 0.9], "b á")])
def test_a_tie_between_models_goes_to_the_best_in_the_line(sure, expected):
    readings = [
        [Symbol(word, 0, 5, confidence), Symbol(" ", 10, 15, 1), Symbol(tied, 20, 25, close)]
        for word, confidence, tied, close in zip("ab", sure, "äá", [0.98, 0.99], strict=True)
    ]
    assert text_of(best_words(readings, [lambda word: word[0].confidence] * 2, reach=5)) == expected


def test_small_grainy_chinese_is_read_better_than_by_libtesseract(printed, read):
    text = "填充该栏的块的最小高度是否直接显示颜色编辑器"
    clean = cv2.GaussianBlur(printed(text, "Noto Sans CJK SC", 19), (0, 0), 0.8)
    grain = np.random.default_rng(0).normal(0, 16, (12, *clean.shape))
    images = (clean + grain).clip(0, 255).astype(np.uint8)
    ours, native = (cer([text] * 12, [read(image, "chi_sim", way) for image in images]) for way in ("onnx", "native"))
    assert ours < native / 2


@pytest.mark.parametrize("name", ["german_print", "frak2021", "GT4HistOCR"])
def test_models_that_learned_from_scans_read_a_newspaper_better_than_in_tesseract(shared, name):
    columns, models = shared / "data" / "columns", shared / "data" / "tesseract-models"
    page = PageFile.open(columns / "nzz-1877.xml").page
    page.image_filename = "nzz-1877.jpg"
    view, lines = page_view(page, columns), page.lines[20:180:4]
    engine = load_engine("tesseract", str(models / f"{name}.traineddata"))
    ours, theirs = [text_of(engine.read(cut_line(view, line).image)) for line in lines], []
    with tesserocr.PyTessBaseAPI(str(models), name, psm=tesserocr.PSM.RAW_LINE) as api:
        for line in lines:
            api.SetImage(Image.fromarray(view.inside(line.polygon).image))
            theirs.append(api.GetUTF8Text().strip())
    fold = load_profile("ocrd-level1+dashes+quotes").apply
    truth, ours, theirs = (fold("\n".join(texts)) for texts in ([line.text for line in lines], ours, theirs))
    assert cer(truth, ours) < 0.9 * cer(truth, theirs)
