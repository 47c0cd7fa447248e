"""The tree of hierarchical softmax, as each word's path from the root."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fastvec._native import core
from fastvec.corpus.words import Counts


class Tree(NamedTuple):
    """Word w's path is steps[starts[w] : starts[w + 1]]. A step is 2 * node + label."""

    starts: NDArray[np.int64]
    steps: NDArray[np.uint32]

    @classmethod
    def from_counts(cls, counts: Counts) -> Self:
        return cls(*core.huffman_paths(np.ascontiguousarray(counts, np.int64)))

    @classmethod
    def from_paths(cls, paths: list[NDArray[np.uint32]]) -> Self:
        starts = np.cumsum([0, *map(len, paths)], dtype=np.int64)
        return cls(starts, np.concatenate(paths).astype(np.uint32))

    def paths(self) -> list[NDArray[np.uint32]]:
        return np.split(self.steps, self.starts[1:-1])

    def checked(self) -> Self:
        """A copy, from a file that may be damaged."""
        starts = self.starts.astype(np.int64, casting="equiv")
        steps = self.steps.astype(np.uint32, casting="equiv")
        edges = np.concatenate([[0], starts, [len(steps)]])
        if len(starts) < 2 or steps.ndim != 1 or (np.diff(edges) < 0).any():
            raise ValueError("a path lies outside the steps")
        if steps.max(initial=0) >= 2 * (len(starts) - 1):
            raise ValueError("a path leaves the tree")
        return type(self)(starts, steps)

    def part(self, words: NDArray[Any]) -> tuple[Self, NDArray[np.int64]]:
        """These words' paths, over nodes that are numbered afresh, and the nodes' old numbers."""
        begins = self.starts[words]
        lengths = self.starts[words + 1] - begins
        starts = np.append(0, lengths.cumsum())
        steps = self.steps[np.arange(starts[-1]) + np.repeat(begins - starts[:-1], lengths)]
        nodes, places = np.unique(steps // 2, return_inverse=True)
        part = type(self)(starts, (2 * places + steps % 2).astype(np.uint32))
        return part, nodes.astype(np.int64)

    def visits(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each node, the summed weight of the words below it."""
        each_step = np.repeat(weights, np.diff(self.starts))
        return np.bincount(self.steps // 2, each_step, len(weights)).astype(np.float64)

    def grown(self, counts: Counts) -> Self:
        """Add the words at the end of `counts`, so that every trained node keeps its meaning.

        The new words form a tree of their own, which becomes the sibling of the old word that is
        nearest to it in weight, as in Huffman's construction.
        """
        old = len(self.starts) - 1
        if old == len(counts):
            return self
        host = int(np.argmin(np.abs(counts[:old] - counts[old:].sum())))
        begin, end = self.starts[host : host + 2]
        fork = np.uint32(2 * (old - 1))
        stem = np.append(self.steps[begin:end], fork)
        branch = self.from_counts(counts[old:])
        stems = np.repeat(branch.starts[:-1], len(stem)), np.tile(stem, len(counts) - old)
        steps = np.insert(self.steps, end, fork + 1), np.insert(branch.steps + 2 * old, *stems)
        lengths = np.append(np.diff(self.starts), np.diff(branch.starts) + len(stem))
        lengths[host] += 1
        return type(self)(np.append(0, lengths.cumsum()), np.concatenate(steps))
