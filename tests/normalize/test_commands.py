import pytest
from formats.markup_samples import ALTO, HTML, TEXT, XHTML, one_line

from ocrd_eval.formats import read_page, read_text
from ocrd_eval.normalization import load_profile
from ocrd_eval.normalization.files import normalize_file
from ocrd_eval.normalization.rules import build_rule

FILES = {"a.txt": TEXT, "deep/page.xml": one_line(TEXT), "alto.xml": ALTO, "a.hocr": XHTML, "a.html": HTML}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in" / "deep").mkdir(parents=True)
    for name, content in (FILES | {"a.tsv": "ſ\tſo\\nſo\n"}).items():
        (tmp_path / "in" / name).write_text(content, encoding="utf-8")
    return tmp_path / "in"


def test_text_prints_what_is_scored(call, folder):
    options = ["--level", "word", "--profile", "ocrd-level1"]
    done = call("ocrd-eval", "text", folder / "alto.xml", *options, env={"PYTHONIOENCODING": "ascii"})
    assert done.stdout == "Grüße, Was-\nser und/oder\n"
    assert call("ocrd-eval", "text", folder / "a.tsv").stdout == "ſo\\nſo\n"


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_folder_is_finished_despite_a_broken_file(call, folder, tmp_path, jobs):
    (folder / "0.xml").write_text("<PcGts>")
    done = call("ocrd-eval", "normalize", folder, "--profile", "long-s", "-o", tmp_path / "out", "-j", jobs, ok=False)
    assert "0.xml" in done.stderr and not (tmp_path / "out" / "0.xml").exists()
    assert {read_text(tmp_path / "out" / name).strip() for name in FILES} == {TEXT.replace("ſ", "s")}
    assert (tmp_path / "out" / "a.tsv").read_text(encoding="utf-8") == "ſ\tso\\nso\n"


def test_the_input_is_never_overwritten(call, folder):
    for source in (folder, folder / "a.txt"):
        assert "overwrite" in call("ocrd-eval", "normalize", source, "--profile", "case", "-o", folder, ok=False).stderr
    assert read_text(folder / "a.txt") == TEXT


@pytest.mark.parametrize("name", ["alto.xml", "a.hocr", "a.html"])
@pytest.mark.parametrize("profile", ["ocrd-level1", "dehyphenate", "search", "search-lines", "no-blanks"])
def test_alto_and_hocr_hold_the_normalized_text(folder, tmp_path, name, profile):
    normalize_file(folder / name, tmp_path / name, load_profile(profile))
    assert read_text(tmp_path / name, "word") == load_profile(profile).apply(TEXT)
    assert read_page(tmp_path / name, words=True).lines[0].words[0].id == "w1"


@pytest.mark.parametrize("name", ["alto.xml", "a.hocr"])
@pytest.mark.parametrize("separator", [" ", "\n"])
def test_a_split_word_shares_its_box(folder, tmp_path, name, separator):
    profile = load_profile("default").with_rules([build_rule({"replace": {"/": separator}}, "", "", "NFC")])
    normalize_file(folder / name, tmp_path / name, profile)
    assert read_text(tmp_path / name) == TEXT.replace("/", separator)
    words = [word for line in read_page(tmp_path / name, words=True).lines for word in line.words]
    assert [(word.id, word.box.left, word.box.right) for word in words[-2:]] == [("w4", 40, 70), ("w4_2", 80, 120)]


def test_alto_keeps_its_hyphen_and_spaces(folder, tmp_path):
    normalize_file(folder / "alto.xml", tmp_path / "a.xml", load_profile("ocrd-level1"))
    expected = ALTO.replace("ſ", "s").replace("⸗", "-")
    assert (tmp_path / "a.xml").read_text(encoding="utf-8").split("\n")[1:] == expected.strip().split("\n")[1:]
