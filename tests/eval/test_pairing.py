import os

import pytest

from ocrd_eval import InputError, compare
from ocrd_eval.inputs.matching import match_pages
from ocrd_eval.inputs.pairing import pair_pages


def paired(*arguments, **options):
    pairs = pair_pages(*arguments, **options).pairs
    return {pair.id: [source and os.path.relpath(source.path) for source in (pair.gt, *pair.ocr)] for pair in pairs}


def touch(write, names):
    write(dict.fromkeys(names.split(), "text"))


def test_suffixes_and_the_folders_name_do_not_count(write):
    touch(write, "GT/GT_10.xml GT/GT_2.gt.txt GT/b/3.page.xml OCR/OCR_10.TXT OCR/2.hocr OCR/b/3.alto.xml")
    touch(write, "GT/2.png GT/.hidden.txt GT/mets.xml OCR/.git/2.txt")
    assert list(paired("GT", ["OCR/"]).items()) == [
        ("2", ["GT/GT_2.gt.txt", "OCR/2.hocr"]),
        ("10", ["GT/GT_10.xml", "OCR/OCR_10.TXT"]),
        ("b/3", ["GT/b/3.page.xml", "OCR/b/3.alto.xml"]),
    ]


@pytest.mark.parametrize(("gt", "ocr"), [("page", "out"), ("out", "page")])
def test_equal_names_pair_although_one_folder_is_named_like_them(write, gt, ocr):
    touch(write, "page/page_1.txt out/page_1.txt")
    assert list(paired(gt, [ocr]).values()) == [[f"{gt}/page_1.txt", f"{ocr}/page_1.txt"]]


def test_names_pair_however_they_are_composed(write):
    touch(write, "gt/für.txt ocr/fu\u0308r.txt")
    assert list(paired("gt", ["ocr"])) == ["für"]


def test_line_files_side_by_side(write):
    touch(write, "a/x.1.gt.txt a/x.1.frk.txt a/x.1.lat.txt a/x.1.png a/b/y.gt.txt a/b/y.frk.txt")
    both = {"x.1": ["a/x.1.gt.txt", "a/x.1.frk.txt", "a/x.1.lat.txt"], "b/y": ["a/b/y.gt.txt", "a/b/y.frk.txt", None]}
    assert paired("a", ["a"]) == paired("a", ["a"], gt_suffix=".gt.txt", ocr_suffixes=[".frk.txt", ".lat.txt"]) == both
    assert pair_pages("a", ["./a"]).systems == ["frk", "lat"]
    assert paired("a", ["a"], ocr_suffixes=[".frk.txt"]) == {page: files[:2] for page, files in both.items()}


def test_the_truth_is_never_taken_for_the_ocr_beside_it(write):
    touch(write, "a/x.gt.txt a/x.txt b/x.txt b/x.frk.txt c/x.gt.txt")
    assert paired("a", ["a"], gt_suffix=".gt.txt", ocr_suffixes=[".txt"]) == {"x": ["a/x.gt.txt", "a/x.txt"]}
    assert paired("b", ["b"], gt_suffix=".txt", ocr_suffixes=[".frk.txt"]) == {"x": ["b/x.txt", "b/x.frk.txt"]}
    touch(write, "d/x.gt.txt d/x.frk.txt")
    assert paired("c", ["d"]) == {"x": ["c/x.gt.txt", "d/x.frk.txt"]}
    with pytest.raises(InputError, match="No page of c"):
        pair_pages("c", ["c"], gt_suffix=".gt.txt", ocr_suffixes=[".txt"])
    assert paired("c", ["c"]) == {"x": ["c/x.gt.txt", "c/x.gt.txt"]}


def test_ocr_inside_the_truths_folder_and_a_loop_of_links(write):
    touch(write, "book/1.txt book/ocr/1.txt")
    os.symlink("..", "book/ocr/up")
    assert paired("book", ["book/ocr"]) == {"1": ["book/1.txt", "book/ocr/1.txt"]}


def test_systems_get_distinct_names(write):
    touch(write, "gt/1.txt a/ocr/1.txt b/ocr/1.txt frk.txt")
    assert pair_pages("gt", ["a/ocr", "b/ocr"]).systems == ["a/ocr", "b/ocr"]
    assert pair_pages("gt", ["a/ocr", "a/ocr"]).systems == ["ocr", "ocr (2)"]
    assert pair_pages("gt/1.txt", ["a/ocr/1.txt"]).systems == ["ocr"]
    assert pair_pages("gt/1.txt", ["frk.txt"]).systems == ["frk"]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("gt/1.txt gt/1.xml ocr/1.txt", "both claim page 1"),
        ("gt/1.txt ocr/1.txt ocr/ocr_1.txt", "both claim page 1"),
        ("gt/1.txt ocr/2.txt", r"No page of ocr \(such as 2\)"),
        ("gt/1.png ocr/1.txt", "gt has no pages"),
        ("gt/1.txt ocr/1.json", "holds JSON"),
        ("gt/1.txt", "ocr does not exist"),
    ],
)
def test_refusals(write, names, message):
    touch(write, names)
    with pytest.raises(InputError, match=message):
        pair_pages("gt", ["ocr"])


def test_rows_pair_by_number_and_none_may_be_lost(write):
    write({"gt.tsv": "a\\nb\nc\n", "ocr.tsv": "1\ta\n2\td\n", "short.tsv": "c\n"})
    pairs = pair_pages("gt.tsv", ["ocr.tsv"]).pairs
    assert [(pair.id, pair.gt.text(), pair.ocr[0].text()) for pair in pairs] == [("1", "a\nb", "a"), ("2", "c", "d")]
    with pytest.raises(InputError, match="short.tsv has 1 rows"):
        pair_pages("gt.tsv", ["short.tsv"])
    write({"gt/x.tsv": "a\nb\n", "ocr/x.tsv": "b\n"})
    with pytest.raises(InputError, match="x.tsv has 1 rows"):
        pair_pages("gt", ["ocr"])


def test_file_groups(assets):
    mets = assets / "book" / "mets.xml"
    assert list(paired("OCR-D-GT-PAGE", ["OCR-D-GT-PAGE"], mets)) == ["PHYS_0001", "PHYS_0002", "PHYS_0003"]
    with pytest.raises(InputError, match="OCR-D-IMG holds images"):
        pair_pages("OCR-D-GT-PAGE", ["OCR-D-IMG"], mets)


@pytest.mark.parametrize(
    ("pages", "others", "expected"),
    [
        ("page_0001 page_0003", "page_0001 1754-p.003(corrected)", "page_0001 page_0003"),
        ("page_0002 page_0003", "p3_v2 page-2(1)", "page_0003 page_0002"),
        ("00000001 00000002", "page_00000002", "00000002"),
        ("0001.bin 0002.nrm", "0002 0001", "0002.nrm 0001.bin"),
        ("IMG_1 IMG_2", "2", "IMG_2"),
        ("a/IMG_1 b/IMG_1", "b/1", "b/IMG_1"),
        ("a_1", "b_1", "-"),
        ("1 2", "1 1_2", "1 -"),
        ("a_1 b_1", "1", "-"),
    ],
)
def test_names_that_mean_the_same_page(pages, others, expected):
    found = match_pages(pages.split(), others.split())
    assert [found.get(other, "-") for other in others.split()] == expected.split()


def test_two_transcriptions_of_one_page_are_refused():
    with pytest.raises(InputError, match="page-3 and page-3_v2 both claim"):
        match_pages(["page_0003", "page_0004"], ["page-3", "page-3_v2"])


def test_a_group_pairs_with_a_folder_named_like_the_scans(write, assets):
    touch(write, "gt/OCR-D-IMG_0002.txt gt/PHYS_0003.txt")
    book = assets / "book"
    for found in (paired("gt", ["OCR-D-GT-PAGE"], book), paired("gt", [book / "OCR-D-GT-PAGE"])):
        assert {page: ocr[-8:] for page, (_, ocr) in found.items()} == {
            "OCR-D-IMG_0002": "0002.xml",
            "PHYS_0003": "0003.xml",
        }


def test_descriptions_and_notes_are_no_pages(write):
    touch(write, "gt/1.txt gt/METS.xml gt/metadata.xml gt/PPN1_mets.xml gt/README.md gt/notes.md ocr/1.txt")
    assert list(paired("gt", ["ocr"])) == ["1"]


def test_a_file_of_several_pages_is_several_pages(write):
    page = '<Page><TextBlock><TextLine><String CONTENT="{}"/></TextLine></TextBlock></Page>'.format
    sheet = '<div class="ocr_page"><span class="ocr_line">{}</span></div>'.format
    write({"book.xml": f"<alto><Layout>{page('one')}{page('two')}</Layout></alto>"})
    write(
        {"book.html": f"<html><body>{sheet('one')}{sheet('twa')}</body></html>", "gt/1.txt": "one", "gt/2.txt": "two"}
    )
    for gt in ("gt", "book.xml"):
        assert [page.characters.errors for page in compare(gt, "book.html").pages] == [0, 1]
