"""Any chunking of any bytes tokenises like `str.split`, and any token survives the packer."""

import io
import random
import re
import sys
from collections import Counter
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastvec._native import core
from fastvec.corpus import text_files
from fastvec.corpus.normaliser import normal_words
from fastvec.corpus.sources import TokenLists
from fastvec.corpus.text_files import TextFiles

SPACES = [chr(code) for code in range(sys.maxunicode + 1) if chr(code).isspace()]
NEAR_MISSES = [b"\xc2", b"\xe2\x80", b"\xe3", b"\x80", b"\xa0", b"\x85", b"\xe2\x80\x8b", b"\x1b"]
WORDS = [b"a", b"B", b"\0", b",", b"_", b"seven77", b"eight888", b"x" * 17, "É\u0301".encode()]
PIECES = [*map(str.encode, SPACES), *NEAR_MISSES, *WORDS * 4, b"\xef\xbb\xbf", b"\r\n"]


def expected(lines, normalize):
    if normalize:
        lines = [[word for token in line for word in normalised(token)] for line in lines]
    counts = Counter(token for line in lines for token in line)
    return list(filter(None, lines)), list(counts.items())


def normalised(token):
    is_text = isinstance(token, str) and not token.startswith(core.LITERAL_MARK)
    return normal_words(token) if is_text else [token]


def check_bytes(read_back, content, block_bytes, workers=1, normalize=False):
    text = content.decode("utf8", "surrogateescape").removeprefix("\ufeff")
    lines = [line.split() for line in re.split("[\r\n]", text)]
    source = TextFiles((io.BytesIO(content),), "utf8", "surrogateescape", normalize=normalize)
    with mock.patch.object(text_files, "BLOCK_BYTES", block_bytes):
        assert read_back(source, workers) == expected(lines, normalize)


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=12)), st.integers(1, 40))
def test_any_chunking_of_any_bytes(read_back, pieces, block_bytes):
    check_bytes(read_back, b"".join(pieces), block_bytes)


def test_only_pythons_whitespace_splits(read_back):
    characters = (chr(code) for code in range(0x10100) if not 0xD800 <= code < 0xE000)
    check_bytes(read_back, "a".join(characters).encode(), 4099)


def test_fuzzed_text(read_back, fuzz_rounds):
    chance = random.Random(0)
    for _ in fuzz_rounds:
        pieces = [
            chance.choice(PIECES) if chance.random() < 0.9 else chance.randbytes(3)
            for _ in range(chance.choice([2, 30, 400]))
        ]
        block_bytes, workers = chance.choice([1, 7, 64, 999]), chance.randint(1, 3)
        block_bytes += len(pieces) // 20
        check_bytes(read_back, b"".join(pieces), block_bytes, workers, chance.random() < 0.3)


def random_token(chance):
    raw = b"".join(chance.choices(PIECES, k=chance.randrange(4)))
    match chance.randrange(8):
        case 0:
            return chance.choice([-1, 1]) * 2 ** chance.randrange(70) - chance.randrange(2)
        case 1:
            return raw
        case 2:
            return (random_token(chance), chance.randrange(3) + 0.5)
        case _:
            return raw.decode("utf8", "surrogateescape")


def test_fuzzed_token_lists(read_back, fuzz_rounds):
    chance = random.Random(0)
    for _ in fuzz_rounds:
        lengths = chance.choices([0, 1, 9, 140], k=chance.randrange(4))
        lines = [[random_token(chance) for _ in range(length)] for length in lengths]
        normalize = chance.random() < 0.3
        assert read_back(TokenLists(lines, normalize=normalize)) == expected(lines, normalize)


def test_tokens_of_every_length_and_width_stay_apart(read_back):
    """Each differs from the others of its length in one character, at any place."""
    line = [
        "a" * place + odd + "a" * (length - place)
        for length in range(26)
        for place in range(length + 1)
        for odd in "b\0\x7f\x80\xff\u07ff\u0800\ud7ff\ue000\uffff\U00010000\U0010ffff"
    ]
    sizes = list(map(sys.getsizeof, line))
    assert read_back(TokenLists([line, tuple(line)]))[1] == [(key, 2) for key in line]
    assert list(map(sys.getsizeof, line)) == sizes  # No UTF-8 copy was left on them.


def test_integers_of_every_length(read_back):
    line = [
        sign * (10**power - less) for power in range(1, 19) for less in (0, 1) for sign in (1, -1)
    ]
    line += [2**63 - 1, -(2**63)]
    counts = read_back(TokenLists([line, list(np.array(line)), [np.uint64(2**63)]]))[1]
    assert counts == [*((key, 2) for key in line), (2**63, 1)]


def test_a_list_may_be_refilled_or_emptied_while_it_is_read(read_back):
    class Emptying(int):
        def __int__(self):
            line.clear()
            return 7

    def refilled():
        for word in "abc":
            line[:] = [word, Emptying(), *map(str, range(99))]
            yield line

    line = []
    assert read_back(TokenLists(refilled()))[0] == [["a", 7], ["b", 7], ["c", 7]]


def test_keys_that_look_alike_stay_apart(read_back):
    line = ["1", 1, b"1", (1,), "\x1f1", "", "é", "\udcc3\udca9", "\ud800", "a b", 1.5]
    assert read_back(TokenLists([line]))[1] == [(key, 1) for key in line]


def test_equal_keys_are_one_word(read_back):
    line = [1, np.int8(1), 1.0, True, "a", np.str_("a")]
    assert read_back(TokenLists([line]))[1] == [(1, 4), ("a", 2)]


@pytest.mark.parametrize(
    "call",
    [
        lambda: core.renumber(np.int32([2]), np.int32([0, 1])),
        lambda: core.WordTable().encode_words(np.uint8([1]), np.int64([0, 2]), add=True),
        lambda: core.WordTable().words(first=1),
        lambda: core.spell_ids(np.int32([1]), bytearray(b"a"), np.int64([0, 1])),
        lambda: core.spell_ids(np.int32([0]), bytearray(b"a"), np.int64([0, 2])),
    ],
)
def test_native_code_checks_its_indexes(call):
    with pytest.raises(IndexError):
        call()
