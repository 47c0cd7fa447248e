"""Training a little text on a large model, in a time that does not grow with the model.

The kernel needs padded rows, and padding a whole model takes longer than a small job. So a chunk
trains a small model of its own, made of the rows that it can reach, which are then written back.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec._checks import is_finite
from fastvec._native import core
from fastvec._progress import Meter
from fastvec.training import tables
from fastvec.training.epoch import Chunk, DivergenceError, Totals
from fastvec.training.huffman import Tree
from fastvec.training.sampling import Distributions
from fastvec.training.tables import Table

type Rows = NDArray[np.integer[Any]]

_WORDS_A_GATHERED_ROW = 1.25  # Measured: about here, padding the whole model takes as long.
_WIDEST_WINDOW = 100  # The calling thread trains, so this bounds the wait for Ctrl-C.
_NODES_A_TOKEN = 2  # Paths share most of theirs.
_USES_A_NEGATIVE, _NEGATIVES_NOT_REUSED = 4, 256
_GOLDEN = 0x9E3779B97F4A7C15


def _sample_size(tokens: int, settings: Mapping[str, Any]) -> int:
    """How many negatives to gather: one a draw, or fewer where the kernel would reuse them."""
    draws: int = tokens * settings["negatives"]
    if not settings["reuse_negatives"]:
        return draws
    return min(draws, _NEGATIVES_NOT_REUSED + draws // _USES_A_NEGATIVE)


def is_worth_gathering(
    tokens: int, epochs: int, words: int, hs: bool, settings: Mapping[str, Any]
) -> bool:
    """Whether a job reaches few of a model's rows. 0 `tokens` means that they are not known."""
    rows = epochs * (tokens * (1 + _NODES_A_TOKEN * hs) + _sample_size(tokens, settings))
    return 0 < rows * _WORDS_A_GATHERED_ROW <= words and settings["window"] <= _WIDEST_WINDOW


@dataclass
class Gatherer:
    """Trains on one thread. Only the rows that it reaches are checked for NaN and infinity."""

    settings: Mapping[str, Any]  # The kernel's arguments that do not depend on the words.
    tables: Mapping[str, Table]  # Unpadded, by the names that users know.
    roles: Mapping[str, str | None]  # The name of each of the kernel's tables.
    distributions: Distributions
    tree: Tree | None
    input_scales: Table | None

    def run(self, chunks: Iterator[Chunk], totals: Totals, meter: Meter) -> Totals:
        for chunk in chunks:
            result = self._train(chunk)
            totals = totals.plus(result)
            meter.advance(result.tokens, totals.mean_loss)
        return totals

    def _negatives(self, chunk: Chunk) -> Rows:
        """A sample of the noise, for the kernel to draw from.

        A word's expected share of the sample, and so of the draws, is its share of the noise.
        """
        if not (count := _sample_size(chunk.end - chunk.begin, self.settings)):
            return np.empty(0, np.int64)
        offset = (chunk.seed + chunk.step_after * _GOLDEN) % 2**64 / 2**64
        return self.distributions.noise_sample(count, offset)

    def _train(self, chunk: Chunk) -> Totals:
        is_word = chunk.ids >= 0
        text, negatives = chunk.ids[is_word], self._negatives(chunk)
        if not len(text):
            return Totals(tokens=int(np.sum(chunk.ids[chunk.begin : chunk.end] != core.LINE_END)))
        # The text's words come first, since only they have input rows.
        words, places = np.unique(text, return_inverse=True)
        ids = chunk.ids.copy()
        ids[is_word] = places
        outputs, draws = _appended(words, negatives)
        paths, nodes = self.tree.part(words) if self.tree else (None, words[:0])
        size = max(len(outputs), len(nodes))

        reached: dict[str, Rows] = {"inputs": words, "nodes": nodes, "outputs": outputs}
        # One table in two roles takes the later one's rows, which include the other's.
        rows = {name: reached[role] for role in reached if (name := self.roles[role])}
        parts = {name: tables.padded_copy(self.tables[name], rows[name], size) for name in rows}
        scales, noise = self.input_scales, np.bincount(draws, minlength=size).astype(np.float64)
        arguments: dict[str, Any] = {
            **self.settings,
            **{role: parts[name] if name else None for role, name in self.roles.items()},
            "reuse_negatives": False,  # The sample's size has seen to that.
            "input_scales": None if scales is None else _filled(scales[words], size),
            "keep_up_to": _filled(self.distributions.keep_up_to[words], size),
            "noise": core.alias_table(noise) if len(draws) else None,
            "path_starts": _filled(paths.starts, size + 1, len(paths.steps)) if paths else None,
            "path_steps": paths.steps if paths else None,
        }
        totals = Totals(*core.Word2VecKernel(**arguments).train(*chunk._replace(ids=ids)))
        self._write_back(rows, parts, totals, chunk.begin_rate)
        return totals

    def _write_back(
        self, rows: Mapping[str, Rows], parts: Mapping[str, Table], totals: Totals, rate: float
    ) -> None:
        trained = {name: parts[name][: len(rows[name])] for name in rows}
        if not is_finite(*trained.values()):
            for name in rows:  # The fault may be older than this chunk.
                tables.require_finite(name, self.tables[name][rows[name]])
            raise DivergenceError(rate)
        totals.checked(rate)
        for name, values in trained.items():
            self.tables[name][rows[name]] = values[:, : self.settings["dimensions"]]


def _appended(words: Rows, others: Rows) -> tuple[Rows, Rows]:
    """`words` and then those of `others` that are new, and where each of `others` stands there.

    Both are sorted.
    """
    places = np.searchsorted(words, others)
    is_new = words.take(places, mode="clip") != others
    is_first = is_new.copy()
    is_first[1:] &= others[1:] != others[:-1]
    new_places = is_first.cumsum() + (len(words) - 1)
    return np.concatenate([words, others[is_first]]), np.where(is_new, new_places, places)


def _filled(values: NDArray[Any], size: int, rest: int = 0) -> NDArray[Any]:
    longer = np.full(size, rest, values.dtype)
    longer[: len(values)] = values
    return longer
