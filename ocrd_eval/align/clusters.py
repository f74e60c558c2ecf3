"""Extended grapheme clusters, and their encoding as one code point each.

An encoded text can be sliced, counted and aligned as a plain string. Clusters of several code points borrow
theirs from planes 4 to 13, which Unicode leaves empty. The codes are valid within one process, and there only
until the next `job` starts.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from itertools import count
from threading import Lock

from ocrd_eval.errors import InputError

FIRST_CODE, LAST_CODE = 0x40000, 0xDFFFF
MOST_KEPT = 50_000  # clusters between jobs; a script has a few thousand, but noise makes new ones without end

# Characters that never join each other. Only runs of other characters need Unicode's rules.
_SOLITARY = (
    "\t\n -\xa8\xaa-\xad\xaf-\u02ff\u0370-\u0482\u048a-\u058f\u05d0-\u05f4\u061b\u061f-\u064a\u0660-\u066f"
    "\u0671-\u06d5\u1e00-\u1fff\u2010-\u203b\u2e00-\u2e7f\u3000-\u3029\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fff"
    "\ua720-\ua7ff\ue000-\uf8ff\ufb00-\ufb06\uff01-\uff5e"
)
_MAY_JOIN_NEXT = "\r\u0600-\u0605\u06dd\u070f\u0890\u0891\u08e2\u0d4e\U00011000-\U00011fff"

_codes: dict[str, str] = {}
_clusters: dict[str, str] = {}
_next_code = count(FIRST_CODE)
_caches: list[Callable[[], object]] = []
_jobs, _lock = 0, Lock()
_CODE = re.compile(f"[{chr(FIRST_CODE)}-{chr(LAST_CODE)}]")


def _complement(ranges: str) -> str:
    """The other code points as ranges, which `re` compiles faster than CJK and private use."""
    bounds = [(ord(first), ord(last or first)) for first, last in re.findall("(?s)(.)(?:-(.))?", ranges)]
    gaps = zip([-1, *(last for _, last in bounds)], [*(first for first, _ in bounds), 0x110000], strict=True)
    return "".join(f"{chr(below + 1)}-{chr(above - 1)}" for below, above in gaps if above - below > 1)


_OTHER = _complement(_SOLITARY)
_RUN = re.compile(f"([{_OTHER}](?:[{_OTHER}]|(?<=[{_MAY_JOIN_NEXT}]).)*)", re.DOTALL)


@cache
def _cluster_finder() -> Callable[[str], list[str]]:
    import regex

    return regex.compile(r"\X").findall


def on_forgetting(clear: Callable[[], object]) -> None:
    """Register a cache that holds encoded text."""
    _caches.append(clear)


@contextmanager
def job() -> Iterator[None]:
    """Around work that encodes text. A large table is emptied first, unless another job is using it."""
    global _jobs, _next_code
    with _lock:
        if not _jobs and len(_codes) > MOST_KEPT:
            for clear in (_codes.clear, _clusters.clear, _encode_run.cache_clear, *_caches):
                clear()
            _next_code = count(FIRST_CODE)
        _jobs += 1
    try:
        yield
    finally:
        with _lock:
            _jobs -= 1


def graphemes(text: str) -> list[str]:
    """The characters that a reader sees."""
    return _cluster_finder()(text) if _RUN.search(text) else list(text)


def encode(text: str) -> str:
    """The text with exactly one code point for each grapheme cluster."""
    pieces = _RUN.split(text)
    if len(pieces) == 1:
        return text
    for index in range(1, len(pieces), 2):
        before = pieces[index - 1]
        pieces[index - 1] = before[:-1]
        pieces[index] = _encode_run(before[-1:] + pieces[index])
    return "".join(pieces)


def decode(encoded: str) -> str:
    return _CODE.sub(lambda code: _clusters.get(code[0], code[0]), encoded)


@lru_cache(maxsize=1 << 16)
def _encode_run(run: str) -> str:
    return "".join([_code(cluster) for cluster in _cluster_finder()(run)])


def _code(cluster: str) -> str:
    if len(cluster) == 1 and not FIRST_CODE <= ord(cluster) <= LAST_CODE:
        return cluster
    if cluster not in _codes:
        number = next(_next_code)
        if number > LAST_CODE:
            raise InputError(f"The texts have more than {LAST_CODE - FIRST_CODE:,} different grapheme clusters.")
        _clusters[chr(number)] = cluster
        _codes.setdefault(cluster, chr(number))
    return _codes[cluster]


def unicode_version() -> str:
    """The version whose rules find clusters and words. `regex` does not name it, but shows which signs it knows."""
    import regex

    first_assigned_in = {"17.0": "\u20c1", "16.0": "\u1c89"}
    return next((version for version, sign in first_assigned_in.items() if regex.match(r"\P{Cn}", sign)), "15.1")
