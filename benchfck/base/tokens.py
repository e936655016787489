"""Token counts under OpenAI's `cl100k_base`, from the vocabulary that ships beside this file."""

import binascii
import gzip
import re
from collections import Counter
from functools import cache, lru_cache
from importlib import resources

import tiktoken

from benchfck.base.errors import CheckFailed
from benchfck.base.hashing import sha256

TOKENIZER = "cl100k_base"
_VOCABULARY_SHA256 = "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7"
_PIECES = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
    r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)
# No piece spans a line end that visible text follows, so the parts between them count separately.
_SAFE_CUT = re.compile(r"\n(?=\S)")
_UNSAFE_CUT = re.compile(r"\n\s")
_SHORT_PART = 400
# Digits form pieces of their own, of up to three, and each such piece is one token whatever its digits.
_ALL_ZEROS = str.maketrans("123456789", "0" * 9)


@cache
def tokenizer() -> tiktoken.Encoding:
    packed = resources.files(__package__).joinpath("vocabulary", f"{TOKENIZER}.tiktoken.gz").read_bytes()
    vocabulary = gzip.decompress(packed)
    if sha256(vocabulary) != _VOCABULARY_SHA256:
        raise CheckFailed(f"the {TOKENIZER} vocabulary is damaged; install benchfck again")
    fields = vocabulary.split()
    ranks = dict(zip(map(binascii.a2b_base64, fields[::2]), map(int, fields[1::2]), strict=True))
    return tiktoken.Encoding(TOKENIZER, pat_str=_PIECES, mergeable_ranks=ranks, special_tokens={})


def _count_directly(text: str) -> int:
    return len(tokenizer().encode_ordinary(text))


_count_long = lru_cache(maxsize=32)(_count_directly)
_count_short = lru_cache(maxsize=50_000)(_count_directly)


@lru_cache(maxsize=32)
def count_tokens(text: str) -> int:
    """The exact count. Rows recur within and between programs, so each is tokenized once."""
    if text.isascii():
        text = text.translate(_ALL_ZEROS)
    *lines, last = _SAFE_CUT.split(text) if _UNSAFE_CUT.search(text) else text.split("\n")
    if not last and lines:
        last = lines.pop() + "\n"
    return _count_long(last) + sum(
        times * (_count_long if len(line) > _SHORT_PART else _count_short)(line + "\n")
        for line, times in Counter(lines).items()
    )


def count_program_tokens(text: str) -> int:
    """With its line end, as a prompt or a file holds it."""
    return count_tokens(text + "\n")


def count_tokens_around(text: str, inner: str) -> int:
    """`count_tokens(text)`, made quick for many texts that hold the same long `inner` on its own lines."""
    start = text.find(inner[:_SHORT_PART])
    end = start + len(inner)
    if start > 0 and text.startswith(inner, start) and _SAFE_CUT.match(text, start - 1):
        cut = _SAFE_CUT.search(text, end)
        if cut:
            return sum(map(count_tokens, (text[:start], text[start : cut.end()], text[cut.end() :])))
    return count_tokens(text)
