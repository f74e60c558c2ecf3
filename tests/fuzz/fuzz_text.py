"""Fuzzes the readers of profiles, TSV and markup: nothing but InputError may come out.

pip install atheris
python tests/fuzz/fuzz_text.py profile|tsv|markup -max_total_time=600
"""

import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["ocrd_eval", "regex"]):
    from ocrd_eval.errors import InputError
    from ocrd_eval.formats import markup, tsv
    from ocrd_eval.normalize import load_profile, loading, rules
    from ocrd_eval.normalize.files import normalize_file

CASES = Path(__file__).parents[1] / "assets" / "cases"


def profile(path):
    rules.MAX_SECONDS = 1
    loaded = load_profile(path)
    (loaded.hash + loaded.apply("Waſ⸗\nſer, a\u0364 ﬁ 12")).encode()


def document(path):
    for reader in (markup.PageReader, markup.AltoReader):
        reader.from_bytes(path.read_bytes(), words=False, layout=False)
    normalize_file(path, path, load_profile("search"))


def main():
    target = {"profile": profile, "tsv": tsv.read_table, "markup": document}[sys.argv[1]]
    with tempfile.TemporaryDirectory() as folder:
        corpus, path = Path(folder, "corpus"), Path(folder, "input.xml")
        corpus.mkdir()
        (corpus / "rows").write_text("1\ta\\nb\n2\t\\\\ż\n", encoding="utf-8")
        seeds = {profile: loading.SHIPPED.iterdir(), tsv.read_table: [], document: CASES.glob("*/*.[xh]*")}[target]
        for number, seed in enumerate(seeds):
            shutil.copyfile(seed, corpus / str(number))

        def attempt(content):
            path.write_bytes(content)
            with suppress(InputError):
                target(path)

        atheris.Setup([sys.argv[0], str(corpus), "-max_len=2500", "-timeout=20", *sys.argv[2:]], attempt)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
