import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from workspaces import GT, replace_in

from ocrd_eval.errors import InputError
from ocrd_eval.workspace.mets import PAGE_TYPE, MetsFile, locate, parse_mets, read_groups, safe_id
from ocrd_eval.workspace.mets_file import MetsDocument, revision_of


def opened(path):
    return MetsDocument(path, parse_mets(path), revision_of(path))


def page_file(folder, group, file_id):
    return MetsFile(folder, group, file_id, "PHYS_0001", PAGE_TYPE, f"{group}/{file_id}.xml")


def test_two_writers_keep_each_others_changes(sample):
    one, other = opened(sample / "mets.xml"), opened(sample / "mets.xml")
    one.add(page_file(sample, "A", "A_1"))
    one.remove([f"{GT}_0002"])
    one.add_agent(name="first", _type="OTHER", role="OTHER")
    other.add(page_file(sample, "B", "B_1"))
    one.save()
    other.save()
    index = read_groups(sample / "mets.xml")
    assert [index.files(group)["PHYS_0001"].id for group in "AB"] == ["A_1", "B_1"]
    assert list(index.files(GT)) == ["PHYS_0001", "PHYS_0003"]
    assert (sample / "mets.xml").read_text().count(">first<") == 1


def test_two_files_that_claim_a_page_are_refused(sample):
    mets = opened(sample / "mets.xml")
    mets.add(page_file(sample, GT, "second"))
    with pytest.raises(InputError, match="second both claim page PHYS_0001"):
        mets.index.files(GT)


def test_pages_follow_their_order_attribute(sample):
    replace_in(sample / "mets.xml", 'ORDER="1"', 'ORDER="10"')
    assert read_groups(sample / "mets.xml").page_ids == ["PHYS_0002", "PHYS_0003", "PHYS_0001"]


def test_a_wrong_group_is_answered_with_the_right_ones(sample):
    with pytest.raises(InputError, match=f"no file group GT; it has OCR-D-IMG, {GT}"):
        read_groups(sample / "mets.xml").files("GT")


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("img/a b.tif", ("img/a b.tif", "")),
        ("file:///scans/a%20b.tif", ("/scans/a b.tif", "")),
        ("file:/scans/a.tif", ("/scans/a.tif", "")),
        ("https://example.org/a.tif", ("", "https://example.org/a.tif")),
    ],
)
def test_local_paths_written_as_urls(url, expected):
    assert locate("", url) == expected


@given(st.text(max_size=8))
def test_any_name_gives_a_valid_id_that_is_no_path(name):
    schema = etree.XMLSchema(
        etree.XML('<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="id" type="ID"/></schema>')
    )
    element = etree.Element("id")
    element.text = safe_id(name)
    assert schema.validate(element)
    assert "/" not in element.text


def test_a_new_mets_has_one_physical_map(tmp_path):
    mets = MetsDocument.new(tmp_path / "mets.xml", "urn:example")
    mets.add_page("P1")
    mets.save()
    assert (tmp_path / "mets.xml").read_text().count('TYPE="PHYSICAL"') == 1


def test_a_pointer_goes_before_the_parts_of_its_page(sample):
    mets = opened(sample / "mets.xml")
    page = mets.root.find(".//{*}div[@ID='PHYS_0001']")
    page.extend(page.makeelement(page.tag, TYPE="column") for _ in range(2))
    mets.add(page_file(sample, "A", "A_1"))
    assert [child.get("FILEID") for child in page][-3:] == ["A_1", None, None]
