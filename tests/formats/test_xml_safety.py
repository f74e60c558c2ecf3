import resource

import pytest
from formats.markup_samples import XHTML, one_line

from ocrd_eval.errors import InputError
from ocrd_eval.formats import plain, read_text, xml


def with_doctype(doctype):
    return one_line("HERE", prolog=doctype).replace("HERE", "&e;") + " " * 9000


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE PcGts [<!ENTITY e SYSTEM "{folder}/secret.txt">]>',
        '<!DOCTYPE PcGts SYSTEM "{folder}/secret.dtd">',
        '<!DOCTYPE PcGts [<!ENTITY % p SYSTEM "{folder}/secret.dtd"> %p;]>',
    ],
)
@pytest.mark.parametrize("name", ["a.xml", "a.hocr"])
def test_no_external_entity_is_loaded(tmp_path, doctype, name):
    (tmp_path / "secret.txt").write_text("hidden")
    (tmp_path / "secret.dtd").write_text('<!ENTITY e "hidden">')
    doctype = doctype.format(folder=tmp_path.as_uri())
    hocr = XHTML.replace("<html", doctype.replace("PcGts", "html") + "<html").replace("und/oder", "&e;")
    (tmp_path / name).write_text(hocr if name == "a.hocr" else with_doctype(doctype), encoding="utf-8")
    with pytest.raises(InputError, match=name) as refusal:
        read_text(tmp_path / name)
    assert "hidden" not in str(refusal.value)


def test_internal_entities_are_text(tmp_path):
    (tmp_path / "a.xml").write_text(with_doctype('<!DOCTYPE PcGts [<!ENTITY e "et">]>'))
    assert read_text(tmp_path / "a.xml") == "et"


def oversized(file):
    file.truncate(plain.MAX_BYTES + 1)


def crowded(file):
    file.write(b"<PcGts>" + b"<a/>" * xml.MAX_TAGS + b"</PcGts>")


def allowed_but_large(file):
    file.write(b"<PcGts>" + b"<a/>" * (xml.MAX_TAGS // 2) + b"</PcGts>" + b" " * 9_000_000)


def expanding(file):
    entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 11))
    file.write(with_doctype(f'<!DOCTYPE PcGts [<!ENTITY e0 "text">{entities}<!ENTITY e "&e10;">]>').encode())


def deep(file):
    file.write(
        one_line("a").replace("<TextRegion", "<TableRegion>" * 9999 + "</TableRegion>" * 9999 + "<TextRegion").encode()
    )


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (oversized, "100 MB"),
        (crowded, "tags"),
        (allowed_but_large, "does not fit in memory"),
        (expanding, "amplification"),
        (deep, "depth"),
    ],
)
def test_limits_hold_under_a_memory_cap(call, tmp_path, write, message):
    with open(tmp_path / "a.xml", "wb") as file:
        write(file)
    cap = 150_000_000
    done = call(
        "ocrd-eval", "text", file.name, ok=False, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    )
    assert "a.xml" in done.stderr and message in done.stderr
