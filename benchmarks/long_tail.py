"""Make a very large corpus with a long tail, from a smaller real one.

    python -m benchmarks.long_tail a.txt b.txt --tokens 1e9 --output billion.txt

The text is repeated. Each time, a share of its tokens get a random suffix, as in `river_c`, whose
rank follows a power law. So distinct words and distinct pairs keep growing, as in real text. It is
for measuring time and memory, and says nothing about quality.
"""

import argparse
from itertools import cycle
from pathlib import Path

import numpy as np

_BLOCK_BYTES = 1 << 20
_MOST_LETTERS = 6
_FIRST_OF_LENGTH = 26 ** np.arange(_MOST_LETTERS)


def ends_of_tokens(text):
    is_space = text <= ord(" ")
    return np.flatnonzero(is_space[1:] & ~is_space[:-1]).astype(np.int32) + 1


def blocks_of(paths):
    """The text in blocks of whole lines, each with the places where its tokens end."""
    for path in paths:
        with path.open("rb") as file:
            while lines := file.readlines(_BLOCK_BYTES):
                text = np.frombuffer(b"".join(lines).rstrip() + b"\n", np.uint8)
                yield text, ends_of_tokens(text)


def suffixes(count, tail, random):
    """Suffixes laid end to end, and their lengths. Rank k or more has the chance k^(-1/tail)."""
    ranks = (1 - random.random(count)) ** -tail
    beyond = np.flatnonzero(ranks >= 26**_MOST_LETTERS)
    ranks[beyond] = random.integers(26**_MOST_LETTERS, size=len(beyond))
    digits = ranks.astype(np.int32)[:, None] // _FIRST_OF_LENGTH.astype(np.int32)
    letters = np.insert((digits % 26 + ord("a")).astype(np.uint8), 0, ord("_"), axis=1)
    is_written = np.insert(digits > 0, 0, True, axis=1)
    return letters[is_written], is_written.sum(axis=1)


def varied(text, token_ends, share, tail, random):
    places = token_ends[random.random(len(token_ends), np.float32) < share]
    letters, lengths = suffixes(len(places), tail, random)
    targets = np.repeat(places, lengths) + np.arange(len(letters))
    result = np.empty(len(text) + len(letters), np.uint8)
    is_text = np.ones(len(result), bool)
    is_text[targets] = False
    result[targets], result[is_text] = letters, text
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("text", nargs="+", type=Path, help="plain text, one sentence a line")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--tokens", type=float, default=1e9)
    parser.add_argument("--share", type=float, default=0.13, help="of tokens that get a suffix")
    parser.add_argument("--tail", type=float, default=3.5, help="higher gives more rare words")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    blocks = [block for block in blocks_of(options.text) if len(block[1])]
    if not blocks:
        parser.error("the text holds no words")
    random, left = np.random.default_rng(options.seed), int(options.tokens)
    with options.output.open("wb") as output:
        for text, token_ends in cycle(blocks):
            result = varied(text, token_ends, options.share, options.tail, random)
            if len(token_ends) >= left:  # Cut after varying, so a small file starts a large one.
                output.write(result[: ends_of_tokens(result)[left - 1]].tobytes() + b"\n")
                return
            output.write(result)
            left -= len(token_ends)


if __name__ == "__main__":
    main()
