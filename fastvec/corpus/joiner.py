"""Joining phrases, in token lists and from files to a file."""

import dataclasses
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from typing import IO

import numpy as np
from numpy.typing import NDArray

from fastvec._native import core
from fastvec._parallel import file_threads, map_in_order
from fastvec.corpus.pair_scores import Scores
from fastvec.corpus.text_files import TextFiles
from fastvec.corpus.words import lookup_table

# How far back from the end of a block to look for a place to cut a long line.
_TOKENS_TRIED = 64


class Joiner:
    """Joins the readings in `scores`, greedily from the left and never across a line end."""

    def __init__(self, scores: Scores, delimiter: str, connectors: frozenset[str]) -> None:
        self.scores = scores
        self._delimiter = delimiter
        self._connectors = connectors
        self._native = core.PairJoiner(scores, connectors, delimiter)
        self.join = self._native.join

    def analyze(self, tokens: list[str]) -> Iterator[tuple[str, float | None]]:
        """Each token of the result, with its score if it is a phrase."""
        for group in self._native.group(tokens, tuple):
            if isinstance(group, str):
                yield group, None
            else:
                yield self._delimiter.join(group), self.scores[group]

    def join_files(
        self, files: TextFiles, output: IO[bytes], workers: int | None, *, indents: bool = False
    ) -> None:
        """Write a line of UTF-8 for each line read. With `indents`, it starts with a space."""
        if any(map(str.isspace, self._delimiter)):
            raise ValueError(
                f"in a file, the delimiter {self._delimiter!r} would split each phrase again;"
                " use one without whitespace"
            )
        words = lookup_table(self._native.word_ids)
        delimiter = self._delimiter.encode("utf8", "surrogateescape")

        def join_block(block: tuple[bytes, bool]) -> NDArray[np.uint8]:
            text, is_line_begun = block
            if b"\r" in text:
                text = text.replace(b"\r\n", b"\n")
            joined, distinct = self._native.join_text(
                text, words, delimiter, indents=indents, is_line_begun=is_line_begun
            )
            files.decode(distinct.words()[0].tobytes())
            return joined

        blocks = chain.from_iterable(
            self._separate_blocks(dataclasses.replace(files, files=(file,))) for file in files.files
        )
        results = map_in_order(join_block, blocks, file_threads(workers))
        with closing(results):
            for joined in results:
                output.write(joined.data)

    def _separate_blocks(self, file: TextFiles) -> Iterator[tuple[bytes, bool]]:
        """One file in blocks that no phrase crosses, and whether each continues a line."""
        held: list[bytes] = []
        is_line_begun = False
        for block in file.blocks():
            # The very last line end stays held, since the reader may have added it.
            line_start = 1 + max(block.rfind(b"\n", 0, -1), block.rfind(b"\r", 0, -2))
            if cut := line_start or self._gap_between_phrases(block):
                yield b"".join([*held, memoryview(block)[:cut]]), is_line_begun
                held, is_line_begun = [], not line_start
            held.append(block[cut:])
        rest = b"".join(held).removesuffix(b"\n")
        yield rest + b"\n" if rest and rest[-1] not in b"\r\n" else rest, is_line_begun

    def _gap_between_phrases(self, block: bytes) -> int:
        """A place near the end of a block, between two words that cannot join; or 0."""
        end, following = len(block), ""
        for _ in range(_TOKENS_TRIED):
            start = block.rfind(b" ", 0, max(end - 1, 0)) + 1
            tokens = block[start:end].decode("utf8", "surrogateescape").split()
            if tokens and following:
                pair = tokens[-1], following
                if pair not in self.scores and self._connectors.isdisjoint(pair):
                    return end
            end, following = start, tokens[0] if tokens else ""
        return 0
