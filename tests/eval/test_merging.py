import json
from functools import partial
from pathlib import Path

import pytest

from ocrd_eval import InputError, compare, merge
from ocrd_eval.evaluation.saving import json_chunks
from ocrd_eval.evaluation.scoring import Settings
from ocrd_eval.inputs.pairing import pair_pages
from ocrd_eval.normalization import load_profile
from ocrd_eval.report.merging import page_json, read_scores, write_joined

PAGES = {"1": "Daß es fuͤr\nalle ſei", "2": "modern times\nand more\nlines", "3": "the end"}


@pytest.fixture(autouse=True)
def parts(write):
    """All pages, and the same in two parts."""
    for page, text in PAGES.items():
        for part in ("all", "one" if page == "1" else "two"):
            readings = {"gt": text, "a": text.replace("m", "rn").replace("e", "c"), "b": text.replace("ſ", "s")}
            write({f"{part}/{name}/{page}.txt": reading for name, reading in readings.items()})


def saved(name, *arguments, **options):
    Path(name).write_text("".join(json_chunks(compare(*arguments, **options))))
    return name


def as_data(result):
    data = json.loads("".join(json_chunks(result)))
    for system in data["systems"]:
        system["line_moments"] = {name: round(value, 9) for name, value in system.get("line_moments", {}).items()}
    return data


@pytest.mark.parametrize("details", [False, True])
def test_parts_add_up_to_the_whole(details):
    whole = as_data(compare("all/gt", "all/a", "all/b", details=details))
    by_pages = [
        saved(f"{part}.json", f"{part}/gt", f"{part}/a", f"{part}/b", details=details) for part in ("one", "two")
    ]
    by_systems = [saved(f"{name}.json", "all/gt", f"all/{name}", details=details) for name in "ab"]
    assert as_data(merge(*by_pages)) == as_data(merge(*by_systems)) == whole


def test_page_files_join_to_what_compare_gives(tmp_path):
    pairing = pair_pages("all/gt", ["all/a", "all/b"])
    settings = Settings(load_profile("default"), details=True)
    files = [tmp_path / f"{pair.id}.json" for pair in pairing.pairs]
    for file, pair in zip(files, pairing.pairs, strict=True):
        file.write_text(page_json(pair, pairing.systems, settings, tmp_path))
    write_joined(partial(read_scores, files), Path("report.json"), Path("report.html"), title="gt")
    whole = compare("all/gt", "all/a", "all/b", html="compared.html")
    assert json.loads(Path("report.json").read_text()) == json.loads("".join(json_chunks(whole)))
    assert Path("report.html").read_text() == Path("compared.html").read_text()
    write_joined(partial(read_scores, files), Path("report.json"), None, about={"model": "frk"})
    assert merge("report.json").about == {"model": "frk"}


def test_a_report_of_failures_alone():
    failed = {"P1": "the image is missing"}
    write_joined(partial(read_scores, []), Path("report.json"), Path("report.html"), failed=failed)
    assert json.loads(Path("report.json").read_text())["failed"] == [{"id": "P1", "error": "the image is missing"}]
    assert "the image is missing" in Path("report.html").read_text()


def test_details_of_only_some_pages_are_dropped():
    merged = merge(saved("1.json", "one/gt", "one/a", details=True), saved("2.json", "two/gt", "two/a"))
    assert as_data(merged)["systems"][0]["counts"] == as_data(compare("all/gt", "all/a"))["systems"][0]["counts"]
    assert not merged.systems[0].measures


def test_different_signatures_are_refused(call):
    files = saved("1.json", "one/gt", "one/a"), saved("2.json", "two/gt", "two/a", profile="case")
    assert "2.json has the signature" in call("ocrd-eval", "merge", *files, ok=False).stderr


def test_no_page_counts_twice_but_books_may_share_ids(write, as_json):
    write({"other/gt/1.txt": "another book", "other/a/1.txt": "another look"})
    files = [saved(f"{part}/report.json", f"{part}/gt", f"{part}/a") for part in ("one", "other", "all")]
    assert [page["id"] for page in as_json("merge", *files[:2])["systems"][0]["pages"]] == ["one/1", "other/1"]
    for same in (files[::2], files[:1] * 2):
        with pytest.raises(InputError, match="count twice"):
            merge(*same)
    assert len(merge(*files[::2], books=True).pages) == 4


def test_systems_are_compared_on_the_same_pages_only():
    files = saved("1.json", "one/gt", "one/a"), saved("2.json", "two/gt", "two/b")
    with pytest.raises(InputError, match="Only one of a and b has page 1"):
        merge(*files)
    assert [(system.name, len(system.pages)) for system in merge(*files, system="both").systems] == [("both", 3)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format": 2}', "has format 2"),
        ('{"format": 1}', "missing required field `systems`"),
        ("[1]", "not a result"),
        ("{", "not a result"),
    ],
)
def test_other_files_are_refused(write, content, message):
    write({"x.json": content})
    with pytest.raises(InputError, match=f"x.json.*{message}"):
        merge("x.json")


def test_a_notebook_shows_names_as_text():
    view = compare(["ab"], ["ax"], names=["<b>"], max_cer=1)._repr_html_()
    assert "50.00%" in view and "above the limit" in view and "<b>" not in view
