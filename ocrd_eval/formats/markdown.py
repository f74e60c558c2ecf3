"""Reading Markdown, as vision-language models write it. It goes by way of HTML, which it may hold anyway."""

import re
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ocrd_eval.document import Page
from ocrd_eval.formats import html, plain

# Each line must look like YAML, or a page that starts with a rule would lose its text up to the next one.
_FRONT_MATTER = re.compile(
    r"\A\s*---[ \t]*\n[\w-]+:.*\n(?:(?=\w[\w -]*:|[ \t#\n-]).*\n)*?(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
)
_FOOTNOTE = re.compile(r"^\[\^([^\]\s]{1,20})\]:|\[\^([^\]\s]{1,20})\]", re.MULTILINE)
_EMPTY_HEAD = re.compile(r"<thead>\n<tr>\n(?:<th[^>]*></th>\n)+</tr>\n</thead>")  # a pipe table must have a head
_PAGE_NUMBER = re.compile(r"^ *-(?= \w{1,6} - *$)", re.MULTILINE)  # - 12 - is printed so, and is no item of a list
_MODELS_TAG = re.compile(r"<([a-z]{1,20}_[a-z_]{1,20})>([^<>]*)</\1>")  # as in page_number; CommonMark's have no _
_DEEPEST_FENCE = 3  # a model in a loop may open one fence after another


def to_pages(text: str, path: Path | str, words: bool) -> list[Page]:
    return html.to_pages(_rendered("\n".join(plain.split_lines(text)), path), path, words, keep_line_ends=True)


@cache
def _parser() -> MarkdownIt:
    """Indented lines are centred text and not code, and a line like `[1]: note` is text and not a link's target."""
    return (
        MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"]).disable(["code", "reference"])
    )


def _rendered(text: str, path: Path | str, depth: int = 0) -> str:
    parser = _parser()
    text = _MODELS_TAG.sub(r"\2", _FOOTNOTE.sub(r"\1\2", _FRONT_MATTER.sub("", text)))
    tokens = parser.parse(_PAGE_NUMBER.sub("&#45;", text))
    for token in tokens:
        if token.type == "list_item_open" and token.info:
            token.attrSet("data-marker", token.info + token.markup)
        elif token.type == "table_open":
            token.attrSet("data-pipes", "")
        elif token.type == "fence" and depth < _DEEPEST_FENCE and _wraps_the_answer(token, alone=len(tokens) == 1):
            plain.refuse_json(token.content, path)
            token.type, token.content = "html_block", _rendered(token.content, path, depth + 1)
    return _EMPTY_HEAD.sub("", parser.renderer.render(tokens, parser.options, {}))


def _wraps_the_answer(fence: Token, alone: bool) -> bool:
    language = fence.info.strip().lower()
    return language in ("markdown", "md", "html") or alone and language in ("", "json", "text", "plaintext")
