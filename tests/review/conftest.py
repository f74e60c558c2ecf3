import re
import shutil
import subprocess
from urllib.parse import urlsplit

import pytest
import requests
from workspaces import GT

from ocrd_eval.document import Box, Reading, Word
from ocrd_eval.formats import read_page
from ocrd_eval.formats.page_file import PageFile
from ocrd_eval.workspace.mets import PAGE_TYPE, MetsFile, parse_mets
from ocrd_eval.workspace.mets_file import MetsDocument


def misread(line, doubtful):
    """Gives it words. With `doubtful`, the first is wrong, and has the right text as its alternative."""
    left, top, right, bottom = line.box
    step, line.words = (right - left) / len(line.text), []
    for number, token in enumerate(re.finditer(r"\S+", line.text)):
        box = Box(left + round(step * token.start()), top, left + round(step * token.end()), bottom)
        line.words.append(Word(f"{line.id}_{number}", token[0], box.points, 0.99))
    if doubtful:
        word = line.words[0]
        word.text, word.confidence, word.alternatives = word.text + "x", 0.3, [Reading(word.text, 0.2)]
    line.text = line.joined_parts()


@pytest.fixture
def workspace(sample):
    """The sample with a group OCR. Its second page is the worst, and has lost its last line."""
    mets = MetsDocument(sample / "mets.xml", parse_mets(sample / "mets.xml"))
    for (page_id, truth), doubtful in zip(mets.index.files(GT).items(), [[1], [1, 3, 4], []], strict=True):
        page = read_page(truth.path)
        for number, line in enumerate(page.lines):
            misread(line, number in doubtful)
        if len(doubtful) > 1:
            page.regions[-1].lines.pop()
        for region in page.regions:
            region.text = region.joined_parts()
        file = MetsFile(sample, "OCR", f"OCR_{page_id}", page_id, PAGE_TYPE, f"OCR/OCR_{page_id}.xml")
        PageFile.new(page).save(file.path, file.id)
        mets.add(file)
    (sample / "mets.xml").unlink()
    mets.save()
    return sample


class Review:
    """The real command, on a port of its own."""

    def __init__(self, *arguments):
        command = [shutil.which("ocrd-eval"), "review", "--no-browser", *map(str, arguments)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.address = re.search(r"http\S+", self.process.stdout.readline())[0]
        self.origin, self.token = self.address.split("/?token=")
        self.port = urlsplit(self.address).port
        self.session = requests.Session()
        self.session.trust_env = False

    def ask(self, path, json=None, headers=None, **query):
        method = "GET" if json is None else "POST"
        return self.session.request(
            method, self.origin + path, params={"token": self.token} | query, json=json, headers=headers
        )

    def save(self, page, points, state, before=None, **options):
        edit = {"book": "", "page": page, "points": points, "state": state, "before": before}
        return self.ask("/api/line", edit, **options)

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def review():
    started = []
    yield lambda *arguments: started.append(Review(*arguments)) or started[-1]
    for each in started:
        if each.process.returncode is None:
            each.kill()


@pytest.fixture
def tab(browser):
    """It must raise no error, and ask nothing of any other host."""
    context, problems = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.set_default_timeout(120_000)
    own = ("http://127.0.0.1:", "blob:", "data:", "file:")
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("dialog", problems.append)
    context.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
    yield context.new_page()
    context.close()
    assert not problems


@pytest.fixture(scope="session", autouse=True)
def patience():
    from playwright.sync_api import expect

    expect.set_options(timeout=120_000)
