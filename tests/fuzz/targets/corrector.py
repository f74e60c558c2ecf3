"""Corrector models. The seeds are cut down from the stored one, and the rankers' hashes are kept right."""

import io
import json
import re
import tarfile
import zipfile
from pathlib import Path

import numpy as np

from ocrd_eval.correction import load_corrector
from ocrd_eval.correction.findings import corrected
from ocrd_eval.files import digest

WORDS = ["words", "doubts", "\f", "\v", "-1", "0", "9", "999", "nan", "inf", "=", "Tree=", "\n\n", "e400"]
STORED = Path(__file__).parents[2] / "assets" / "stored-0.2.0.tar.xz"
TEXT = "11 CHRONICLE\n\nTbe rnodern kee-\nper , and thegarden qwxz"
KEYS, TREES = 6, 2  # that a seed keeps of each table and each ranker


def seeds():
    with tarfile.open(STORED) as stored, zipfile.ZipFile(stored.extractfile("corrector")) as archive:
        members = {name: shortened(name, archive.read(name)) for name in archive.namelist()}
    header = json.loads(members.pop("corrector.json"))
    noise, gaps, letters = header["stages"]
    for stage, detector in (
        (noise, None),
        (gaps, header["detector"]),
        (letters, None),
        (letters | {"plan": "words"}, None),
    ):
        names = {"", stage["name"], detector and detector["name"]}
        used = {name: content for name, content in members.items() if name.rpartition("/")[0] in names}
        own = header | {"stages": [stage], "detector": detector, "rival letters": {"b": "h"}, "usual changes": 9}
        yield json.loads(json.dumps({"header": own, "packed": False})) | {"members": used}


def shortened(name, content):
    if name.endswith((".keys", ".values")):
        entries = np.frombuffer(content, "<u8" if name.endswith(".keys") else "<i4")
        return entries[-KEYS:].tobytes()
    if not name.endswith("ranker.txt"):
        return content
    head, *trees = re.split(r"(?=Tree=)", content.decode())
    head = re.sub(r"tree_sizes=.*", f"tree_sizes={' '.join(str(len(tree)) for tree in trees[:TREES])}", head)
    head = re.sub(r"\[\S+\]", "none", head)
    return [line.split("=", 1) for line in f"{head}{''.join(trees[:TREES])}end of trees\n".split("\n")]


def files(tree):
    members = {
        name: "\n".join(map("=".join, content)).encode() if isinstance(content, list) else content
        for name, content in tree["members"].items()
    }

    def with_hash(entry):
        ranker = members.get(f"{entry.get('name')}/ranker.txt")
        return entry | {"ranker": digest(ranker)} if ranker and "ranker" in entry else entry

    members["corrector.json"] = json.dumps(json.loads(json.dumps(tree["header"]), object_hook=with_hash))
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED if tree["packed"] else None)
    return {"corrector": stream.getvalue()}


def use(folder):
    corrector = load_corrector(folder / "corrector")
    [findings] = corrector.review([[TEXT]], min_confidence=0.01)
    corrected(TEXT, findings).encode()
    assert all(0 <= finding.confidence <= 1 for finding in findings)
    if corrector.detector:
        list(corrector.review([[TEXT]], detect=True))
        assert corrector.implausibility(TEXT) < np.inf
