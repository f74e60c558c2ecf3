import re
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrd_eval.errors import InputError
from ocrd_eval.formats import read_text
from ocrd_eval.normalization import load_profile, rules, shipped_profiles

# Letters that rules touch, marks that combine with their results, and all that can stand at a line's end.
TRICKY = "acetuvJAſꝛßİǰﬁﬅĳæǽẛⅣ.,'\"’„=¬-⸗—^~ \n\t\r\xa0\xad"
TRICKY += "\u200e\u200b\u0301\u0307\u0308\u0323\u0345\u0364\ue42c\uf535\ue8bf"


@pytest.fixture
def written(tmp_path):
    def write(content, name="mine.toml"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("default", "\ufeff a\u0308\t\u200f\xa0b \r\n\n\x0cſ\xad\u2028c\n", "ä b\nſ\xad\nc"),
        ("default", "a\u200e\u0308", "ä"),
        ("ocrd-level2", "\ueada\uf502 ﬁ\ue42c ꝛſ⸗ Ⅻ \ue8bf\uf161", "ſtch fia\u0364 ꝛſ- XII q;\u2e4e"),
        ("ocrd-level1", "\ueada\ue42c ꝛc. Maꝛc. ꜹ vñ", "stä etc. Marc. av vñ"),
        ("dinglehopper", "\ue72b o\u0364 \ue8bf == — ’⸗ ﬄ", "ü ö q& – – '- ﬄ"),
        ("calamari", "„a“  ‘b’…", ",,a'' 'b'..."),
        ("isri", " a\u0308  ^b~\n\n c", "a\u0308 b~\nc"),
        ("search", "Die Wa\ueba6er⸗\nmu\u0364hle, CAFÉ\nGrüße!", "die wassermuhle cafe grusse"),
        ("search-lines", "Eins,\nZwei", "eins\nzwei"),
        ("i-j+u-v+r-rotunda+long-s", "Jch vnd Vꝛſach", "Ich und Ursach"),
        ("quotes+dashes", "„a“ – ‚b‘ ,,c''", '"a" - \'b\' "c"'),
        ("diacritics", "é ą שָׁלוֹם कि", "e a שלום कि"),
        ("punctuation+case", "Ja , NEIN !\n...", "ja nein"),
        ("no-blanks", "中 文\n字", "中文\n字"),
        ("dehyphenate", "a wind-\nmill turns", "a windmill\nturns"),
        ("dehyphenate", "Do⸗\nnau¬\nschiff\nfährt", "Donauschiff\nfährt"),
        ("dehyphenate", "Nord-\nAmerika", "Nord-Amerika"),
        ("dehyphenate", "Haupt-\nwasser- und Gas", "Hauptwasser- und\nGas"),
        ("dehyphenate", "1914-\n18 a -\nb", "1914-\n18 a -\nb"),
    ],
)
def test_shipped_profiles(name, text, expected):
    assert load_profile(name).apply(text) == expected


@pytest.mark.parametrize("name", shipped_profiles())
@given(texts=st.lists(st.text(TRICKY, max_size=12) | st.text(max_size=5), max_size=6))
def test_shipped_profiles_are_idempotent(name, texts):
    apply = load_profile(name).apply
    for once in map(apply, [*texts, "".join(texts)]):
        assert apply(once) == once


def test_settings():
    assert (load_profile("isri").unit, load_profile("isri").wildcards) == ("codepoint", "~")
    combined = load_profile("poleval+case")
    assert (combined.name, combined.words, combined.unit) == ("poleval+case", "blanks", "grapheme")


def test_levels_follow_the_published_tables(shared):
    apply = load_profile("ocrd-level2").apply

    def rows(name):
        return [row.split("\t") for row in (shared / "data" / name).read_text(encoding="utf-8").splitlines()[2:]]

    for level3, level2, *_ in rows("ocrd-levels.tsv"):
        if level3 != "\ue8bf\u0301":  # the accent stays where it was typed, after the semicolon
            assert apply(level3) == unicodedata.normalize("NFC", level2)
    for code, _, _, spelling in rows("pua.tsv"):
        assert not spelling or apply(chr(int(code[2:], 16))) == apply(spelling)


def test_no_private_use_is_left_in_a_real_book(book):
    text = "\n".join(map(read_text, (book("aepidisp") / "OCR-D-GT-PAGE").iterdir()))
    assert re.search("[\ue000-\uf8ff]", text)
    assert not re.search("[\ue000-\uf8ff]", load_profile("ocrd-level2").apply(text))


def test_the_example_in_the_manual(written):
    manual = (Path(__file__).parents[2] / "docs" / "profiles.md").read_text(encoding="utf-8")
    content, before, after = re.search(r"```toml\n(.*?)```.*?turns\s+`(.*?)`\s+into\s+`(.*?)`", manual, re.S).groups()
    assert load_profile(written(content)).apply(before) == after


def test_files_extend_each_other_and_inherited_rules_run_once(written):
    written('unit = "codepoint"\n[[rule]]\nreplace = { a = "aa" }', "base.toml")
    one = written('extends = "base.toml"\n[[rule]]\npattern = "(?<x>b)"\nwith = \'\\g<x>!\'', "c++.toml")
    other = written('extends = ["base.toml"]\n[[rule]]\ncase = "upper"')
    profile = load_profile(f"{one}+{other}")
    assert (profile.apply("ab"), profile.unit) == ("AAB!", "codepoint")
    assert [rule.name for rule in profile.rules] == ["base-1", "c++-1", "mine-1"]
    assert profile.with_rules(profile.rules[:1]).apply(" ab") == "aab"


def test_replacements_take_the_longest_key_once(written):
    path = written('[[rule]]\nreplace = { a = "b", b = "a", ab = "x", "u\u0308" = "y", "]" = "\\\\1" }')
    assert load_profile(path).apply("ba ab ü]") == "ab x y\\1"


def test_the_hash_follows_the_rules_alone(written):
    first = load_profile(written('[[rule]]\nreplace = { a = "b", c = "d" }')).hash
    assert load_profile(written('# note\n[[rule]]\nname = "n"\nreplace = { c = "d", a = "b" }')).hash == first
    assert load_profile(written('[[rule]]\nreplace = { a = "c", c = "d" }')).hash != first
    assert load_profile("default").hash != load_profile("poleval").hash


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_profile_saved_on_windows(tmp_path, encoding):
    (tmp_path / "a.toml").write_bytes('[[rule]]\r\nreplace = { "ſ" = "s" }\r\n'.encode(encoding))
    assert load_profile(tmp_path / "a.toml").apply("ſ") == "s"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("format = 2\nfuture = 1", "format 2"),
        ("format = 'one'", "write format = 1"),
        ("form = NFC\n", "line 1"),
        ('form = "nfx"', "nfx.*form \\(NFC, NFD"),
        ("wildcard = 1", "unknown field `wildcard`.*wildcards"),
        ('extends = ["mine.toml"]', "extends itself"),
        ('extends = ["level2"]', "'level2' is no file.*ocrd-level2"),
        ("rule = [1]", r"got `int` - at `rule\[0\]`"),
        (
            '[[rule]]\ncase = "fold"\n[[rule]]\nname = "x"\npattern = "("\nwith = ""',
            r"rule 2 \(x\).*not a valid pattern",
        ),
        ("[[rule]]\npattern = 'a'\nwith = '\\2'", "rule 1.*not a valid replacement"),
        ("[[rule]]\npattern = 'a'", "rule 1.*missing required field `with`"),
        ("[[rule]]\npattern = '(a{5000}){5000}'\nwith = ''", "rule 1.*counts"),
        ("[[rule]]\nreplace = { a = 1 }", "rule 1.*Expected `str`, got `int` - at `replace"),
        ('[[rule]]\nreplace = { "ü" = "a", "u\u0308" = "b" }', "rule 1.*two different"),
        ("[[rule]]\nreplace = { a = 'b' }\ncase = 'fold'", "rule 1.*exactly one"),
        ("[[rule]]\nreplace = { a = 'b' }\nafter = '['", "rule 1.*not a valid pattern"),
    ],
)
def test_a_broken_profile_is_refused_by_file_and_rule(written, content, message):
    with pytest.raises(InputError, match=f"mine.toml.*{message}"):
        load_profile(written(content))


@pytest.mark.parametrize(
    ("rule", "message"),
    [("replace = { a = 'aa' }\nrepeat = true", "never stops"), ("pattern = '(a|aa)+$'\nwith = ''", "simplify")],
)
def test_a_rule_that_runs_away_is_stopped(written, monkeypatch, rule, message):
    monkeypatch.setattr(rules, "MAX_SECONDS", 0.05)
    with pytest.raises(InputError, match=f"mine.toml, rule 1.*{message}"):
        load_profile(written(f"[[rule]]\n{rule}")).apply("a" * 60 + "b")


def test_profiles_that_use_each_other_twice_over_are_refused(tmp_path):
    (tmp_path / "p0.toml").touch()
    for depth in range(1, 20):
        (tmp_path / f"p{depth}.toml").write_text(f'[[rule]]\nuse = "p{depth - 1}"\n' * 3)
    with pytest.raises(InputError, match=r"p19\.toml.*more than 500 profiles"):
        load_profile(tmp_path / "p19.toml")
