import random

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from ocrd_eval.align import decode, differences, distance, edit_path, encode, graphemes, words
from ocrd_eval.align.clusters import _RUN
from ocrd_eval.align.tokens import _SPECIAL, _word_finder
from ocrd_eval.align.wildcards import resolve_wildcards
from ocrd_eval.errors import InputError

TRICKY = "au \n\r\u0364\u0301\u200d\u0600\u0d4e©क्षि한\u1100\u1161\u11a8🇩🇪👩\U0001f3fdกำ\ue000\U00040000中"
short = st.text("abc ", max_size=25)


def textbook_distance(gt, ocr, wildcard=None):
    row = list(range(len(ocr) + 1))
    for truth in gt:
        cost = truth != wildcard
        above, row = row, [row[0] + cost]
        for column, read in enumerate(ocr):
            row.append(min(above[column] + (cost and truth != read), above[column + 1] + cost, row[-1] + 1))
    return row[-1]


@settings(max_examples=400)
@given(st.text(TRICKY) | st.text())
def test_encoding_has_one_code_point_for_each_cluster(text):
    assert [decode(code) for code in encode(text)] == graphemes(text) == regex.findall(r"\X", text)


def test_shortcut_for_clusters_agrees_with_unicode():
    everything = "".join(map(chr, range(0x20000)))
    solitary = "".join(character for character in everything if not _RUN.match(character))
    assert not regex.search(r"[^\p{GCB=Other}\p{GCB=Control}\n]|\p{Extended_Pictographic}|\p{InCB=Consonant}", solitary)
    for prefix in regex.findall(r"\p{GCB=Prepend}", everything):
        assert len(encode(prefix + "a")) == 1


def test_shortcut_for_words_agrees_with_unicode():
    plain = [character for character in map(chr, range(0x10000)) if not _SPECIAL.search(f"a{character} ")]
    for frame in ("{}", "a{}a", "1{}1", "{}a", "a{}", ".{}."):
        text = " ".join(map(frame.format, plain))
        assert words(text) == _word_finder()(text)


@settings(max_examples=500)
@given(st.text("ab1 \n.,'\"-_\u0364\ue000א中\u202f", max_size=12))
def test_words_do_not_depend_on_the_shortcut(text):
    assert words(text) == _word_finder()(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't go, Sir — 3.5 miles!", ["Don't", "go", "Sir", "3.5", "miles"]),
        ("Men\ueadaen fuͤr\nHaus⸗\nthür", ["Men\ueadaen", "fuͤr", "Haus", "thür"]),
        ("a-b 1,000 a,b a_b ___ z.B.", ["a", "b", "1,000", "a", "b", "a_b", "z.B"]),
        ("中文。カタカナです", ["中", "文", "カタカナ", "で", "す"]),
        ("น้ำดี", ["น้", "ำ", "ดี"]),
        ("क्षत्रिय है।", ["क्षत्रिय", "है"]),
        ("צה\"ל וכו' مَرْحَبًا،", ['צה"ל', "וכו'", "مَرْحَبًا"]),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


@given(short, short)
def test_paths_are_shortest_and_lead_to_the_ocr(gt, ocr):
    path = edit_path(gt, ocr)
    assert len(path) == distance(gt, ocr) == textbook_distance(gt, ocr)
    rebuilt = gt
    for start, end, ocr_start, ocr_end in reversed(differences(path)):
        rebuilt = rebuilt[:start] + ocr[ocr_start:ocr_end] + rebuilt[end:]
    assert rebuilt == ocr


def test_banded_search_is_exact():
    chance = random.Random(1)
    gt = "".join(chance.choices("abcſ ", k=600))
    for ocr in (gt[200:] + gt[:200], gt[:50], gt.replace("ſ", "f"), ""):
        assert len(edit_path(gt, ocr)) == distance(gt, ocr) == textbook_distance(gt, ocr)


@settings(max_examples=400)
@given(st.text("abc~", max_size=20), st.text("abc~", max_size=20))
def test_wildcards_match_one_character_or_none(gt, ocr):
    resolved = resolve_wildcards(gt, ocr, "~")
    assert len(resolved.path) == textbook_distance(gt, ocr, "~")
    assert resolved.gt == gt.replace("~", "")
    assert resolved.path.apply(resolved.gt, resolved.ocr) == resolved.ocr


def test_long_texts_are_aligned_if_related_and_refused_if_not():
    chance = random.Random(2)
    gt, other = ("".join(chance.choices("abcdefghijklmnopqrstuvwxyz ", k=1_000_000)) for _ in range(2))
    assert len(edit_path(gt, gt[:1000] + gt[1003:900_000] + "X" + gt[900_001:])) == 4
    with pytest.raises(InputError, match="limit of 100,000,000,000"):
        edit_path(gt, other)
