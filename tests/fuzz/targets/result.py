"""Saved results, which are merged and written in every form."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import ocrd_eval
from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.loading import read_result
from ocrd_eval.evaluation.saving import json_chunks
from ocrd_eval.report.terminal import summary

WORDS = ["regions", "word_confidences", "book", "9 9", "1 2 a", "|unit:codepoint"]
DERIVED = {
    "total",
    "measures",
    "comparisons",
    "leaderboard",
    "rate",
    "normalized_rate",
    "accuracy",
    "normalized_accuracy",
}
PAGES = {"gt": "ſo it\nwas", "a": "so it\nwas.", "b": "ſo"}


def seeds():
    with TemporaryDirectory() as name:
        paths = [Path(name, f"{system}.txt") for system in PAGES]
        for path, text in zip(paths, PAGES.values(), strict=True):
            path.write_text(text, encoding="utf-8")
        two, one = (saved(ocrd_eval.compare(*files, details=True)) for files in (paths, paths[:2]))
    yield two
    [system] = one["systems"]
    system["counts"] |= {"regions": {"2 9 heading": 1, "0 1 ": 1}, "word_confidences": {"900 0": 2, "400 1": 1}}
    yield one | {
        "view": {"lines": [["ſo it\n", "l1"], ["was", ""]], "pieces": [["", "ſ", "s", "o it\nwas", "", ".", ""]]}
    }


def saved(result):
    def without_derived(fields):
        return {name: value for name, value in fields.items() if name not in DERIVED}

    return json.loads("".join(json_chunks(result)), object_hook=without_derived)


def files(tree):
    return {"result.json": json.dumps(tree).encode()}


def use(folder):
    read_result(folder / "result.json")
    try:
        result = ocrd_eval.merge(folder / "result.json", html=folder / "report.html")
    except InputError:  # these refusals speak of systems and pages, not of files
        return
    summary(result)
    json.loads("".join(json_chunks(result)), parse_constant=int)  # no NaN
