import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrd_eval.errors import InputError
from ocrd_eval.formats import tsv


@given(st.lists(st.text("an\\\n \u2028\x0cż")))
def test_rows_survive_writing(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "rows.tsv"
    tsv.write_rows(path, texts)
    assert tsv.read_rows(path) == texts


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("final_ends", [0, 1, 3])
def test_the_last_column_is_the_text(tmp_path, encoding, line_end, final_ends):
    content = line_end.join(['1\tż\\nb\\\\n "c"', "2\t"]) + line_end * final_ends
    (tmp_path / "a.tsv").write_bytes(content.encode(encoding))
    assert tsv.read_rows(tmp_path / "a.tsv") == ['ż\nb\\n "c"', ""]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1\ta\n2\tb\tc\n3\td\n", "row 2 has 3 columns"),
        ("1\ta\n\n3\td\n", "row 2 has 1 column"),
        ("a\nb\nc\\d\n", r"row 3 has the unknown escape \\d"),
        ("a\nb\\\nc\n", "row 2 has the unknown escape"),
        ('a\n"b ""c"""\nd\n', "row 2 is quoted"),
        ('"1"\t"a"\n"2"\t"b"\n"3"\t"c"\n', "row 1 is quoted"),
        ("1\ta b\t\n2\tc\t\n3\td\t\n", "row 1 ends in a tab"),
        ("1\ta b\t0.93\n2\tc\t0,5\n3\td\t1\n", "row 1 ends in '0.93'.*come last"),
        ("a\tp1.png\nthe text of it\tp2.png\nd\tp3.png\n", "row 2 ends in 'p2.png'"),
        ("17,Text, and more\n18,b\n19,\n", "has commas between"),
        ('id;text\np1;"a; b"\np2;c\n', "has semicolons between"),
        ("ID\tText\n1\ta\n2\tb\n", "row 1 is a header"),
        ("image\tground truth\np1.png\ta\n", "row 1 is a header"),
        ("level\tpage_num\ttext\n1\t1\t\n5\t1\t\\\n", "Tesseract's table of words"),
        ("a\nb\n", "row 3 is missing"),
        ("a\nb\nc\nd\n", "row 4 has no partner"),
    ],
)
def test_refusals_name_the_row(tmp_path, content, message):
    (tmp_path / "a.tsv").write_text(content)
    with pytest.raises(InputError, match=f"a.tsv.*{message}"):
        tsv.read_rows(tmp_path / "a.tsv", expected=3)


@pytest.mark.parametrize("text", ["word", "1900", "中文的句子"])
def test_a_single_word_is_a_text(tmp_path, text):
    tsv.write_table(tmp_path / "a.tsv", [["my scan.png", text], ["p2", "b"]])
    assert tsv.read_rows(tmp_path / "a.tsv") == [text, "b"]


@pytest.mark.parametrize(
    "texts", [['"Yes"', '"a""b"', 'he said "no'], ["3,5", "12,75"], ["Ja,nein", "Oh,ja"], ["1, a", "2, b"], ["1,a"]]
)
def test_quotation_marks_and_commas_are_text(tmp_path, texts):
    tsv.write_rows(tmp_path / "a.tsv", texts)
    assert tsv.read_rows(tmp_path / "a.tsv") == texts


@pytest.mark.parametrize(
    "rows",
    [
        [["3,50 Mark"], ["4,20 Mark"]],
        [["1,1 Am Anfang schuf Gott"], ["1,2 Und die Erde, die war"]],
        [["scan (1).png", "1771"], ["scan (2).png", "1772"]],
        [["Der Mann im Mond", "1", "Haus"], ["Der Mann im Mond", "2", "der"]],
        [["Faust I", "1", ""], ["Faust I", "2", ""]],
    ],
)
def test_amounts_titles_and_file_names_do_not_make_a_table_suspect(tmp_path, rows):
    tsv.write_table(tmp_path / "a.tsv", rows)
    assert tsv.read_table(tmp_path / "a.tsv") == rows
