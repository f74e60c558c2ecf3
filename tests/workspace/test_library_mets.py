"""METS as libraries publish it: images by URL in several sizes, MODS, a logical structure and older full text."""

import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from lxml import etree
from workspaces import assert_valid, files_of, report, texts

from ocrd_eval.workspace.mets import METS, read_groups

PAGES = ["steady", "busy", "cut", "gone", "stalled", "garbled"]
IMPATIENT = {"OCRD_DOWNLOAD_TIMEOUT": "1", "OCRD_DOWNLOAD_RETRIES": "1"}


@pytest.fixture
def server(scans):
    image = (scans / "2.png").read_bytes()
    requests, over = Counter(), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests[self.path] += 1
            if "gone" in self.path or ("busy" in self.path and requests[self.path] == 1):
                return self.send_error(404 if "gone" in self.path else 503)
            self.send_response(200)
            self.send_header("Content-Length", str(len(image)))
            self.end_headers()
            self.wfile.write(image[:1000])
            if "garbled" in self.path:
                self.wfile.write(bytes(len(image) - 1000))
            elif not over.wait(60 * ("stalled" in self.path)) and ("cut" not in self.path or requests[self.path] > 1):
                self.wfile.write(image[1000:])
            return None

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever).start()
        yield f"http://127.0.0.1:{http.server_port}", requests
        over.set()
        http.shutdown()


def write_mets(folder, url, pages):
    groups = {"THUMBS": "image/png", "DEFAULT": "image/png", "MAX": "image/png", "FULLTEXT": "text/xml"}
    files = "".join(
        f'<fileGrp USE="{group}">'
        + "".join(
            f'<file ID="F_{page}_{group}" MIMETYPE="{mimetype}">'
            f'<FLocat LOCTYPE="URL" x:href="{url}/{group}/{page}%20%C3%BC"/></file>'
            for page in pages
        )
        + "</fileGrp>"
        for group, mimetype in groups.items()
    )
    divs = "".join(
        f'<div TYPE="page" ID="{page}" ORDER="{order}" ORDERLABEL="[{order}]">'
        + "".join(f'<fptr FILEID="F_{page}_{group}"/>' for group in groups)
        + "</div>"
        for order, page in enumerate(pages, 1)
    )
    folder.mkdir()
    (folder / "mets.xml").write_text(
        f"""<mets xmlns="http://www.loc.gov/METS/" xmlns:x="http://www.w3.org/1999/xlink">
        <dmdSec ID="DMD"><mdWrap MDTYPE="MODS"><xmlData><mods xmlns="http://www.loc.gov/mods/v3">
          <identifier type="purl">urn:example:1</identifier><titleInfo><title>Über  Leuchtthürme</title></titleInfo>
        </mods></xmlData></mdWrap></dmdSec>
        <fileSec>{files}</fileSec>
        <structMap TYPE="LOGICAL"><div ID="LOG" DMDID="DMD" TYPE="monograph" LABEL="Über"/></structMap>
        <structMap TYPE="PHYSICAL"><div ID="ALL" TYPE="physSequence">{divs}</div></structMap>
        <structLink><smLink x:from="LOG" x:to="ALL"/></structLink></mets>""",
        encoding="utf-8",
    )
    return folder


def descriptive_parts(path):
    root = etree.parse(path, etree.XMLParser(remove_blank_text=True)).getroot()
    parts = (f"{METS}dmdSec", f"{METS}structMap[@TYPE='LOGICAL']", f"{METS}structLink")
    return [etree.tostring(root.find(part), method="c14n", exclusive=True) for part in parts]


def test_run_fetches_the_best_images_once_and_names_what_it_cannot_get(server, tmp_path, out, run, monkeypatch):
    url, requests = server
    source = write_mets(tmp_path / "Bänd 1", url, PAGES)
    for name, value in IMPATIENT.items():
        monkeypatch.setenv(name, value)
    for _ in range(2):
        failed = run(source, ok=False).failed
    assert f"{url}/MAX/gone%20%C3%BC answered 404" in failed["gone"]
    assert f"{url}/MAX/garbled" in failed["garbled"]
    assert [page["id"] for page in report(out / "report.json")["failed"]] == PAGES[3:]
    assert {path.split("/")[1] for path in requests} == {"MAX"}
    assert [requests[f"/MAX/{page}%20%C3%BC"] for page in PAGES[:3]] == [1, 2, 2]
    assert list(texts(out, "FULLTEXT")) == PAGES[:3]
    assert len(list((out / "MAX").iterdir())) == 3
    assert descriptive_parts(out / "mets.xml") == descriptive_parts(source / "mets.xml")
    assert [path.name for path in source.iterdir()] == ["mets.xml"]
    assert len(files_of(out, "SOURCE-FULLTEXT")) == len(PAGES)


def test_a_processor_downloads_unless_forbidden(server, tmp_path, call):
    url, requests = server
    source = write_mets(tmp_path / "remote", url, PAGES[:1])
    command = ["ocrd-eval-recognize", "-I", "DEFAULT", "-O", "OCR", "-P", "model", "eng"]
    assert "OCRD_DOWNLOAD_INPUT" in call(*command, cwd=source, env={"OCRD_DOWNLOAD_INPUT": "false"}, ok=False).stderr
    assert not requests
    call(*command, cwd=source)
    assert read_groups(source / "mets.xml").files("DEFAULT")["steady"].filename.startswith("DEFAULT/")
    assert_valid(source)
