"""Files as Windows, editors and other tools save them."""

import pytest
from formats.markup_samples import ALTO, HTML, TEXT, XHTML, one_line
from hypothesis import given
from hypothesis import strategies as st

from ocrd_eval.errors import InputError
from ocrd_eval.formats import read_text
from ocrd_eval.normalization import load_profile

SAMPLES = {"a.txt": TEXT, "page.xml": one_line(TEXT), "alto.xml": ALTO, "a.hocr": XHTML, "a.html": HTML}
SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
    "UTF-16 by Notepad, which leaves the declaration": lambda text: text.encode("utf-16"),
    "UTF-16 big-endian": lambda text: ("\ufeff" + text.replace("UTF-8", "UTF-16")).encode("utf-16-be"),
    "decomposed": lambda text: text.replace("ü", "u\u0308").encode(),
    "blank lines at the end": lambda text: (text + "\n\n").encode(),
}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("way", SAVED)
def test_the_text_is_the_same(tmp_path, name, way):
    (tmp_path / name).write_bytes(SAVED[way](SAMPLES[name]))
    assert load_profile("default").apply(read_text(tmp_path / name)) == TEXT


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_other_encodings_must_be_named(tmp_path, encoding):
    path = tmp_path / "a.txt"
    path.write_bytes("Grüße".encode(encoding))
    with pytest.raises(InputError, match="a.txt.*--encoding"):
        read_text(path)
    assert read_text(path, encoding=encoding) == "Grüße"
    with pytest.raises(InputError, match="latin-99"):
        read_text(path, encoding="latin-99")


def test_a_byte_order_mark_and_a_declaration_outrank_the_option(tmp_path):
    (tmp_path / "a.txt").write_text("Grüße", encoding="utf-8-sig")
    (tmp_path / "a.xml").write_text(one_line("Grüße"), encoding="utf-8")
    assert {read_text(path, encoding="cp1252") for path in tmp_path.iterdir()} == {"Grüße"}


def test_html_follows_its_charset(tmp_path):
    content = HTML.replace("<title>", '<meta charset="windows-1252"><title>')
    (tmp_path / "a.html").write_bytes(content.encode("cp1252", "xmlcharrefreplace"))
    assert read_text(tmp_path / "a.html") == TEXT


@given(st.sampled_from(sorted(SAMPLES)), st.integers(0, 1500), st.integers(0, 30), st.binary(max_size=4))
def test_damage_gives_text_or_a_message(tmp_path_factory, name, position, length, noise):
    path, content = tmp_path_factory.getbasetemp() / name, SAMPLES[name].encode()
    path.write_bytes(content[:position] + noise + content[position + length :])
    try:
        assert isinstance(read_text(path), str)
    except InputError as error:
        assert name in str(error)


@pytest.mark.parametrize(("name", "content"), [("a.rtf", rb"{\rtf1\ansi Haus}"), ("A.DOCX", b"PK\x03\x04\xa4")])
def test_a_word_processors_file_is_refused_as_that(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=r"save its text as a \.txt file"):
        read_text(tmp_path / name)


def test_an_unknown_charset_is_blamed_on_its_file(tmp_path):
    (tmp_path / "a.hocr").write_text('<html><meta charset="utf-9"><p class="ocr_line">a</p></html>')
    with pytest.raises(InputError, match=r"a\.hocr: the encoding utf-9 is not known.*correct the charset"):
        read_text(tmp_path / "a.hocr")
