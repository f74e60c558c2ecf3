import json
import zipfile

import pytest
from correct.chronicle import pages

from ocrd_eval.correction import load_corrector
from ocrd_eval.errors import InputError
from ocrd_eval.formats import read_text
from ocrd_eval.formats.tsv import read_table, write_table


def test_a_table_is_corrected_row_for_row_and_every_change_is_listed(call, model, sample, tmp_path):
    ocr, expected = sample
    write_table(tmp_path / "in.tsv", [["7", "1", "1900", ocr], ["7", "2", "", ""], ["8", "1", "", ocr]])
    done = call(
        "ocrd-eval", "correct", tmp_path / "in.tsv", "--model", model, "-o", tmp_path / "out.tsv", "--json", "-"
    )
    assert [text.split() for [text] in read_table(tmp_path / "out.tsv")] == [expected, [], expected]
    first, empty, _ = json.loads(done.stdout)["pages"]
    assert (empty["row"], empty["findings"]) == (2, [])
    for found in first["findings"]:
        rest = ocr.split("\n", found["line"] - 1)[-1]
        assert rest[found["column"] - 1 :].startswith(found["original"]) and 0 < found["confidence"] <= 1
    assert first["findings"][0]["original"] == "11 CHRONICLE"


@pytest.mark.parametrize("second", ["7\tonly two", "7\t2\t\ta bad \\x escape"])
def test_a_bad_row_is_refused_by_its_number(call, model, tmp_path, second):
    (tmp_path / "in.tsv").write_text(f"7\t1\t\tfine\n{second}\n")
    done = call("ocrd-eval", "correct", tmp_path / "in.tsv", "--model", model, "-o", tmp_path / "out.tsv", ok=False)
    assert "in.tsv, row 2" in done.stderr and not (tmp_path / "out.tsv").exists()


def test_no_input_is_overwritten(call, model, tmp_path):
    (tmp_path / "in.txt").write_text("tbe")
    for options in (["--json", "in.txt"], ["-o", model]):
        assert (
            "input" in call("ocrd-eval", "correct", "in.txt", "--model", model, *options, ok=False, cwd=tmp_path).stderr
        )
    assert (tmp_path / "in.txt").read_text() == "tbe" and load_corrector(model)


def test_training_refuses_tables_of_different_length_an_input_as_output_and_an_odd_argument(call, tmp_path):
    write_table(tmp_path / "gt.tsv", [["a"], ["b"], ["c"]])
    write_table(tmp_path / "ocr.tsv", [["a"], ["b"]])
    train = ["ocrd-eval", "train", "corrector", "-o", tmp_path / "model", tmp_path / "gt.tsv"]
    assert "row 3" in call(*train, tmp_path / "ocr.tsv", ok=False).stderr
    same = ["ocrd-eval", "train", "corrector", "gt.tsv", "gt.tsv", "--words", "ocr.tsv", "-o"]
    for name in ("gt.tsv", "ocr.tsv"):
        assert f"{name} would overwrite an input" in call(*same, name, ok=False, cwd=tmp_path).stderr
    assert "no partner" in call(*train, ok=False).stderr


def test_a_folder_is_finished_despite_a_broken_file(call, model, sample, tmp_path):
    ocr, expected = sample
    lines = (line.split() for line in ocr.split("\n") if line)
    strings = ("".join(f'<String CONTENT="{word}"/>' for word in words) for words in lines)
    alto = "".join(f"<TextLine>{line}</TextLine>" for line in strings)
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "0.xml").write_text("<PcGts>")
    (tmp_path / "in" / "1.txt").write_text(ocr, encoding="utf-16", newline="\r\n")
    (tmp_path / "in" / "2.xml").write_text(f"<alto><Layout><Page><TextBlock>{alto}</TextBlock></Page></Layout></alto>")
    done = call("ocrd-eval", "correct", tmp_path / "in", "--model", model, "-o", tmp_path / "out", ok=False)
    assert "0.xml" in done.stderr
    assert [read_text(tmp_path / "out" / name).split() for name in ("1.txt", "2.xml")] == [expected] * 2


def test_folders_train_with_a_profile_clean_text_and_words(call, tmp_path):
    for number, pair in enumerate(pages(5, seed=3, diplomatic=True)):
        for name, text in zip(("gt", "ocr"), (pair[0].replace("st", "ſt"), pair[1]), strict=True):
            (tmp_path / name).mkdir(exist_ok=True)
            (tmp_path / name / f"{number}.txt").write_text(text, encoding="utf-8")
    (tmp_path / "ocr" / "extra.txt").write_text("no truth")
    (tmp_path / "words").write_text("shepherd\n")
    options = ["--profile", "long-s", "--words", "words", "--text", "gt/0.txt", "-o", "model"]
    assert "extra" in call("ocrd-eval", "train", "corrector", "gt", "ocr", *options, cwd=tmp_path).stderr
    call("ocrd-eval", "correct", "ocr/1.txt", "--model", "model", "--detect", "-o", "marked.txt", cwd=tmp_path)
    marked = read_text(tmp_path / "marked.txt")
    assert "⟦" in marked and "ſ" not in marked


def altered(model, target, member, change):
    with zipfile.ZipFile(model) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return target


def test_a_newer_model_is_refused_by_its_format(model, tmp_path):
    with pytest.raises(InputError, match="format 2"):
        load_corrector(altered(model, tmp_path / "new", "corrector.json", lambda _: '{"format": 2}'))


@pytest.mark.parametrize("member", ["corrector.json", "stage0/ranker.txt", "stage1/made", "words.keys"])
def test_a_model_with_a_shortened_part_is_refused(model, tmp_path, member):
    with pytest.raises(InputError, match="damaged"):
        load_corrector(altered(model, tmp_path / "short", member, lambda content: content[:-200]))


def test_a_truncated_or_corrupted_model_is_refused(model, tmp_path):
    content = model.read_bytes()
    places = range(0, len(content), len(content) // 7)[:7]
    flipped = [content[:at] + bytes(255 - byte for byte in content[at : at + 99]) + content[at + 99 :] for at in places]
    for damaged in [*(content[:at] for at in places), *flipped]:
        (tmp_path / "bad").write_bytes(damaged)
        with pytest.raises(InputError, match="bad is not a corrector model"):
            load_corrector(tmp_path / "bad")
