import json
from xml.sax.saxutils import escape

import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes files, given by name and text, into an empty working folder."""
    monkeypatch.chdir(tmp_path)

    def write_files(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    return write_files


@pytest.fixture
def as_json(call):
    """Runs an ocrd-eval command and gives its JSON."""
    return lambda *arguments, ok=True: json.loads(call("ocrd-eval", *arguments, "--json", "-", ok=ok).stdout)


@pytest.fixture(scope="session")
def page_xml():
    """PAGE with a region for each line. A line is (text, box) and may add a region type and word confidences."""

    def element(tag, name, box, text, inner="", attributes="", conf=""):
        left, top, right, bottom = box
        coords = f'<Coords points="{left},{top} {right},{top} {right},{bottom} {left},{bottom}"/>'
        equiv = f"<TextEquiv{conf}><Unicode>{escape(text)}</Unicode></TextEquiv>"
        return f'<{tag} id="{name}"{attributes}>{coords}{inner}{equiv}</{tag}>'

    def region(number, text, box, kind="paragraph", confidences=()):
        width = (box[2] - box[0]) // len(text.split())
        words = "".join(
            element("Word", f"w{number}_{at}", (left, box[1], left + width, box[3]), word, conf=f' conf="{conf}"')
            for at, (word, conf) in enumerate(zip(text.split(), confidences, strict=False))
            for left in [box[0] + at * width]
        )
        line = element("TextLine", f"l{number}", box, text, words)
        return element("TextRegion", f"r{number}", box, text, line, f' type="{kind}"')

    def build(*lines, size=1000, language="German"):
        regions = "".join(region(number, *line) for number, line in enumerate(lines))
        return (
            '<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">'
            f'<Page imageFilename="scan.png" imageWidth="{size}" imageHeight="{size}" primaryLanguage="{language}">'
            f"{regions}</Page></PcGts>"
        )

    return build
