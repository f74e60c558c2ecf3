import csv
import json
from pathlib import Path

import pytest

BOOK = {"gt/1.txt": "the cat sat", "gt/2.txt": "modern", "ocr/1.txt": "the cat sa", "ocr/2.txt": "rnodern"}


def test_json_has_the_published_shape(write, as_json):
    write(BOOK)
    result = as_json("compare", "gt", "ocr")
    assert (result["format"], result["comparisons"]) == (1, [])
    assert "level:auto|profile:default@" in result["signature"]
    [system] = result["systems"]
    assert system["name"] == "ocr"
    assert system["total"]["characters"] == {
        "errors": 3,
        "reference": 17,
        "substitutions": 1,
        "deletions": 1,
        "insertions": 1,
        "rate": 3 / 17,
        "normalized_rate": 3 / 18,
        "accuracy": 1 - 3 / 17,
        "normalized_accuracy": 1 - 3 / 18,
    }
    assert [(page["id"], page["words"]["errors"], page["words"]["reference"]) for page in system["pages"]] == [
        ("1", 1, 3),
        ("2", 1, 1),
    ]
    assert [(each["gt"], each["ocr"], each["count"]) for each in system["confusions"]] == [("m", "rn", 1), ("t", "", 1)]


def test_summary_names_rates_confusions_and_hidden_characters(write, call):
    write({"gt.txt": "a\ue000 b\x1b", "ocr.txt": "ach b"})
    summary = call("ocrd-eval", "compare", "gt.txt", "ocr.txt").stdout
    assert "60.00%" in summary
    assert [line.split() for line in summary.splitlines()[-2:]] == [["<U+001B>", "∅", "1"], ["<U+E000>", "ch", "1"]]


def test_workers_give_the_same_result(write, monkeypatch):
    from ocrd_eval import compare, parallel
    from ocrd_eval.evaluation.saving import json_chunks

    monkeypatch.setattr(parallel, "TRIAL_SECONDS", 0)
    monkeypatch.setattr(parallel, "SECONDS_FOR_A_WORKER", 1e-9)
    write({f"gt/{page}.txt": f"Muͤhle {chr(97 + page)}ͤ am Bach" for page in range(20)})
    write({f"ocr/{page}.txt": "Mühle e am Dach" for page in range(19)} | {"ocr/19.txt": b"\xff"})
    alone, shared = ("".join(json_chunks(compare("gt", "ocr", details=True, jobs=jobs))) for jobs in (1, 2))
    assert alone == shared and "19.txt" in shared


def test_no_page_is_lost_silently(write, call):
    write({f"{side}/{page}.txt": "abcd" for side in ("gt", "a", "b") for page in ("fine", "broken")})
    write({"b/broken.txt": b"\xff", "gt/missing.txt": "ab", "b/missing.txt": "ab", "a/extra.txt": "abc"})
    done = call("ocrd-eval", "compare", "gt", "a", "b", "--json", "-", ok=False)
    result = json.loads(done.stdout)
    a, b = result["systems"]
    assert [page["id"] for page in result["failed"]] == ["broken"]
    assert (a["missing"], a["unpaired"], b["missing"]) == (["missing"], ["extra"], [])
    assert [
        (each["total"]["characters"]["deletions"], each["total"]["characters"]["reference"]) for each in (a, b)
    ] == [(2, 6), (0, 6)]
    assert all(name in done.stderr for name in ("b/broken.txt", "missing", "extra"))
    assert result["comparisons"][0].items() >= {"a": "a", "b": "b", "difference": -2 / 6}.items()


def test_signatures_differ_with_every_setting_that_moves_figures(write):
    from ocrd_eval import compare

    write(BOOK)
    settings = [{}, {"profile": "case"}, {"level": "line"}, {"ocr_level": "line"}, {"gt_level": "line"}]
    assert len({compare("gt", "ocr", **each).signature for each in settings}) == len(settings)


def test_csv_keeps_names_from_running_as_formulas(write, call):
    write({"gt/=1+1.txt": "abc", "ocr/=1+1.txt": "abd", 'ocr/a,"b".txt': "x"})
    call("ocrd-eval", "compare", "gt", "ocr", "--csv", "out.csv")
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert [(row["page"], row["character_errors"], row["status"]) for row in rows] == [
        ("'=1+1", "1", "scored"),
        ('a,"b"', "", "unpaired"),
    ]


def test_ocrd_json_uses_the_normalized_rates(write, call):
    write(BOOK)
    [evaluation] = json.loads(call("ocrd-eval", "compare", "gt", "ocr", "--ocrd-json", "-").stdout)
    assert evaluation.keys() == {"@id", "label", "metadata", "evaluation_results"}
    assert evaluation["metadata"]["gt_workspace"]["@id"].startswith("file:///")
    results = evaluation["evaluation_results"]
    assert results["by_page"][1] == {"page_id": "2", "cer_mean": 2 / 7, "wer": 1}
    assert results["document_wide"]["cer_range"] == [1 / 11, 2 / 7]
    assert results["document_wide"]["cer_mean"] == pytest.approx((1 / 11 + 2 / 7) / 2)


def test_outputs_overwrite_neither_inputs_nor_each_other(write, call):
    write(BOOK)
    assert "an input" in call("ocrd-eval", "compare", "gt/1.txt", "ocr/1.txt", "--json", "gt/1.txt", ok=False).stderr
    assert (
        "also another output" in call("ocrd-eval", "compare", "gt", "ocr", "--json", "x", "--csv", "x", ok=False).stderr
    )
    assert Path("gt/1.txt").read_text() == BOOK["gt/1.txt"]


def test_tables_for_papers_keep_names_as_text(write, call):
    write({"gt/1.txt": "abcd", "=a_1&b|c/1.txt": "abcx"})
    for kind in ("tex", "md", "csv"):
        call("ocrd-eval", "compare", "gt", "=a_1&b|c", "--table", f"table.{kind}")
    assert r"=a\_1\&b\textbar{}c & 25.00\% & 1 & 4 & 100.00\% & 1 & 1 \\" in Path("table.tex").read_text()
    assert r"| =a\_1\&b\|c | 25.00% | 1 | 4 |" in Path("table.md").read_text()
    [row] = csv.DictReader(Path("table.csv").read_text().splitlines())
    assert (row["System"], row["CER"], row["Signature"][:6]) == ("'=a_1&b|c", "25.00%", "rules:")
    assert ".tex, .md, .csv" in call("ocrd-eval", "compare", "gt", "gt", "--table", "table.docx", ok=False).stderr


def test_summary_of_many_systems_explains_the_best(write, call):
    write({"gt/1.txt": "abcd", "a/1.txt": "axxx", "b/1.txt": "abcx", "c/1.txt": "abxx"})
    summary = call("ocrd-eval", "compare", "gt", "a", "b", "c").stdout
    assert [line for line in summary.splitlines() if "confusions" in line] == ["Most frequent confusions of b"]


def test_summary_says_what_pages_with_blank_truth_add(write, call):
    write({"gt/1.txt": "abcd", "ocr/1.txt": "abcx", "gt/plate.txt": "", "ocr/plate.txt": "~~~"})
    write({"gt/empty.txt": "", "ocr/empty.txt": ""})
    summary = call("ocrd-eval", "compare", "gt", "ocr").stdout
    assert "inserted (1 page of ocr): plate. Without them the CER is 25.00%." in summary


def test_a_mistyped_suffix_gets_those_that_exist(write, call):
    write({"lines/1.gt.txt": "a", "lines/1.frk.txt": "a", "lines/1.deu.txt": "a"})
    done = call("ocrd-eval", "compare", "lines", "lines", "--ocr-suffix", ".fkr.txt", ok=False)
    assert "ends in .fkr.txt. The endings of OCR there are: .deu.txt, .frk.txt" in done.stderr


def test_two_pages_get_no_interval_for_a_difference_and_a_short_one_is_not_the_worst(write, call):
    write({"gt/short.txt": "7", "a/short.txt": "1", "b/short.txt": "1"})
    write({"gt/long.txt": "a" * 40, "a/long.txt": "a" * 20, "b/long.txt": "a" * 30})
    summary = call("ocrd-eval", "compare", "gt", "a", "b", "--table", "table.tex").stdout
    [verdict] = [line.split() for line in summary.splitlines() if "too little to tell" in line]
    assert verdict[-3:] == ["-24.39", "–", "1.000"]
    assert summary.index("  long ") < summary.index("  short ")
    assert r"& $-$47.6\% &" in Path("table.tex").read_text()
