"""The server of `review`: what it lists, saves and refuses."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from workspaces import GT, assert_valid, files_of, replace_in, snapshot, texts

from ocrd_eval.errors import InputError
from ocrd_eval.formats import read_page
from ocrd_eval.formats.proofread import read_proofs
from ocrd_eval.review.proofreading import LineEdit, page_state, save_line
from ocrd_eval.review.ranking import Ranking
from ocrd_eval.review.shelf import Shelf
from ocrd_eval.review.suggestions import suggestions

PAGE = "PHYS_0002"


def outlines(folder, group="OCR"):
    return [line.points for line in read_page(files_of(folder, group)[PAGE]).lines]


def settled(rows):
    found = rows()
    return settled(rows) if any(row.get("pending") for row in found) else found


def test_only_its_own_page_is_answered(review, workspace):
    server, before = review(workspace), snapshot(workspace)
    points = outlines(workspace)[0]
    assert server.origin == f"http://127.0.0.1:{server.port}"
    for path in ("/", "/static/review.js", "/api/pages", "/api/scan"):
        assert [server.ask(path, page=PAGE, token=token).status_code for token in (server.token, None, "ä")] == [
            200,
            403,
            403,
        ]
    for header in ({"Host": f"example.org:{server.port}"}, {"Origin": "http://example.org"}, {"Origin": "null"}):
        assert server.ask("/api/pages", headers=header).status_code == 403
        assert server.save(PAGE, points, "text", headers=header).status_code == 403
    assert server.ask("/", headers={"Host": f"localhost:{server.port}"}).ok
    assert server.ask("/static/..%2Fserver.py").status_code == 404
    assert "has no page" in server.ask("/api/scan", page="../mets.xml").text
    assert "has no book" in server.ask("/api/pages", book="..").text
    assert server.save(PAGE, "1,2 3,4 5", "text").status_code == 400
    assert "control character" in server.save(PAGE, points, "a\x00").text
    assert snapshot(workspace) == before


def test_writers_at_once_and_a_kill_lose_no_line(review, workspace):
    servers, before = [review(workspace), review(workspace)], snapshot(workspace / "OCR")
    lines = {points: f"line {number}" for number, points in enumerate(outlines(workspace))}
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda at, line: servers[at % 2].save(PAGE, *line), range(len(lines)), lines.items())
        assert all(answer.ok for answer in answers)
    assert servers[0].save(PAGE, next(iter(lines)), "late").json()["conflict"]
    for server in servers:
        server.kill()
    assert texts(workspace, "PROOFREAD") == {PAGE: "\n".join(lines.values())}
    assert snapshot(workspace / "OCR") == before
    assert_valid(workspace)


@pytest.mark.parametrize("linked", ["OCR-D-IMG", "OCR", "PROOFREAD"])
def test_nothing_outside_is_used_unless_allowed(workspace, tmp_path, linked):
    edit = LineEdit("", PAGE, outlines(workspace)[0], "text", None)
    (workspace / linked).mkdir(exist_ok=True)
    outside = (workspace / linked).rename(tmp_path / "outside")
    (workspace / linked).symlink_to(outside)
    for use in (lambda book: page_state(book, PAGE), lambda book: save_line(book, edit)):
        with pytest.raises(InputError, match=r"outside the workspace.*--allow"):
            use(Shelf(workspace).book(""))
    assert save_line(Shelf(workspace, allowed=[outside]).book(""), edit)["lines"][0]["state"] == "text"


def test_a_file_that_the_mets_has_lost_is_listed_again(workspace):
    mets = (workspace / "mets.xml").read_bytes()
    save_line(Shelf(workspace).book(""), LineEdit("", PAGE, outlines(workspace)[0], "text", None))
    (workspace / "mets.xml").write_bytes(mets)
    shelf = Shelf(workspace)
    assert [row.get("proofread") for row in Ranking(shelf).pages(shelf.book(""))] == [None, 1, None]
    assert texts(workspace, "PROOFREAD") == {PAGE: "text"}


def test_a_foreign_group_of_that_name_stays(workspace):
    replace_in(workspace / "mets.xml", f'USE="{GT}"', 'USE="PROOFREAD"')
    with pytest.raises(InputError, match="not written by review"):
        save_line(Shelf(workspace).book(""), LineEdit("", PAGE, outlines(workspace)[0], "text", None))


def test_no_line_is_confirmed_twice(workspace):
    book, first = Shelf(workspace).book(""), read_page(files_of(workspace, "OCR")[PAGE]).lines[0]
    save_line(book, LineEdit("", PAGE, first.points, "once", None))
    with pytest.raises(InputError, match="lies over"):
        save_line(book, LineEdit("", PAGE, first.box._replace(left=first.box.left - 5).points, "twice", None))
    assert [line.text for line in read_proofs(files_of(workspace, "PROOFREAD")[PAGE]).lines] == ["once"]


def test_any_workspaces_make_a_shelf(workspace, assets, tmp_path):
    replace_in(workspace / "mets.xml", 'USE="OCR"', 'USE="OCR-D-OCR-TESS"')
    shutil.copytree(assets / "book", tmp_path / "deep" / "truth")
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "mets.xml").write_text("<mets")
    files_of(workspace, "OCR-D-OCR-TESS")["PHYS_0003"].write_text("<PcGts")
    shelf = Shelf(tmp_path)
    ranking = Ranking(shelf)
    book, broken, truth = settled(ranking.books)
    assert book["rate"] > 0 and "broken/mets.xml" in broken["failure"] and truth["rate"] is None
    assert [shelf.book(name).contents.group for name in ("book", "deep/truth")] == ["OCR-D-OCR-TESS", GT]
    first, second, third = settled(lambda: ranking.pages(shelf.book("book")))
    assert first["rate"] < second["rate"] and "OCR_PHYS_0003.xml" in third["failure"]


def test_a_book_with_truth_for_every_page_shows_its_measured_rate(workspace, tmp_path):
    shutil.copytree(workspace, tmp_path / "partly")
    rows = ["book,pages,scored,cer,estimated_cer,first_failure", "book,3,3,0.01,0.2,", "partly,3,1,0.01,0.2,"]
    (tmp_path / "books.csv").write_text("\n".join(rows))
    assert [(row["rate"], row["measured"]) for row in Ranking(Shelf(tmp_path)).books()] == [(0.01, True), (0.2, False)]


def test_the_book_suggests_its_own_signs_and_words(workspace):
    book = Shelf(workspace).book("")
    lines = page_state(book, PAGE)["lines"]
    doubt = lines[1]["doubts"][0]["text"]
    save_line(book, LineEdit("", PAGE, lines[0]["points"], f"{doubt[:-1]}ꝑ", None))
    found = suggestions(book, PAGE)
    signs = [sign for sign, _ in found["signs"]]
    assert signs[:3] == ["ſ", "uͤ", "ꝛ"] and "ꝑ" in signs
    assert f"{doubt[:-1]}ꝑ" in found["words"][doubt]


def test_bad_arguments_get_a_message(call, workspace, tmp_path):
    (tmp_path / "empty").mkdir()
    for arguments, message in [
        ([tmp_path / "empty"], "no mets.xml"),
        ([workspace, "--group", "NONE"], "has no file group NONE"),
        ([workspace, "--sample", 500], "--claim 97"),
        ([workspace, "--sample", 500, "--claim", 0.97], "in percent"),
    ]:
        assert message in call("ocrd-eval", "review", "--no-browser", *arguments, ok=False).stderr
