"""Helpers for the tests of processors and `run`."""

import json
import os
import shutil

from ocrd_eval.formats import read_page, read_text
from ocrd_eval.formats.proofread import Proofs, write_proofs
from ocrd_eval.workspace.mets import PAGE_TYPE, MetsFile, parse_mets, read_groups
from ocrd_eval.workspace.mets_file import MetsDocument, revision_of

GT = "OCR-D-GT-PAGE"


def texts(folder, group):
    return {page: read_text(file.path) for page, file in read_groups(folder / "mets.xml").files(group).items()}


def files_of(folder, group):
    return {page: file.path for page, file in read_groups(folder / "mets.xml").files(group).items()}


def versions(folder, group):
    """Changes whenever a page's file is written again."""
    return {page: (path.stat().st_ino, path.stat().st_mtime_ns) for page, path in files_of(folder, group).items()}


def rewritten(before, after):
    return [page for page in after if after[page] != before.get(page)]


def report(path):
    return json.loads(path.read_bytes())


def cer(path):
    return report(path)["systems"][0]["total"]["characters"]["rate"]


def snapshot(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_valid(folder):
    from ocrd import Resolver
    from ocrd_validators import WorkspaceValidator

    found = WorkspaceValidator.validate(Resolver(), str(folder / "mets.xml"), skip=["pixel_density"])
    assert found.errors + found.warnings == [], found.to_xml()


def replace_in(path, old, new):
    content = path.read_text(encoding="utf-8")
    assert old in content
    path.write_text(content.replace(old, new), encoding="utf-8")


def repeated(sample, folder, pages):
    """A workspace with the sample's pages again and again."""
    index = read_groups(sample / "mets.xml")
    shutil.copytree(sample / "OCR-D-IMG", folder / "OCR-D-IMG")
    os.mkdir(folder / GT)
    images, truths = (list(index.files(group).values()) for group in ("OCR-D-IMG", GT))
    mets = MetsDocument.new(folder / "mets.xml", "urn:example:repeated")
    for number in range(pages):
        page = f"P{number:03}"
        mets.add_page(page)
        mets.add(images[number % 3]._replace(id=f"IMG_{page}", page_id=page))
        mets.add(MetsFile(folder, GT, f"{GT}_{page}", page, PAGE_TYPE, f"{GT}/{page}.xml"))
        shutil.copy(truths[number % 3].path, folder / GT / f"{page}.xml")
    mets.save()
    return folder


def named(result, words):
    """The names, without their folders, in those of a run's notices whose titles have these words."""
    return sorted(os.path.basename(name) for notice in result.notices if words in notice.title for name in notice.names)


def proofread(folder, page_id, text):
    """Confirms the page's first line with this text."""
    ocr, mets = read_page(files_of(folder, "OCR")[page_id], words=True), folder / "mets.xml"
    file = MetsFile(folder, "PROOFREAD", f"PROOFREAD_{page_id}", page_id, PAGE_TYPE, f"PROOFREAD/{page_id}.xml")
    ocr.lines[0].text = text
    write_proofs(file.path, Proofs(ocr.lines[:1]), ocr, file.id)
    document = MetsDocument(mets, parse_mets(mets), revision_of(mets))
    document.add(file)
    document.save()
